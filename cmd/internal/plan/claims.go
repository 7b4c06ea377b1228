package plan

import (
	"slices"
	"strings"

	"dedupe/cmd/internal/mdedit"
	"dedupe/segment/splice"
)

// A use is what an edit does with some text.
type use uint8

const (
	relies use = iota // on its staying as it is
	rewrites
	removes
)

// A claim is some bytes of a file, and what an edit does with them.
type claim struct {
	path string
	splice.Span
	use   use
	parts mdedit.Range // zero for a whole file
}

// claims are those of the approved findings, by path in lower case, since a file system may ignore it.
type claims map[string][]heldClaim

type heldClaim struct {
	claim
	finding string
}

func (c claims) add(finding string, wanted []claim) {
	for _, w := range wanted {
		key := strings.ToLower(w.path)
		c[key] = append(c[key], heldClaim{w, finding})
	}
}

// covering returns a finding that takes out all the text that some claims do, or "".
func (c claims) covering(wanted []claim) (finding string) {
	for _, w := range wanted {
		if w.use == relies {
			continue
		}
		at := slices.IndexFunc(c[strings.ToLower(w.path)], func(h heldClaim) bool {
			return h.use == removes && h.Start <= w.Start && w.End <= h.End && (finding == "" || h.finding == finding)
		})
		if at < 0 {
			return ""
		}
		finding = c[strings.ToLower(w.path)][at].finding
	}
	return finding
}

// rival returns another finding that stands in the way of what one wants, or "".
func (c claims) rival(finding string, wanted []claim) string {
	for _, w := range wanted {
		held := c[strings.ToLower(w.path)]
		for _, h := range held {
			if h.finding != finding && (h.use != relies || w.use != relies) && h.Start < w.End && w.Start < h.End {
				return h.finding
			}
		}
		if w.use == removes && held != nil {
			if other := emptiedWith(finding, w, wanted, held); other != "" {
				return other
			}
		}
	}
	return ""
}

// emptiedWith returns another finding that removes the rest of w's section, where neither takes the heading.
func emptiedWith(finding string, w claim, wanted []claim, held []heldClaim) (other string) {
	doc := w.parts.Doc
	remover := func(part int) (string, bool) {
		has := func(c claim) bool {
			return c.use == removes && c.parts.Doc == doc && c.parts.From <= part && part < c.parts.To
		}
		if at := slices.IndexFunc(held, func(h heldClaim) bool { return h.finding != finding && has(h.claim) }); at >= 0 {
			return held[at].finding, true
		}
		return "", slices.ContainsFunc(wanted, has)
	}
	section := doc.SectionAround(w.parts.From)
	for part := section.From; part < section.To; part++ {
		if by, gone := remover(part); !gone && doc.IsContent(part) {
			return ""
		} else if by != "" {
			other = by
		}
	}
	return other
}
