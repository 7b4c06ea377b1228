package plan

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"dedupe/cmd/internal/mdedit"
)

func isBlank(text []byte) bool { return len(bytes.TrimSpace(text)) == 0 }

// listed names the first few of names and counts the rest.
func listed(names []string) string {
	const shown = 5
	if len(names) > shown+1 {
		names = append(names[:shown:shown], fmt.Sprint(len(names)-shown, " more"))
	}
	return english.WordSeries(names, "and")
}

func pathsOf(sites []*site) []string {
	paths := make([]string, len(sites))
	for i, s := range sites {
		paths[i] = s.Path
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// linesOnlyIn returns the lines of text that other lacks, however it wraps them
// or marks its lists.
func linesOnlyIn(text, other []byte) []string {
	flat := func(line string) string {
		return strings.Join(strings.Fields(line[mdedit.ReadMarker([]byte(line)).Width:]), " ")
	}
	var all strings.Builder
	whole := map[string]bool{}
	for line := range strings.Lines(mdedit.WithLF(other)) {
		if line = flat(line); line != "" {
			all.WriteString(" " + line)
			whole[line] = true
		}
	}
	all.WriteByte(' ')
	var only []string
	for line := range strings.Lines(mdedit.WithLF(text)) {
		if key := flat(line); key != "" && !whole[key] && !strings.Contains(all.String(), " "+key+" ") {
			only = append(only, strings.TrimSpace(line))
		}
	}
	return only
}

// groupBy splits sites by key, keeping their order and that of the groups.
func groupBy[T any, K comparable](sites []T, key func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, s := range sites {
		k := key(s)
		n, ok := index[k]
		if !ok {
			n, groups = len(groups), append(groups, nil)
			index[k] = n
		}
		groups[n] = append(groups[n], s)
	}
	return groups
}

func filter(sites []*site, keep func(*site) bool) []*site {
	return slices.DeleteFunc(slices.Clone(sites), func(s *site) bool { return !keep(s) })
}
