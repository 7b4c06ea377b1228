// Package baseline remembers accepted findings, so that a gate stays quiet until
// a new copy appears or an edit reaches only some of the copies.
//
// Findings regroup as files change, so an entry does not name a finding. It
// describes each copy well enough to find it again in today's documents.
package baseline

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"dedupe/segment"
)

// Name is the baseline's file name at the root.
const Name = ".dedupe-baseline.json"

const version = 1

// A Tree is the documents that findings came from.
type Tree struct {
	Doc     func(path string) *segment.Document // nil if the file was not read
	InScope func(path string) bool              // whether it would have been read if it were there
}

// A File is a set of entries. It is never changed, and a nil *File is empty.
type File struct{ entries []entry }

type stored struct {
	Version int     `json:"version"`
	Entries []entry `json:"entries"`
}

// An entry is a set of copies that must change together.
type entry struct {
	Reason string `json:"reason"`
	Drift  bool   `json:"drift,omitempty"`
	Extent extent `json:"extent"`
	Texts  []text `json:"texts"`
}

// An extent is what every copy of an entry fills. Text added within it is an edit.
type extent string

const (
	passage      extent = "passage"
	wholeSection extent = "section"
	wholeFile    extent = "file"
)

// A text is one wording and the places that have it.
type text struct {
	Excerpt  string   `json:"excerpt"`
	Copies   []record `json:"copies"` // by path, then position
	Parts    marks    `json:"parts"`
	Sections int      `json:"sections"`
	Words    wordSum  `json:"words"`
	Sketch   sketch   `json:"sketch"`
}

// A record says where a copy was.
type record struct {
	Path    string `json:"path"`
	Heading string `json:"heading"`
	// The parts on either side. Zero is the edge of the section or, for a text
	// of several sections, of the file.
	Before mark `json:"before,omitzero"`
	After  mark `json:"after,omitzero"`
	// Other places in the file that could be mistaken for this copy once it is gone.
	Lookalikes marks `json:"lookalikes,omitempty"`
}

// Len returns the number of entries.
func (f *File) Len() int { return len(f.all()) }

func (f *File) all() []entry {
	if f == nil {
		return nil
	}
	return f.entries
}

// Marshal returns the file's bytes. The same entries give the same bytes.
func (f *File) Marshal() []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(stored{version, append([]entry{}, f.all()...)}) // no field can fail to encode
	return out.Bytes()
}

// Parse reads what Marshal wrote. Errors call the file name.
func Parse(data []byte, name string) (*File, error) {
	const advice = "repair it, or delete it and record the findings again"
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	var contents stored
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields() // a rewrite would drop a misspelt reason
	err := decoder.Decode(&contents)
	if err != nil {
		var header struct{ Version int }
		if json.Unmarshal(data, &header) == nil {
			contents.Version = header.Version
		}
	} else if _, trailing := decoder.Token(); trailing != io.EOF {
		err = errors.New("text follows the closing brace")
	}
	if contents.Version > version {
		return nil, fmt.Errorf("%s: written in format %d, and this dedupe reads format %d; upgrade dedupe", name, contents.Version, version)
	}
	if err == nil {
		err = contents.check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s%s; %s", name, explain(err, data), advice)
	}
	return newFile(contents.Entries), nil
}

// explain words err to follow a file name.
func explain(err error, data []byte) string {
	lineAt := func(offset int64) int { return 1 + bytes.Count(data[:min(int(offset), len(data))], []byte("\n")) }
	if at := bytes.Index(data, []byte("\n<<<<<<< ")); at >= 0 {
		return fmt.Sprintf(":%d: unresolved merge conflict", lineAt(int64(at)+1))
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Sprintf(":%d: %v", lineAt(syntax.Offset), err)
	}
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Sprintf(":%d: unexpected %s in %s", lineAt(mistyped.Offset), mistyped.Value, cmp.Or(mistyped.Field, "place of an object"))
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return ": it is empty or cut short"
	}
	return ": " + strings.TrimPrefix(err.Error(), "json: ")
}

func (s stored) check() error {
	if s.Version != version {
		return errors.New(`it has no valid "version"`)
	}
	for n, e := range s.Entries {
		incomplete := slices.ContainsFunc(e.Texts, func(t text) bool {
			return len(t.Parts) == 0 || len(t.Copies) == 0 || slices.ContainsFunc(t.Copies, func(r record) bool { return r.Path == "" })
		})
		if incomplete || len(e.Texts) == 0 || !slices.Contains([]extent{passage, wholeSection, wholeFile}, e.Extent) {
			return fmt.Errorf("entry %d lacks its extent, texts, parts, copies or a path", n+1)
		}
	}
	return nil
}

// newFile sorts entries and merges equal ones.
func newFile(entries []entry) *File {
	slices.SortStableFunc(entries, compareEntries)
	f := &File{}
	for _, e := range entries {
		if last := len(f.entries) - 1; last >= 0 && compareEntries(f.entries[last], e) == 0 {
			f.entries[last].Reason = joinReasons(f.entries[last].Reason, e.Reason)
		} else {
			f.entries = append(f.entries, e)
		}
	}
	return f
}

func joinReasons(a, b string) string {
	switch {
	case strings.Contains(a, b):
		return a
	case strings.Contains(b, a):
		return b
	}
	return a + "; " + b
}

func compareEntries(a, b entry) int {
	return slices.CompareFunc(a.Texts, b.Texts, compareTexts)
}

func compareTexts(a, b text) int {
	return cmp.Or(slices.CompareFunc(a.Copies, b.Copies, func(a, b record) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.Heading, b.Heading),
			cmp.Compare(a.Before, b.Before), cmp.Compare(a.After, b.After))
	}), slices.Compare(a.Parts, b.Parts))
}
