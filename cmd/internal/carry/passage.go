package carry

import (
	"slices"
	"strings"

	"dedupe/segment/splice"
)

// A Passage is some words of one version of a file, which can be followed into other versions.
type Passage struct {
	// Wording is equal for passages that differ only in layout, bullets and a heading on top.
	Wording uint64

	source string
	bytes  splice.Span
}

// A Vocabulary is the words of a passage, in any of its copies.
type Vocabulary map[rune]bool

// PassageAt returns some lines of a file, from 1 and inclusive, and adds their words to v. It fails if they have none.
func (v Vocabulary) PassageAt(source string, first, last int) (Passage, bool) {
	t := newText(source)
	starts := append(t.lineStarts(), len(t.source))
	if first < 1 || last < first || first >= len(starts) {
		return Passage{}, false
	}
	s := t.between(starts[first-1], starts[min(last, len(starts)-1)])
	for i := s.from; i < s.to; i++ {
		v[t.keys[i]] = true
	}
	return t.passage(s)
}

func (t *text) passage(s span) (Passage, bool) {
	if s.len() <= 0 {
		return Passage{}, false
	}
	bytes := splice.Span{Start: int(t.tokens[s.from].start), End: int(t.tokens[s.to-1].end)}
	if t.tokens[s.from].kind == heading {
		s.from = min(t.blockAround(s.from).to, s.to)
	}
	keys := slices.DeleteFunc(slices.Clone(t.keysOf(s)), func(key rune) bool { return key == rune(item) })
	return Passage{fingerprint(keys), t.source, bytes}, true
}

// covers reports whether most words of a span are known.
func (v Vocabulary) covers(t *text, s span) bool {
	known := 0
	for i := s.from; i < s.to; i++ {
		if v[t.keys[i]] {
			known += int(t.tokens[i].weight)
		}
	}
	return 2*known > t.weight(s)
}

// Follow returns what a passage was in an earlier version of its file, and false if it was not there yet.
func (v Vocabulary) Follow(p Passage, earlier string) (Passage, bool) {
	const context = 200 // bytes; most commits change nothing so near
	from := max(p.bytes.Start-context, 0)
	around := p.source[from:min(p.bytes.End+context, len(p.source))]
	atEdge := from == 0 && !strings.HasPrefix(earlier, around) || from+len(around) == len(p.source) && !strings.HasSuffix(earlier, around)
	if at := strings.Index(earlier, around); at >= 0 && !atEdge && at == strings.LastIndex(earlier, around) {
		return Passage{p.Wording, earlier, splice.Span{Start: p.bytes.Start - from + at, End: p.bytes.End - from + at}}, true
	}
	now, then := newText(p.source), newText(earlier)
	s := now.between(p.bytes.Start, p.bytes.End)
	was := v.spanIn(then, now, s)
	// A diff cannot see that a passage moved, unchanged.
	if found := then.find(now.keysOf(s)); len(found) == 1 && !was.holds(found[0]) && len(now.find(now.keysOf(s))) == 1 {
		return then.passage(found[0])
	}
	// A fence or a stock line in common does not make two passages one.
	if !v.covers(then, was) || 5*then.weight(was) < now.weight(s) {
		return Passage{}, false
	}
	return then.passage(was)
}

// spanIn maps a span of now to then. A diff cannot say on which side of its edges the sentences lay that
// are gone. They count as inside if they read like the passage, or if its own words took their place.
func (v Vocabulary) spanIn(then, now *text, s span) span {
	changes := mappingOf(diff(now, then))
	was, _ := changes.follow(s)
	for _, c := range changes {
		if c.old.from <= s.from && s.from <= c.old.to && c.old.to < s.to {
			replaced := now.sentencesIn(span{s.from, c.old.to})
			if c.old.from < s.from && then.gapAt(c.new.to) >= newLine {
				replaced = 0 // what is gone there may as well have been before it
			}
			for was.from = c.new.to; was.from > c.new.from; replaced-- {
				sentence := then.sentences(span{was.from - 1, was.from})
				if replaced <= 0 && (then.opensHeading(sentence.from) || !v.covers(then, sentence)) {
					break
				}
				was.from = sentence.from
			}
		} else if c.old.from <= s.to && s.to <= c.old.to {
			start := max(c.old.from, s.from)
			replaced := now.sentencesIn(now.sentences(span{start, s.to}))
			if start > s.from && c.old.to > s.to && then.gapAt(c.new.from) >= newLine {
				replaced = 0
			}
			was.to = v.endWithin(then, c.new, replaced, start > s.from)
		}
	}
	return span{min(was.from, was.to), was.to}
}

// endWithin returns how far a passage reached into some tokens that are gone, given how many sentences it has in their place.
func (v Vocabulary) endWithin(then *text, gone span, replaced int, begun bool) (end int) {
	for end = gone.from; end < gone.to; replaced, begun = replaced-1, true {
		sentence := then.sentences(span{end, end + 1})
		if begun && then.opensHeading(end) || replaced <= 0 && !v.covers(then, sentence) {
			break
		}
		end = sentence.to
	}
	return end
}
