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
	"maps"
	"slices"
	"strings"

	"dedupe/cmd/internal/textfile"
	"dedupe/journal/advice"
	"dedupe/segment"
)

// Name is the baseline's file name at the root.
const Name = ".dedupe-baseline.json"

// MaxSize is the largest baseline that is read, in bytes.
const MaxSize = 64 << 20

// Format 1 has only entries, and no plain in their texts.
const version = 2

// A Tree is the documents that findings came from.
type Tree struct {
	Doc      func(path string) *segment.Document // nil if the file was not read
	InScope  func(path string) bool              // whether it would have been read if it were there
	IsRecord func(path string) bool              // whether it tells of the past, as a changelog does; may be nil
	MinWords int                                 // the shortest copy; 0 means 20
}

// A File is what was accepted. It is never changed, and a nil *File is empty.
type File struct{ stored stored }

type stored struct {
	Version     int            `json:"version"`
	Entries     []entry        `json:"entries"`
	Differences []difference   `json:"differences,omitempty"`
	Edits       []acceptedEdit `json:"edits,omitempty"`
	Unread      []string       `json:"unread,omitempty"`
	// Similar holds, by path, the texts that were alike and failed no gate. A
	// rename or a new rule can make drift of them, though nobody edited them.
	Similar map[string]marks `json:"similar,omitempty"`
}

type acceptedEdit struct {
	Path   string `json:"path"`
	Digest string `json:"digest"`
	Reason string `json:"reason"`
}

// An entry is a set of copies that must change together.
type entry struct {
	Reason string `json:"reason"`
	Drift  bool   `json:"drift,omitempty"`
	// Shared marks a passage that is only watched: no finding was accepted with it.
	Shared bool   `json:"shared,omitempty"`
	Extent extent `json:"extent"`
	Slots  int    `json:"slots,omitempty"` // in how many places the copies of some words differ
	Texts  []text `json:"texts"`
}

// An extent is what every copy of an entry fills. Text added within it is an edit.
type extent string

const (
	someWords    extent = "words" // of its parts; the rest of them is the file's own
	passage      extent = "passage"
	wholeSection extent = "section"
	wholeFile    extent = "file"
)

// A text is one wording and the places that have it.
type text struct {
	Excerpt  string      `json:"excerpt"`
	Copies   []record    `json:"copies"`          // by path, then position
	Parts    marks       `json:"parts"`           // each paragraph, list item or fence
	Sections int         `json:"sections"`        // how many the parts span
	Plain    plainPrints `json:"plain,omitempty"` // one print, or one for each run of an entry of some words
	Words    wordSum     `json:"words"`           // of the plain tokens, unless Plain is missing
	Sketch   sketch      `json:"sketch"`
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

// SharedPassages returns how many entries only watch a passage.
func (f *File) SharedPassages() (n int) {
	for _, e := range f.contents().Entries {
		n += count(e.Shared)
	}
	return n
}

func (f *File) contents() stored {
	if f == nil {
		return stored{}
	}
	return f.stored
}

// Paths returns the files whose text is recorded, sorted.
func (f *File) Paths() []string {
	paths := slices.Collect(maps.Keys(f.contents().Similar))
	for _, e := range f.contents().Entries {
		for _, t := range e.Texts {
			for _, c := range t.Copies {
				paths = append(paths, c.Path)
			}
		}
	}
	for _, d := range f.contents().Differences {
		paths = append(paths, d.Paths...)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// AcceptsUnread reports whether a gate may pass though the file at path cannot be read.
func (f *File) AcceptsUnread(path string) bool {
	_, found := slices.BinarySearch(f.contents().Unread, path)
	return found
}

func (f *File) similarTexts() map[mark]bool {
	all := map[mark]bool{}
	for _, texts := range f.contents().Similar {
		for _, m := range texts {
			all[m] = true
		}
	}
	return all
}

// Marshal returns the file's bytes, with one entry to a line so that a diff can be reviewed. The same entries give the same bytes.
func (f *File) Marshal() []byte {
	contents := f.contents()
	var similar []string
	for _, path := range slices.Sorted(maps.Keys(contents.Similar)) {
		similar = append(similar, compact(path)+": "+compact(contents.Similar[path]))
	}
	out := fmt.Sprintf("{\n  \"version\": %d", version)
	for _, list := range []struct {
		key, brackets string
		lines         []string
	}{
		{"entries", "[]", compactEach(contents.Entries)}, {"differences", "[]", compactEach(contents.Differences)},
		{"edits", "[]", compactEach(contents.Edits)}, {"unread", "[]", compactEach(contents.Unread)}, {"similar", "{}", similar},
	} {
		if len(list.lines) > 0 {
			out += fmt.Sprintf(",\n  %q: %c\n    %s\n  %c", list.key, list.brackets[0], strings.Join(list.lines, ",\n    "), list.brackets[1])
		} else if list.key == "entries" {
			out += ",\n  \"entries\": []"
		}
	}
	return []byte(out + "\n}\n")
}

func compact[T any](value T) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // no field can fail to encode
	return strings.TrimSuffix(out.String(), "\n")
}

func compactEach[T any](values []T) (lines []string) {
	for _, value := range values {
		lines = append(lines, compact(value))
	}
	return lines
}

// ParseEdits is a quicker [Parse] for a caller that only asks [File.Accepts].
func ParseEdits(data []byte, name string) (*File, error) {
	var contents struct {
		Version int
		Edits   []acceptedEdit
		Unread  []string
	}
	text, err := textfile.Decode(data)
	if err != nil || json.Unmarshal(text, &contents) != nil || contents.Version < 1 || contents.Version > version {
		return Parse(data, name) // for its message
	}
	return newFile(stored{Edits: contents.Edits, Unread: contents.Unread}), nil
}

// Parse reads what Marshal wrote, in this format or an earlier one. Errors call the file name.
func Parse(data []byte, name string) (*File, error) {
	data, err := textfile.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	var contents stored
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields() // a rewrite would drop a misspelt reason
	err = decoder.Decode(&contents)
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
	if at := bytes.Index(data, []byte("\n<<<<<<< ")); at >= 0 && err != nil {
		return nil, advice.Errorf("%s:%d: unresolved merge conflict; take either side, as with %s, and run %s",
			name, lineAt(data, int64(at)+1), advice.Git("checkout", "--ours", Name), advice.Dedupe("baseline"))
	}
	if err != nil {
		return nil, advice.Errorf("%s%s; repair it, or delete it and run %s", name, explain(err, data), advice.Dedupe("baseline"))
	}
	return newFile(contents), nil
}

func lineAt(data []byte, offset int64) int {
	return 1 + bytes.Count(data[:min(int(offset), len(data))], []byte("\n"))
}

// explain words err to follow a file name.
func explain(err error, data []byte) string {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Sprintf(":%d: %v", lineAt(data, syntax.Offset), err)
	}
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Sprintf(":%d: unexpected %s in %s", lineAt(data, mistyped.Offset), mistyped.Value, cmp.Or(mistyped.Field, "place of an object"))
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return ": it is empty or cut short"
	}
	return ": " + strings.TrimPrefix(err.Error(), "json: ")
}

