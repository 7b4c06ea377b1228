package journal

import "errors"

var errUnbuilt = errors.New("the journal cannot write yet")

// Apply writes changes under root, behind the clean-tree gate.
func Apply(root string, changes []Change, verify func() error) (Entry, error) {
	return Entry{}, errUnbuilt
}

// Rollback undoes an apply.
func Rollback(root string, undo Undo) (Entry, error) { return Entry{}, errUnbuilt }

// Log lists the applies, oldest first. It creates nothing.
func Log(root string) ([]Entry, error) { return nil, errUnbuilt }

// Check reports whether Apply would pass the gate.
func Check(root string) error { return errUnbuilt }
