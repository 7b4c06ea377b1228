package history

import "slices"

// A passage is the lines [start, end) of a text.
type passage struct {
	*text
	start, end int
}

func (p passage) own() []string { return p.lines[p.start:p.end] }

func (p passage) trimmed() passage {
	for p.start < p.end && p.lines[p.start] == blank {
		p.start++
	}
	for p.start < p.end && p.lines[p.end-1] == blank {
		p.end--
	}
	return p
}

// A follower finds the copies of one passage in earlier versions of their files.
type follower struct {
	vocabulary vocabulary
}

// back returns where p was in old, and false if it was not there yet.
func (f follower) back(p passage, old *text) (passage, bool) {
	if p.text == old {
		return p, true
	}
	at := p.matches(old)
	gap := p.gap(at, old)
	first, last := -1, -1
	for i := p.start; i < p.end; i++ {
		if at[i] >= 0 && p.lines[i] != blank {
			if last = i; first < 0 {
				first = i
			}
		}
	}
	var was passage
	if first < 0 {
		was = f.resembling(gap)
	} else {
		was = passage{old, f.edge(gap, at[first], -1, p.lines[p.start:first]), f.edge(gap, at[last], +1, p.lines[last+1:p.end]) + 1}
	}
	if slices.Equal(was.own(), p.own()) {
		return was, true
	}
	if moved, ok := p.movedFrom(at, old); ok && (first < 0 || moved.start < was.start || moved.end > was.end) {
		return moved, true
	}
	// A fence or a stock line in common does not make two passages one.
	then := wording(was.own())
	return was, f.vocabulary.covers(then) && 5*len(then) >= len(wording(p.own()))
}

// gap returns the lines of old between the nearest unchanged lines around p.
func (p passage) gap(at []int, old *text) passage {
	gap := passage{old, 0, len(old.lines)}
	for i := p.start - 1; i >= 0; i-- {
		if at[i] >= 0 && p.lines[i] != blank {
			gap.start = at[i] + 1
			break
		}
	}
	for i := p.end; i < len(at); i++ {
		if at[i] >= 0 && p.lines[i] != blank {
			gap.end = at[i]
			break
		}
	}
	return gap
}

// edge extends the passage from an unchanged line of old, by step, over the lines
// that a commit removed. A diff cannot say on which side of the edge they were.
// They count as inside if they read like the passage, or if the passage's fresh
// lines took their place. It returns the last line taken.
func (f follower) edge(gap passage, from, step int, fresh []string) int {
	replaced := len(slices.DeleteFunc(slices.Clone(fresh), func(line string) bool { return line == blank }))
	for i := from + step; gap.start <= i && i < gap.end; i += step {
		line := gap.lines[i]
		switch {
		case line == "":
			continue
		case slices.Contains(fresh, gap.lines[i]):
		case heading.MatchString(line) && (step > 0 || replaced == 0):
			return from
		case replaced > 0 && (i == from+step || heading.MatchString(line)), f.vocabulary.covers(line):
		default:
			return from
		}
		from, replaced = i, max(replaced-1, 0)
	}
	return from
}

// resembling returns the first run of lines in the gap that reads like the passage.
func (f follower) resembling(gap passage) passage {
	for i := gap.start; i < gap.end; i++ {
		if f.vocabulary.covers(gap.lines[i]) {
			return passage{gap.text, i, f.edge(gap, i, +1, nil) + 1}
		}
	}
	return passage{gap.text, 0, 0}
}

// movedFrom looks for p, unchanged, in a place of old that it has since left.
func (p passage) movedFrom(at []int, old *text) (passage, bool) {
	for start := 0; start+len(p.own()) <= len(old.lines); start++ {
		there := passage{old, start, start + len(p.own())}
		if !slices.Equal(there.own(), p.own()) {
			continue
		}
		// If those lines are still there, p was copied from them.
		if still := slices.Index(at, start); still < 0 || p.start <= still && still < p.end {
			return there, true
		}
	}
	return passage{}, false
}
