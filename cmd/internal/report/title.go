package report

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"dedupe/classify"
	"dedupe/segment"
	"dedupe/segment/prose"
)

// blankWords name a part of any document, and so say nothing of what is in it.
const blankWords = " step steps phase stage part section task tasks note notes example examples overview usage instructions details " +
	"description summary introduction output input process workflow rules guidelines context important tip tips template the a an and of "

// title names the text by its nearest heading or, where that says nothing, by its first words.
func (f *Finding) title() string {
	const width = 80
	var heading string
	for _, s := range f.Sites {
		if n := len(s.HeadingChain); n > 0 && f.Kind() == classify.Copies && saysNothing(heading) {
			heading = oneLine(s.HeadingChain[n-1])
		}
	}
	if saysNothing(heading) && f.Kind() == classify.Copies {
		heading = cmp.Or(firstWords(f.Text, width*3/4), heading)
	}
	if heading != "" {
		return keepStart(heading, width)
	}
	var names []string
	for _, p := range f.paths() {
		if name := PrintablePath(path.Base(p)); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return firstFew(names, 2)
}

// saysNothing reports whether a line is a tag, or holds only numbers and blank words.
func saysNothing(line string) bool {
	if strings.HasPrefix(line, "<") && strings.Index(line, ">") == len(line)-1 {
		return true
	}
	return !slices.ContainsFunc(prose.Words(strings.ToLower(line)), func(word string) bool {
		return len(word) > 1 && strings.ContainsFunc(word, unicode.IsLetter) && !strings.Contains(blankWords, " "+word+" ")
	})
}

// firstWords returns the first line of text that says something, without its markup.
func firstWords(text []byte, width int) string {
	for l := range segment.Lines(string(text)) {
		line := oneLine(strings.ToValidUTF8(l.Text[:min(len(l.Text), width*maxBytesPerColumn)], ""))
		if l.Kind == segment.FenceLine || saysNothing(line) {
			continue
		}
		line = strings.ReplaceAll(strings.TrimLeft(line, "#>*+-| "), "**", "")
		if cut := keepStart(line, width); cut != line && strings.Contains(cut, " ") {
			return cut[:strings.LastIndex(cut, " ")] + ellipsis
		}
		return keepStart(line, width)
	}
	return ""
}
