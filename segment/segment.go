// Package segment cuts a markdown file into blocks that never overlap.
//
// Start with [Parse]. It reads no disk and changes no byte: every range is a
// run of whole lines of the input. [Lines] looks inside those, and [RelativeLinks] finds links. The rules are in the segmentation-protocol
// document of package references.
package segment

// A Document is one parsed file. Its methods are safe for concurrent use.
type Document struct {
	Path   string // as given to Parse; part of every block's ID
	Source []byte // as given to Parse, not copied
	Blocks []Block
	Parts  []Part // the parts of all blocks, in order
	// Warnings name malformed structure, each opening with its line number.
	// A document that has any can be read but is not safe to edit.
	Warnings []string

	ids        identities
	containers containers
}

// A Block is a heading's section, a tag section, a marked region, or the text
// between them. It includes its heading and tag lines.
type Block struct {
	BucketKey          string   // the normalised heading or tag name; empty before the first heading
	HeadingChain       []string // outermost first; a tag section ends with "<name>"
	StartLine, EndLine int      // 1-based, inclusive
	Parts              []Part   // never empty; a slice of Document.Parts
	Oversized          bool     // too long to send to a model
	Ignored            bool     // follows a dedupe:ignore comment
}

// A Part is the smallest range that can be cut out without splitting a
// markdown element. Source[Start:End] is whole lines, the last line end
// included, with no byte order mark and no blank line at either edge.
type Part struct {
	Start, End         int32
	StartLine, EndLine int32
	Kind               Kind
	// Nesting is 1 on the line that opens a tag section or region, -1 on the
	// line that closes it, and otherwise 0.
	Nesting int8
}

// Kind says what a [Part] is.
type Kind uint8

// The kinds of part.
const (
	Prose   Kind = iota // a paragraph, table, quote or HTML block
	Item                // one item of a top-level list, with all that is nested in it
	Code                // a fenced or indented code block
	Heading             // an ATX or setext heading
	Markup              // a tag on its own line, a dedupe comment or a thematic break
)

// Parse segments src, which must be UTF-8. It returns an error, without
// parsing, only when src is past a limit on size, line length or nesting.
func Parse(path string, src []byte) (*Document, error) {
	text, err := splitLines(src)
	if err != nil {
		return nil, err
	}
	doc := &Document{Path: path, Source: src}
	r := readers.Get().(*partReader)
	defer readers.Put(r)
	r.start(text)
	r.readParts()
	doc.Parts = append(make([]Part, 0, len(r.parts)), r.parts...)
	doc.Warnings = append(r.warnings, pairTags(doc.Parts, r.labels)...)
	doc.Blocks = groupBlocks(doc.Parts, r.labels)
	return doc, nil
}
