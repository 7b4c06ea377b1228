// Package memo remembers what is costly to work out.
package memo

import "sync"

// A Map computes the value of each key once. The zero value is ready.
type Map[V any] struct{ values sync.Map }

// Get is safe for concurrent use.
func (m *Map[V]) Get(key string, compute func() V) V {
	value, ok := m.values.Load(key)
	if !ok {
		value, _ = m.values.LoadOrStore(key, sync.OnceValue(compute))
	}
	return value.(func() V)()
}
