package carry

import (
	"slices"
	"strconv"
	"strings"
)

// A list is the tokens of the items that are each other's siblings.
type list []int

func (t *text) lists() []list {
	var lists []list
	open := map[int]int{} // by depth
	for i, token := range t.tokens {
		if token.gap < wrapped {
			continue
		}
		depth := len(t.indent(i))
		for other := range open {
			if token.kind == heading || other > depth && token.gap >= newLine || other == depth && token.kind != item && token.gap >= blankLine {
				delete(open, other)
			}
		}
		if token.kind != item {
			continue
		}
		if _, continues := open[depth]; !continues {
			open[depth], lists = len(lists), append(lists, nil)
		}
		lists[open[depth]] = append(lists[open[depth]], i)
	}
	return lists
}

// A style is how a list marks its items.
type style struct {
	first, step int // of a numbered list
	mark        string
	numbered    bool
}

// styleOf reports false for a list that follows no one rule.
func (t *text) styleOf(l list) (style, bool) {
	marker := t.tokenText(l[0])
	s := style{mark: marker[len(marker)-1:], step: 1, numbered: len(marker) > 1}
	s.first, _ = strconv.Atoi(strings.TrimSuffix(marker, s.mark))
	if len(l) > 1 && t.tokenText(l[1]) == marker {
		s.step = 0
	}
	for n, i := range l {
		if t.tokenText(i) != s.marker(n) {
			return s, false
		}
	}
	return s, true
}

func (s style) marker(n int) string {
	if !s.numbered {
		return s.mark
	}
	return strconv.Itoa(s.first+n*s.step) + s.mark
}

// restyleLists returns the patches that give the lists which gained or lost an item their own bullets and numbers again.
func restyleLists(before, after *text, applied []patch) []patch {
	type listed struct {
		style
		items list
	}
	growth := make([]int, len(applied)+1) // of the text, before each patch
	for n, p := range applied {
		growth[n+1] = growth[n] + len(p.text) - (p.end - p.start)
	}
	was := map[int]listed{} // by the offset that the item has after the patches
	for _, l := range before.lists() {
		s, regular := before.styleOf(l)
		for _, i := range l {
			if at, kept := followOffset(int(before.tokens[i].start), int(before.tokens[i].end), applied, growth); kept && regular {
				was[at] = listed{s, l}
			}
		}
	}
	var patches []patch
	styled := map[int]bool{}
	for _, l := range after.lists() {
		var old listed
		for _, i := range l {
			if old = was[int(after.tokens[i].start)]; old.items != nil {
				break
			}
		}
		// If a list was cut in two, the second part keeps its numbers.
		if old.items == nil || styled[old.items[0]] {
			continue
		}
		styled[old.items[0]] = true
		for n, i := range l {
			if from := was[int(after.tokens[i].start)]; from.items != nil && from.items[0] != old.items[0] {
				break // two lists now touch
			}
			if marker := old.marker(n); marker != after.tokenText(i) {
				patches = append(patches, patch{int(after.tokens[i].start), int(after.tokens[i].end), marker})
			}
		}
	}
	return patches
}

// followOffset returns where some bytes stand after the patches, and false if a patch touched them.
func followOffset(start, end int, applied []patch, growth []int) (int, bool) {
	n, _ := slices.BinarySearchFunc(applied, start+1, func(p patch, at int) int { return p.end - at })
	return start + growth[n], n == len(applied) || applied[n].start >= end
}
