package input

import (
	"slices"
	"strings"
)

// A section is a heading, its own blocks and the sections below it.
type section struct {
	heading  block
	blocks   []block
	children []*section
}

// A line of bold text works as a heading below all others: one over a group, or the title of a finding.
const (
	groupLevel = 7
	titleLevel = 8
)

const mostFields = 16

func outline(blocks []block) *section {
	open := []*section{{}}
	for _, b := range withBoldHeadings(blocks) {
		if last := open[len(open)-1]; last.heading.level == titleLevel && last.endsAt(b) {
			// What follows stands under no title.
			s, parent := &section{heading: block{level: titleLevel}, blocks: []block{b}}, open[len(open)-2]
			parent.children, open[len(open)-1] = append(parent.children, s), s
			continue
		} else if b.kind != headingBlock {
			last.blocks = append(last.blocks, b)
			continue
		}
		s := &section{heading: b}
		for len(open) > 1 && open[len(open)-1].heading.level >= b.level {
			if last := open[len(open)-1]; last.heading.level == b.level && s.isField() && len(last.children) < mostFields && last.isMarked() {
				break // such as "Fix", which belongs to the finding before it
			}
			open = open[:len(open)-1]
		}
		parent := open[len(open)-1]
		parent.children, open = append(parent.children, s), append(open, s)
	}
	return open[0]
}

// endsAt reports whether a block is no part of the text under a bold title: a rule, or a finding in a plainer form.
func (s *section) endsAt(b block) bool {
	const fewBlocks = 4
	if b.kind == ruleBlock || len(s.blocks) == 0 {
		return len(s.blocks) > 0
	}
	opening := section{heading: s.heading, blocks: s.blocks[:min(len(s.blocks), fewBlocks)]}
	return b.kind == paragraphBlock && opensFinding(b.text) && !opensWithLabel(b.text) && !opening.hasFields()
}

func withBoldHeadings(blocks []block) (all []block) {
	for _, b := range blocks {
		first, more, _ := strings.Cut(b.text, "\n")
		title, rest, isTitle := cutTitle(first)
		name := strings.Trim(first, "*_: ")
		isEmphasised := first != name && !strings.Contains(name, "*") && !opensWithLabel(first)
		switch isGroup := b.kind == paragraphBlock && isEmphasised && roleOf(name) != unsaid && !namesALine(name); {
		case b.kind != paragraphBlock, !isGroup && !isTitle:
			all = append(all, b)
			continue
		case isGroup && (len(wordsOf(name)) <= 4 || roleOf(name) == praise):
			all = append(all, block{kind: headingBlock, level: groupLevel, text: name})
		case isTitle:
			all, more = append(all, block{kind: headingBlock, level: titleLevel, text: title}), strings.TrimSpace(rest+"\n"+more)
		default:
			more = b.text
		}
		if more != "" {
			all = append(all, block{text: more})
		}
	}
	return all
}

// isField reports whether the heading is a label, such as "Impact", of the finding above it.
func (s *section) isField() bool {
	name, rest, ok := cutLabel(strings.Trim(s.heading.text, "*:") + ":")
	return ok && rest == "" && name != "title"
}

// labels counts the fields that the section's own blocks have, outside their nested text.
func (s *section) labels() map[string]int {
	labels := map[string]int{}
	for _, b := range s.blocks {
		lines := strings.Split(b.text, "\n")
		if b.kind != paragraphBlock {
			lines = lines[:1]
		}
		for _, line := range lines {
			if name, value, ok := cutLabel(line); ok && (name != "location" || value == "" || guessLocation(value, "").Path != "") {
				labels[name]++
			}
		}
	}
	for _, child := range s.children {
		if child.isField() {
			name, _, _ := cutLabel(strings.Trim(child.heading.text, "*:") + ":")
			labels[name]++
		}
	}
	return labels
}

// hasFields reports whether the section's own text is laid out as one finding.
func (s *section) hasFields() bool {
	labels := s.labels()
	if labels["title"] > 0 || labels["text"] > 1 && labels["location"] > 1 {
		return false
	}
	// A lone "Recommendation:" is as often the verdict.
	return labels["location"]+labels["severity"]+labels["text"]+labels["evidence"]+labels["root_cause"] > 0 ||
		labels["fix"] > 0 && (len(labels) > 1 || roleOf(s.heading.text) == unsaid && s.heading.level > 1)
}

// isMarked reports whether the section shows by itself that it is a finding.
func (s *section) isMarked() bool {
	return !s.isField() && (s.hasFields() || namesALine(s.heading.text) || tagged(s.heading.text) && !isGroup(wordsOf(s.heading.text)))
}

// holdsFindings reports whether other findings, or a heading over some, stand below the section's heading.
func (s *section) holdsFindings() bool {
	return slices.ContainsFunc(s.children, func(c *section) bool {
		return c.isMarked() || c.heading.level < groupLevel && !c.isField() && roleOf(c.heading.text) == findings || c.holdsFindings()
	})
}

// listsFindings tells a topic with findings in a list from a finding with its details in one.
func (s *section) listsFindings() bool {
	if s.heading.level == titleLevel && len(wordsOf(s.heading.text)) > 3 {
		return false
	}
	items, marked := 0, 0
	for _, p := range passages(s.blocks) {
		if !p.isProse {
			if items++; p.isMarked() && len(strings.Fields(p.title+" "+p.body)) > 3 {
				marked++
			}
		}
	}
	if items == 0 {
		return false
	}
	opensWithList := s.blocks[0].kind == itemBlock || strings.HasPrefix(s.blocks[0].text, "|")
	return len(wordsOf(s.heading.text)) < 3 && opensWithList || marked > 1 && 2*marked > items
}

// body is the section's text, with the sections below it that are no findings of their own.
func (s *section) body() string {
	var parts []string
	for _, b := range s.blocks {
		if b.kind == itemBlock {
			b.text = "- " + b.text
		}
		parts = append(parts, b.text)
	}
	for _, child := range s.children {
		if s.owns(child) {
			parts = append(parts, strings.TrimSuffix(child.heading.text, ":")+":\n"+child.body())
		}
	}
	return strings.Join(parts, "\n\n")
}

// owns reports whether a section below a finding is part of it.
func (s *section) owns(child *section) bool {
	switch labels := child.labels(); {
	case child.heading.text == "":
		return false
	case child.isField():
		return true
	case child.holdsFindings():
		return false
	case child.heading.level >= groupLevel: // bold text, such as "Option 2" with a fix of its own
		return labels["location"]+labels["text"] == 0 && !namesALine(child.heading.text)
	}
	return !child.isMarked() && roleOf(child.heading.text) != praise
}
