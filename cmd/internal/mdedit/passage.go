package mdedit

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Passage is some lines of markdown, cut finely enough to change single words
// and leave their wrapping, bullets and indentation alone.
type Passage struct {
	Text      string // with LF line ends
	Blocks    []Block
	Sentences []Sentence
	Fields    []Field
}

// A Field is what stands between two spaces, as byte offsets. A link is one field.
type Field struct{ Start, End int }

// A Sentence is the fields from From up to To. So is a table row, or a line of code.
type Sentence struct{ Block, From, To int }

// A Block is whole lines: a paragraph, a list item without those nested in it, and so on.
type Block struct {
	Kind       BlockKind
	Start, End int
	Lead       string // the indentation and quote marks of its first line
	Hang       string // those of its later lines
	Marker     Marker // of an item, read after Lead
}

// A BlockKind says what a [Block] is.
type BlockKind uint8

// The kinds of block.
const (
	Paragraph BlockKind = iota
	Item
	Row // of a table, or a link definition: its first cell says what it is about
	Fence
	Title
	Frame // a tag, comment, rule, or the edge of a container
)

// Cut reads text, which has LF line ends and a final one.
func Cut(text string) *Passage {
	p := &Passage{Text: text}
	var fences Fences
	end, continues := 0, false
	for line := range strings.Lines(text) {
		start, inFence := end, fences.open != nil
		end += len(line)
		rest := strings.TrimLeft(line, " \t>")
		b := Block{Kind: blockKind(strings.TrimSpace(rest)), Start: start, End: end, Lead: line[:len(line)-len(rest)]}
		switch isCode := fences.Hold([]byte(line)); {
		case inFence:
			p.Blocks[len(p.Blocks)-1].End = end
			if fences.open != nil {
				p.addLine(start, end, false)
			}
		case isCode:
			b.Kind, b.Hang = Fence, b.Lead
			p.Blocks, continues = append(p.Blocks, b), false
		case strings.TrimSpace(rest) == "":
			continues = false
		case b.Kind == Paragraph && continues:
			last := &p.Blocks[len(p.Blocks)-1]
			last.End, last.Hang = end, b.Lead
			p.addLine(end-len(rest), end, true)
		default:
			b.Hang = b.Lead
			if b.Kind == Item {
				b.Marker = ReadMarker([]byte(rest))
				b.Hang += strings.Repeat(" ", b.Marker.Width+1)
			}
			p.Blocks, continues = append(p.Blocks, b), b.Kind <= Item
			p.addLine(end-len(afterTickBox(rest[b.Marker.Width:])), end, false)
		}
	}
	return p
}

// afterTickBox leaves out the box of a task, which is each list's own like its bullet.
func afterTickBox(item string) string {
	if len(item) > len(" [ ] ") && slices.Contains([]string{" [ ] ", " [x] ", " [X] "}, item[:len(" [ ] ")]) {
		return item[len(" [ ]"):]
	}
	return item
}

func blockKind(line string) BlockKind {
	hasPrefix := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(line, prefix) })
	}
	switch {
	case strings.Trim(line, "-=*_|:$ ") == "", hasPrefix(":::", "///", "!!! ", "???", `=== "`, "[!") && !hasPrefix("[!["),
		hasPrefix("<!--"), hasPrefix("<") && strings.Count(line, "<") == 1 && strings.HasSuffix(line, ">"), hasPrefix("<details", "<summary"),
		hasPrefix("{%", "{{", "{/*") && strings.HasSuffix(line, "}"):
		return Frame
	case hasPrefix("#") && strings.HasPrefix(strings.TrimLeft(line, "#"), " "):
		return Title
	case hasPrefix("|"), hasPrefix("[") && definitionLine().MatchString(line):
		return Row
	case ReadMarker([]byte(line)).Width > 0:
		return Item
	}
	return Paragraph
}

// addLine adds the fields of a line to the last block.
func (p *Passage) addLine(at, end int, continues bool) {
	block := len(p.Blocks) - 1
	for first := true; ; first = false {
		rest := strings.TrimLeftFunc(p.Text[at:end], unicode.IsSpace)
		if rest == "" {
			return
		}
		f := Field{end - len(rest), end - len(rest) + fieldLength(rest)}
		inLast := len(p.Sentences) > 0 && p.Sentences[len(p.Sentences)-1].Block == block
		if !inLast || first && !continues || p.Blocks[block].Kind <= Item && startsSentence(p.Field(len(p.Fields)-1), rest, first) &&
			!LeavesOpen(p.Between(p.Sentences[len(p.Sentences)-1].From, len(p.Fields))) {
			p.Sentences = append(p.Sentences, Sentence{Block: block, From: len(p.Fields)})
		}
		p.Fields, at = append(p.Fields, f), f.End
		p.Sentences[len(p.Sentences)-1].To = len(p.Fields)
	}
}

