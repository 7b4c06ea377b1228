package corpus

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"dedupe/cmd/internal/textfile"
	"dedupe/segment"
)

// A quote is a page that holds another file in a fence.
type quote struct {
	repeat
	likeness float64
	share    float64 // of the page
}

// foldQuotes skips the pages that only present another file. A page that has
// much else to say is read, unless its folder is full of such pages.
func (c *Corpus) foldQuotes() {
	const (
		habit         = 3   // this many quotes make a folder one of quotes,
		barelyTheSame = 0.2 // where one may be this far out of date
		mostOfThePage = 0.5
	)
	quotes := c.quotes()
	evident := map[folderPair]int{}
	for _, q := range quotes {
		if q.likeness >= nearlySame {
			evident[q.folders()]++
		}
	}
	mirrors := map[folderPair]Mirror{}
	folded := map[*File]bool{}
	for _, q := range quotes {
		pair := q.folders()
		if evident[pair] >= habit && q.likeness >= barelyTheSame || q.likeness >= nearlySame && q.share >= mostOfThePage {
			mirror := Mirror{Source: pair.source, Copy: pair.copy, Files: mirrors[pair].Files + 1, Quoted: true, Stale: mirrors[pair].Stale}
			detail := "it quotes " + q.source.Path
			if q.stale {
				mirror.Stale++
				detail += " and is out of date"
			}
			mirrors[pair], folded[q.copy] = mirror, true
			c.skip(q.copy.Path, reasonQuoted, detail)
		}
	}
	c.Files = slices.DeleteFunc(c.Files, func(f *File) bool { return folded[f] })
	for _, mirror := range mirrors {
		c.Mirrors = append(c.Mirrors, mirror)
	}
}

func (q quote) folders() folderPair {
	return folderPair{path.Dir(subjectPath(q.source.Path)), path.Dir(subjectPath(q.copy.Path))}
}

// subjectPath returns the folder for a file that takes its name from it.
func subjectPath(p string) string {
	if OneOf(stem(p), "SKILL", "index") && path.Dir(p) != "." {
		return path.Dir(p)
	}
	return p
}

// quotes compares the longest markdown fence of each page with a few files that
// have the page's name or the fence's first line.
func (c *Corpus) quotes() []quote {
	var quotes []quote
	var index map[string][]*File
	for _, page := range c.Files {
		fenced := longestMarkdownFence(page)
		if fenced == nil {
			continue
		}
		if index == nil {
			index = c.indexQuotable()
		}
		best, set := quote{share: float64(len(fenced)) / float64(len(body(page.Doc)))}, lineSetOf(fenced)
		for _, key := range quoteKeys(page.Path, fenced) {
			for _, source := range index[key] {
				// The quote may or may not include the front matter.
				text := body(source.Doc)
				if bytes.HasPrefix(fenced, []byte("---")) {
					text = bytes.TrimPrefix(source.Doc.Source, []byte(textfile.Mark))
				}
				// A page is always longer than what it quotes, so two never fold each other.
				if source == page || source.Kind == Doc && len(source.Doc.Source) >= len(page.Doc.Source) {
					continue
				}
				if likeness := set.likeness(lineSetOf(text)); likeness > best.likeness {
					best.repeat, best.likeness = repeat{source, page, !sameLines(fenced, text)}, likeness
				}
			}
		}
		if best.source != nil {
			quotes = append(quotes, best)
		}
	}
	return quotes
}

func (c *Corpus) indexQuotable() map[string][]*File {
	const perKey = 6
	index := map[string][]*File{}
	for _, pages := range []bool{false, true} { // what agents load comes first
		for _, f := range c.Files {
			if pages != (f.Kind == Doc) {
				continue
			}
			for _, key := range quoteKeys(f.Path, body(f.Doc)) {
				if len(index[key]) < perKey {
					index[key] = append(index[key], f)
				}
			}
		}
	}
	return index
}

func quoteKeys(p string, text []byte) [2]string {
	name, _, _ := strings.Cut(path.Base(subjectPath(p)), ".")
	if rest, ok := bytes.CutPrefix(text, []byte("---")); ok { // front matter
		_, rest, _ = bytes.Cut(rest, []byte("\n---"))
		text = bytes.TrimSpace(rest)
	}
	line, _ := cutLine(text)
	return [2]string{strings.ToLower(name), "\n" + string(bytes.TrimSpace(line))}
}

// longestMarkdownFence returns what the fence holds, or nil if the file is not
// a page or has no fence that could hold a file.
func longestMarkdownFence(page *File) []byte {
	const shortestFile = 120
	if page.Kind != Doc || page.Loading == Always {
		return nil
	}
	var longest []byte
	for _, part := range page.Doc.Parts {
		if part.Kind != segment.Code || int(part.End-part.Start) <= max(len(longest), shortestFile) {
			continue
		}
		opening, rest := cutLine(bytes.TrimSpace(page.Doc.Source[part.Start:part.End]))
		info := bytes.TrimLeft(opening, "`~")
		language, _, _ := strings.Cut(strings.TrimSpace(string(info)), " ")
		if len(opening)-len(info) >= 3 && OneOf(language, "", "markdown", "md", "mdx", "text") {
			longest = bytes.TrimSpace(rest[:max(0, bytes.LastIndexAny(rest, "\r\n"))])
		}
	}
	return longest
}
