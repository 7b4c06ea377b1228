package proof

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/rules"
	"dedupe/segment/prose"
)

// changes makes one entry of the sentences of a bullet, or the lines of a block of code, that fared alike.
func (c *comparison) changes() []Change {
	all := slices.Clone(c.ofFiles)
	statements := slices.SortedFunc(maps.Keys(c.found), func(a, b *rules.Statement) int {
		return cmp.Or(rank(c.found[a].kind)-rank(c.found[b].kind), cmp.Compare(a.Doc.Path, b.Doc.Path), a.Start-b.Start)
	})
	var last *rules.Statement
	for _, s := range statements {
		if c.found[s].kind == Gained && c.counterparts[s] {
			continue
		}
		change := c.describe(s, c.found[s])
		if n := len(all) - 1; last != nil && continues(last, s) && all[n].Kind == change.Kind && slices.Equal(all[n].Readers, change.Readers) {
			all[n].join(change, s.IsCode())
		} else {
			all = append(all, change)
		}
		last = s
	}
	slices.SortStableFunc(all, func(a, b Change) int { return rank(a.Kind) - rank(b.Kind) })
	return all
}

func rank(k Kind) int { return slices.Index(Kinds, k) }

func continues(a, b *rules.Statement) bool {
	return a.Whole == b.Whole || a.IsCode() && b.IsCode() && a.Doc == b.Doc && b.StartLine == a.EndLine+1
}

func (c *Change) join(next Change, isCode bool) {
	gap := " "
	if isCode {
		gap = "\n"
	}
	c.EndLine, c.Text, c.Facts = next.EndLine, c.Text+gap+next.Text, append(c.Facts, next.Facts...)
	if !strings.Contains(c.Now, next.Now) {
		c.Now += gap + next.Now
	}
	c.NowAt = cmp.Or(c.NowAt, next.NowAt)
	c.Why, c.Fails, c.Protected = cmp.Or(c.Why, next.Why), c.Fails || next.Fails, c.Protected || next.Protected
}

func (c *comparison) describe(s *rules.Statement, v *verdict) Change {
	change := Change{
		Kind: v.kind, Path: s.Doc.Path, StartLine: s.StartLine, EndLine: s.EndLine, Readers: v.readers,
		Facts: append([]string{}, v.facts...), Text: s.Text, Why: v.why,
	}
	if v.now != nil {
		change.NowAt = fmt.Sprintf("%s:%d", v.now.Doc.Path, v.now.StartLine)
	}
	switch v.kind {
	case Lost:
		change.Protected = c.before.protects(s)
	case Changed:
		change.Now = v.now.Text
	case Demoted:
		change.Protected = c.before.protects(s)
		change.Why = whyInline(s, change.Protected)
	}
	change.Fails = v.kind == Lost || len(v.facts) > 0 || change.Why != ""
	return change
}

// whyInline says why a rule does not work behind a pointer, or is empty.
func whyInline(s *rules.Statement, protected bool) string {
	stress, placeholder := rules.StressedWord(prose.OutsideCodeSpans(s.Text)), agents.FindPlaceholder([]byte(s.Text), false)
	switch {
	case protected:
		return "it is a safety rule"
	case stress != "" && !s.IsCode():
		return "it is stressed with " + stress
	case placeholder != "":
		return placeholder + " is filled in only where it stood"
	}
	return ""
}
