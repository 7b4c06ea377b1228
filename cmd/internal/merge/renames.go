package merge

import (
	"cmp"
	"slices"
	"strings"
)

// lineSet returns the distinct lines of a text, without the space around them.
func lineSet(text string) map[string]bool {
	lines := map[string]bool{}
	for line := range strings.Lines(Plain(text)) {
		if line = strings.TrimSpace(line); line != "" {
			lines[line] = true
		}
	}
	return lines
}

func size(lines map[string]bool) (bytes int) {
	for line := range lines {
		bytes += len(line)
	}
	return bytes
}

// RenamesIn is Renames, for the files that a side no longer has and those that it has added.
func RenamesIn(base, side Folder) map[string]string {
	gone, added := Folder{}, Folder{}
	for _, name := range Names(base, side) {
		if base[name].Exists && !side[name].Exists {
			gone[name] = base[name]
		} else if side[name].Exists && !base[name].Exists {
			added[name] = side[name]
		}
	}
	return Renames(gone, added)
}

// Renames gives each file that is gone its new name: that of the added file with which it shares most of the lines of both.
func Renames(gone, added Folder) map[string]string {
	const maxHolders = 16 // of one line; more tell nothing about which file it was
	if len(gone) == 0 || len(added) == 0 {
		return nil
	}
	holders, sizes := map[string][]string{}, map[string]int{}
	for _, name := range Names(gone) {
		lines := lineSet(gone[name].Data)
		sizes[name] = size(lines)
		for line := range lines {
			if len(holders[line]) < maxHolders {
				holders[line] = append(holders[line], name)
			}
		}
	}
	type rename struct {
		old, new string
		likeness float64
	}
	var candidates []rename
	for name, f := range added {
		lines, shared := lineSet(f.Data), map[string]int{}
		for line := range lines {
			for _, old := range holders[line] {
				shared[old] += len(line)
			}
		}
		for old, bytes := range shared {
			if likeness := float64(bytes) / float64(max(sizes[old], size(lines))); likeness > 0.5 && gone[old].IsLink() == f.IsLink() {
				candidates = append(candidates, rename{old, name, likeness})
			}
		}
	}
	slices.SortFunc(candidates, func(a, b rename) int {
		return cmp.Or(cmp.Compare(b.likeness, a.likeness), cmp.Compare(a.old, b.old), cmp.Compare(a.new, b.new))
	})
	names, taken := map[string]string{}, map[string]bool{}
	for _, r := range candidates {
		if names[r.old] == "" && !taken[r.new] {
			names[r.old], taken[r.new] = r.new, true
		}
	}
	return names
}