func (s stored) check() error {
	if s.Version < 1 {
		return errors.New(`it has no valid "version"`)
	}
	for n, e := range s.Entries {
		incomplete := slices.ContainsFunc(e.Texts, func(t text) bool {
			return len(t.Parts) == 0 || len(t.Copies) == 0 || slices.ContainsFunc(t.Copies, func(r record) bool { return r.Path == "" })
		})
		if incomplete || len(e.Texts) == 0 || !slices.Contains([]extent{someWords, passage, wholeSection, wholeFile}, e.Extent) {
			return fmt.Errorf("entry %d lacks its extent, texts, parts, copies or a path", n+1)
		}
	}
	return nil
}

// newFile sorts each list and merges equal items.
func newFile(s stored) *File {
	s.Entries = merged(s.Entries, compareEntries, func(e *entry) *string { return &e.Reason })
	s.Edits = merged(s.Edits, compareEdits, func(e *acceptedEdit) *string { return &e.Reason })
	s.Differences = merged(s.Differences, func(a, b difference) int {
		return cmp.Or(slices.Compare(a.Paths, b.Paths), strings.Compare(a.ID, b.ID))
	}, func(d *difference) *string { return &d.Reason })
	s.Unread = slices.Compact(slices.Sorted(slices.Values(s.Unread)))
	return &File{s}
}

func merged[T any](items []T, compare func(a, b T) int, reason func(*T) *string) (out []T) {
	for _, item := range slices.SortedStableFunc(slices.Values(items), compare) {
		if last := len(out) - 1; last >= 0 && compare(out[last], item) == 0 {
			*reason(&out[last]) = joinReasons(*reason(&out[last]), *reason(&item))
		} else {
			out = append(out, item)
		}
	}
	return out
}

func compareEdits(a, b acceptedEdit) int {
	return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.Digest, b.Digest))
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
	return cmp.Or(slices.CompareFunc(a.Texts, b.Texts, compareTexts), count(a.Drift)-count(b.Drift), count(a.Shared)-count(b.Shared))
}

func compareTexts(a, b text) int {
	return cmp.Or(slices.CompareFunc(a.Copies, b.Copies, func(a, b record) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.Heading, b.Heading),
			cmp.Compare(a.Before, b.Before), cmp.Compare(a.After, b.After))
	}), slices.Compare(a.Parts, b.Parts), cmp.Compare(a.Plain.whole().hash, b.Plain.whole().hash))
}