// fieldLength also ends a field at the punctuation of scripts that have no spaces.
func fieldLength(text string) int {
	linkEnd := 0
	for at, r := range text {
		switch {
		case at < linkEnd:
		case r == '[':
			const longest = 500
			if label, rest, ok := strings.Cut(text[at+1:min(at+longest, len(text))], "]("); ok && !strings.Contains(label, "]") {
				linkEnd = at + len(label) + len("[](") + strings.IndexByte(rest, ')')
			}
		case unicode.IsSpace(r):
			return at
		case strings.ContainsRune("。！？，、；：", r):
			return at + utf8.RuneLen(r)
		}
	}
	return len(text)
}

func startsSentence(before, text string, startsLine bool) bool {
	first, _ := utf8.DecodeRuneInString(text)
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(before, `*_)"”`))
	return strings.ContainsRune("。！？", last) || strings.ContainsRune(".!?", last) && (startsLine || !unicode.IsLower(first)) || startsLine && unicode.IsUpper(first)
}

// LeavesOpen reports whether text ends inside a code span or bold type.
func LeavesOpen(text string) bool {
	return strings.Count(text, "`")%2 == 1 || strings.Count(OutsideCodeSpans(text), "**")%2 == 1
}

// KeepsShapeOf reports whether p has as many blocks of each kind as the passage
// that it was made from, and no more that leave something open.
func (p *Passage) KeepsShapeOf(old *Passage) bool {
	var gained [Frame + 1]int
	opened := 0
	for sign, passage := range map[int]*Passage{1: p, -1: old} {
		for _, b := range passage.Blocks {
			if gained[b.Kind] += sign; b.Kind != Fence && LeavesOpen(passage.Text[b.Start:b.End]) {
				opened += sign
			}
		}
	}
	return slices.Min(gained[:]) >= 0 && opened <= 0
}

// Field returns the text of the nth field.
func (p *Passage) Field(n int) string { return p.Between(n, n+1) }

// Between returns the text of the fields from one up to another.
func (p *Passage) Between(from, to int) string {
	if from >= to {
		return ""
	}
	return p.Text[p.Fields[from].Start:p.Fields[to-1].End]
}

// Fit returns the lines of a block with the indentation, bullet and number that
// they need beside theirs, given that its own passage has it beside ours.
func (p *Passage) Fit(b, ours, theirs Block) string {
	lines := strings.SplitAfter(p.Text[b.Start:b.End], "\n")
	for i, line := range lines {
		if rest, ok := strings.CutPrefix(line, ours.Lead); ok && strings.TrimSpace(line) != "" {
			lines[i] = theirs.Lead + rest
		}
	}
	if b.Kind == Item && b.Lead == ours.Lead && b.Marker.sign == ours.Marker.sign && theirs.Kind == Item {
		remark(lines, Marker{Width: len(theirs.Lead) + b.Marker.Width}, theirs.Lead+theirs.Marker.String())
	}
	return strings.Join(lines, "")
}

// String returns the bullet, or the number and its sign.
func (m Marker) String() string {
	if m.Ordered() {
		return strconv.Itoa(m.number) + string(m.sign)
	}
	return string(m.sign)
}

// Renumbered returns the text with each numbered list counting up from its first number.
func (p *Passage) Renumbered() string {
	var out bytes.Buffer
	done, next := 0, map[int]int{} // by indentation
	for _, b := range p.Blocks {
		number, counting := next[len(b.Lead)]
		for indent := range next {
			if indent >= len(b.Lead) && b.Kind != Fence {
				delete(next, indent)
			}
		}
		if !b.Marker.Ordered() {
			continue
		}
		m := b.Marker
		if counting {
			m.number = number
		}
		lines := strings.SplitAfter(p.Text[b.Start:b.End], "\n")
		remark(lines, Marker{Width: len(b.Lead) + m.Width}, b.Lead+m.String())
		out.WriteString(p.Text[done:b.Start] + strings.Join(lines, ""))
		done, next[len(b.Lead)] = b.End, m.number+1
	}
	return out.String() + p.Text[done:]
}
