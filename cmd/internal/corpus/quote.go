package corpus

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/memo"
	"dedupe/cmd/internal/textfile"
	"dedupe/cmd/internal/treepath"
	"dedupe/segment"
	"dedupe/segment/prose"
)

// Quoted is a folder of pages that each present a file of another, and are skipped.
type Quoted struct {
	Source, Pages string
	Files, Stale  int
}

type folderPair struct{ source, pages string }

// A quote is a page that holds another file in a fence.
type quote struct {
	source, page *File
	stale        bool
	likeness     float64
	share        float64 // of the page
}

// foldQuotes skips the pages that only present another file. A page that has
// much else to say is read, unless its folder is full of such pages.
func (c *Corpus) foldQuotes() {
	const (
		nearlySame    = 0.6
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
	folders := map[folderPair]Quoted{}
	folded := map[*File]bool{}
	for _, q := range quotes {
		pair := q.folders()
		if evident[pair] >= habit && q.likeness >= barelyTheSame || q.likeness >= nearlySame && q.share >= mostOfThePage {
			folder := Quoted{pair.source, pair.pages, folders[pair].Files + 1, folders[pair].Stale}
			detail := "it quotes " + q.source.Path
			if q.stale {
				folder.Stale++
				detail += " and is out of date"
			}
			folders[pair], folded[q.page] = folder, true
			c.skip(q.page.Path, reasonQuoted, detail)
		}
	}
	c.Files = slices.DeleteFunc(c.Files, func(f *File) bool { return folded[f] })
	c.Quoted = slices.SortedFunc(maps.Values(folders), func(a, b Quoted) int { return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Pages, b.Pages)) })
}

func (q quote) folders() folderPair {
	return folderPair{path.Dir(subjectPath(q.source.Path)), path.Dir(subjectPath(q.page.Path))}
}

// subjectPath returns the folder for a file that takes its name from it.
func subjectPath(p string) string {
	if treepath.OneOf(treepath.Stem(p), "SKILL", "index") && path.Dir(p) != "." {
		return path.Dir(p)
	}
	return p
}

// quotes compares the longest markdown fence of each page with a few files that
// have the page's name or the fence's first line.
func (c *Corpus) quotes() []quote {
	const farLonger = 6 // times; then the two are not even barely the same
	var quotes []quote
	var index map[string][]*File
	var known memo.Map[prose.Phrases]
	for _, page := range c.Files {
		fenced := longestMarkdownFence(page)
		if fenced == nil {
			continue
		}
		if index == nil {
			index = c.indexQuotable()
		}
		best, set := quote{share: float64(len(fenced)) / float64(len(page.Body()))}, prose.PhrasesOf(fenced)
		for _, key := range quoteKeys(page.Path, fenced) {
			for _, source := range index[key] {
				// The quote may or may not include the front matter.
				text := source.Body()
				if bytes.HasPrefix(fenced, []byte("---")) {
					text = bytes.TrimPrefix(source.Doc.Source, []byte(textfile.Mark))
				}
				// A page is always longer than what it quotes, so two never fold each other.
				if source == page || source.Kind == agents.Doc && len(source.Doc.Source) >= len(page.Doc.Source) {
					continue
				}
				if min(len(text), len(fenced))*farLonger < max(len(text), len(fenced)) {
					continue
				}
				phrases := known.Get(fmt.Sprint(source.Path, " ", len(text)), func() prose.Phrases { return prose.PhrasesOf(text) })
				if likeness := set.Likeness(phrases); likeness > best.likeness {
					best = quote{source, page, !prose.SameButForSpace(fenced, text), likeness, best.share}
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
			if pages != (f.Kind == agents.Doc) {
				continue
			}
			for _, key := range quoteKeys(f.Path, f.Body()) {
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
	line, _ := segment.CutLine(bytes.TrimSpace(segment.WithoutFrontMatter(text)))
	return [2]string{strings.ToLower(name), "\n" + string(bytes.TrimSpace(line))}
}

// longestMarkdownFence returns what the fence holds, or nil if the file is not
// a page or has no fence that could hold a file.
func longestMarkdownFence(page *File) []byte {
	const shortestFile = 120
	if page.Kind != agents.Doc || page.Loading == Always {
		return nil
	}
	var longest []byte
	for _, part := range page.Doc.Parts {
		if part.Kind != segment.Code || int(part.End-part.Start) <= max(len(longest), shortestFile) {
			continue
		}
		opening, rest := segment.CutLine(bytes.TrimSpace(page.Doc.Source[part.Start:part.End]))
		info := bytes.TrimLeft(opening, "`~")
		language, _, _ := strings.Cut(strings.TrimSpace(string(info)), " ")
		if len(opening)-len(info) >= 3 && treepath.OneOf(language, "", "markdown", "md", "mdx", "text") {
			longest = bytes.TrimSpace(rest[:max(0, bytes.LastIndexAny(rest, "\r\n"))])
		}
	}
	return longest
}
