package history

import (
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unique"

	"dedupe/cmd/internal/git"
	"dedupe/cmd/internal/textfile"
	"dedupe/segment/prose"
)

const (
	maxFileSize = 2 << 20
	blank       = ""
)

var errTooLarge = errors.New("too much text to trace")

// A text is one version of a file, as trimmed lines.
type text struct {
	lines []string
	// older maps each line to its index in an earlier text, or -1. Findings in
	// one file share it.
	older map[*text][]int
}

// A library reads texts, each once.
type library struct {
	root  *os.Root
	blobs *git.Blobs
	texts map[string]*text // by blob, or by "/" and path
}

func (l *library) working(path string) (*text, error) {
	return l.load("/"+path, func() ([]byte, error) {
		if info, err := l.root.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxFileSize {
			return nil, errors.Join(errTooLarge, err)
		}
		return l.root.ReadFile(path)
	})
}

func (l *library) blob(hash string) (*text, error) {
	return l.load(hash, func() ([]byte, error) { return l.blobs.Read(hash, maxFileSize) })
}

func (l *library) load(key string, read func() ([]byte, error)) (*text, error) {
	if t, ok := l.texts[key]; ok {
		return t, nil
	}
	data, err := read()
	if err == nil {
		data, err = textfile.Decode(data)
	}
	if err != nil {
		return nil, err
	}
	t := &text{older: map[*text][]int{}}
	for line := range strings.Lines(string(data)) {
		t.lines = append(t.lines, unique.Make(strings.TrimSpace(line)).Value()) // versions share most lines
	}
	l.texts[key] = t
	return t, nil
}

// matches returns where each line of t was in old, or -1.
func (t *text) matches(old *text) []int {
	if at, ok := t.older[old]; ok {
		return at
	}
	at := make([]int, 0, len(t.lines))
	keepUntil := func(end, shift int) {
		for len(at) < end {
			at = append(at, len(at)+shift)
		}
	}
	for _, d := range prose.Differences(old.lines, t.lines) {
		keepUntil(d.ReplStart, d.Start-d.ReplStart)
		at = append(at, slices.Repeat([]int{-1}, d.ReplEnd-d.ReplStart)...)
	}
	keepUntil(len(t.lines), len(old.lines)-len(t.lines))
	t.older[old] = at
	return at
}

var (
	heading    = regexp.MustCompile(`^#{1,6}(\s|$)`)
	listMarker = regexp.MustCompile(`^([-*+]|\d+[.)])\s`)
)

// wording is what two copies must share to be identical: their words, whatever
// the wrapping, the list markers and a heading on top.
func wording(lines []string) string {
	var words []string
	for i, line := range lines {
		if i > 0 || !heading.MatchString(line) {
			words = append(words, strings.Fields(line[len(listMarker.FindString(line)):])...)
		}
	}
	return strings.Join(words, " ")
}

// A vocabulary is the words of a passage, in any of its copies.
type vocabulary map[string]bool

func words(line string) []string {
	var found []string
	for _, word := range strings.FieldsFunc(strings.ToLower(line), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }) {
		// Scripts without spaces are compared by pairs of characters.
		if runes := []rune(word); len(runes) > 2 && strings.ContainsFunc(word, unspaced) {
			for i := range len(runes) - 1 {
				found = append(found, string(runes[i:i+2]))
			}
		} else {
			found = append(found, word)
		}
	}
	return found
}

func unspaced(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// covers reports whether most words of the line are known.
func (v vocabulary) covers(line string) bool {
	known, all := 0, words(line)
	for _, word := range all {
		if v[word] {
			known++
		}
	}
	return 2*known > len(all)
}
