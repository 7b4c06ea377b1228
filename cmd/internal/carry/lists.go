package carry

import (
	"slices"
	"strconv"
	"strings"

	"dedupe/segment/splice"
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
			outdented := other > depth && token.gap >= newLine
			paragraphFollows := other == depth && token.kind != item && token.gap >= blankLine
			if token.kind == heading || outdented || paragraphFollows {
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

// apart cuts in two each list that only seems to be one, since its marks or numbers start afresh.
func (t *text) apart(lists []list) (all []list) {
	number := func(i int) (int, string) {
		marker := t.tokenText(i)
		n, _ := strconv.Atoi(marker[:len(marker)-1])
		return n, marker[len(marker)-1:]
	}
	for _, l := range lists {
		_, regular := t.styleOf(l)
		from := 0
		for n := 1; n < len(l) && !regular; n++ {
			last, lastMark := number(l[n-1])
			next, mark := number(l[n])
			if t.gapAt(l[n]) >= blankLine && (mark != lastMark || 0 < next && next <= last) {
				all, from = append(all, l[from:n]), n
			}
		}
		all = append(all, l[from:])
	}
	return all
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

// An oldList is a list as it was before some patches.
type oldList struct {
	style
	regular bool
}

// restyleLists returns the patches that give the lists which gained or lost an item their own bullets and numbers again.
func restyleLists(before, after *text, applied []splice.Edit) (patches []splice.Edit) {
	growth := make([]int, len(applied)+1) // of the text, before each patch
	for n, p := range applied {
		growth[n+1] = growth[n] + len(p.Text) - (p.End - p.Start)
	}
	was := map[int32]*oldList{} // by the offset that the item has after the patches
	for _, l := range before.apart(before.lists()) {
		old := &oldList{}
		old.style, old.regular = before.styleOf(l)
		for _, i := range l {
			if at, kept := followOffset(int(before.tokens[i].start), int(before.tokens[i].end), applied, growth); kept {
				was[int32(at)] = old
			}
		}
	}
	styled := map[*oldList]bool{}
	for _, touching := range after.lists() {
		for len(touching) > 0 {
			old, l := after.firstList(touching, was)
			// If a list was cut in two, the second part keeps its numbers.
			if touching = touching[len(l):]; old == nil || !old.regular || styled[old] {
				continue
			}
			styled[old] = true
			for n, i := range l {
				if marker := old.marker(n); marker != after.tokenText(i) {
					patches = append(patches, after.remarked(i, marker)...)
				}
			}
		}
	}
	return patches
}

// firstList returns, of lists that touch, the items that come of one old list. New items go with it up to a
// blank line, if the next list follows that or they are marked otherwise.
func (t *text) firstList(touching list, was map[int32]*oldList) (old *oldList, l list) {
	end, isNumbered := len(touching), func(i int) bool { return len(t.tokenText(i)) > 1 }
	for n, i := range touching {
		from, startsAfresh := was[t.tokens[i].start], n > 0 && t.gapAt(i) >= blankLine
		isLoose := n > 1 && t.gapAt(touching[n-1]) >= blankLine
		if startsAfresh && !isLoose && (from == nil || old == nil) && isNumbered(i) != isNumbered(touching[n-1]) {
			return old, touching[:n]
		}
		if startsAfresh {
			end = n
		}
		switch {
		case from == nil:
		case old == nil, from == old:
			old, end = from, len(touching)
		default:
			return old, touching[:min(end, n)]
		}
	}
	return old, touching
}

// remarked gives an item another marker, and keeps the lines that hang under its text in line with that.
func (t *text) remarked(i int, marker string) []splice.Edit {
	edits := []splice.Edit{splice.Replace(int(t.tokens[i].start), int(t.tokens[i].end), marker)}
	hang, growth := len(t.indent(i))+len(t.tokenText(i))+1, len(marker)-len(t.tokenText(i))
	for j := i + 1; growth != 0 && j < len(t.tokens); j++ {
		if t.gapAt(j) < wrapped {
			continue
		}
		indent, start := t.indent(j), int(t.tokens[j].start)
		if len(indent) < hang || len(edits) == 1 && len(indent) > hang || !strings.HasSuffix(indent, "  ") {
			break
		}
		edits = append(edits, splice.Replace(start+min(growth, 0), start, strings.Repeat(" ", max(growth, 0))))
	}
	return edits
}

// followOffset returns where some bytes stand after the patches, and false if a patch touched them.
func followOffset(start, end int, applied []splice.Edit, growth []int) (int, bool) {
	n, _ := slices.BinarySearchFunc(applied, start+1, func(p splice.Edit, at int) int { return p.End - at })
	return start + growth[n], n == len(applied) || applied[n].Start >= end
}
