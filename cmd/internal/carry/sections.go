package carry

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"dedupe/segment/prose"
)

// sectionDigest names the section that a token is in for the baseline, so what it hashes is a stored format.
func (t *text) sectionDigest(i int) string {
	title := strings.ToLower(strings.Join(prose.Words(t.excerpt(t.headingAbove(i))), " "))
	return fmt.Sprintf("section %.8x", sha256.Sum256([]byte(title)))
}

// isOwnSection reports whether a file has been let keep its own version of the section at a token.
func (p *Plan) isOwnSection(path string, t *text, i int) bool {
	return p.Accepted != nil && p.Accepted(path, t.sectionDigest(i))
}

func (t *text) tokenOnLine(line int) int {
	start := t.lineStarts()[line-1]
	return t.between(start, start).from
}

// Sections returns what makes the section of an edit each file's own: in those that made it, and in the copies that lack it.
func (p *Plan) Sections(e *Edit) (all []Making) {
	for _, d := range e.uniques {
		for _, o := range d.originals {
			all = append(all, Making{Place{Path: o.file.Path}, o.file.beforeBytes(), o.file.before.sectionDigest(o.old.from)})
		}
	}
	for _, c := range e.Copies {
		if t := p.targets[c.Path]; t != nil && c.original != nil {
			// An empty place is on the line before it, which may be the heading.
			all = append(all, Making{Place{Path: c.Path}, []byte(t.base.source), t.now.sectionDigest(t.now.tokenOnLine(c.StartLine) + 1)})
		}
	}
	return all
}
