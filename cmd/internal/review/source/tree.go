package source

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"dedupe/cmd/internal/memo"
	"dedupe/cmd/internal/review/finding"
	"dedupe/cmd/internal/textfile"
)

// maxFileSize is the largest source file that is read.
const maxFileSize = 16 << 20

// A Tree reads the work tree and nothing outside it, whatever path it is given.
// It is not safe for concurrent use.
type Tree struct {
	dir      string // absolute, with links resolved
	root     *os.Root
	diff     *Diff
	changed  []string
	files    map[string]file
	squeezed map[string]string
	change   func() string // every file of the diff, squeezed

	withholds func(name string) bool
	withheld  map[string]bool
}

// Open opens the work tree at dir. The diff may be nil.
func Open(dir string, diff *Diff) (*Tree, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	var root *os.Root
	if err == nil {
		root, err = os.OpenRoot(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("opening the work tree: %w", err)
	}
	diff = cmp.Or(diff, &Diff{})
	t := &Tree{dir: dir, root: root, diff: diff, changed: slices.Sorted(maps.Keys(diff.files)),
		files: map[string]file{}, squeezed: map[string]string{}, withheld: map[string]bool{}}
	t.change = sync.OnceValue(func() string { return t.squeezeHunks(t.changed...) })
	return t, nil
}

// Close releases the tree.
func (t *Tree) Close() error { return t.root.Close() }

// stat describes the regular file at name, unless it lies outside the tree or
// in a git directory, whose config may hold a token.
func (t *Tree) stat(name string) (fs.FileInfo, bool) {
	info, err := t.root.Stat(filepath.FromSlash(name))
	if err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	target, err := filepath.EvalSymlinks(filepath.Join(t.dir, filepath.FromSlash(name)))
	folders := strings.Split(strings.ToLower(filepath.ToSlash(strings.TrimPrefix(target, t.dir))), "/")
	return info, err == nil && !slices.Contains(folders, ".git")
}

// Has reports whether the work tree or the diff has the file.
func (t *Tree) Has(name string) bool {
	if _, changed := slices.BinarySearch(t.changed, name); changed {
		return true
	}
	_, ok := t.stat(name)
	return ok
}

// A file is the lines of a source, or why there are none.
type file struct {
	lines []string
	err   error
}

func (t *Tree) read(name string) file {
	f, done := t.files[name]
	if done {
		return f
	}
	if info, ok := t.stat(name); ok && info.Size() > maxFileSize {
		f.err = textfile.TooLarge(maxFileSize)
	} else if ok {
		data, readErr := t.root.ReadFile(filepath.FromSlash(name))
		text, err := Decode(data)
		if f.err = cmp.Or(readErr, err); f.err == nil {
			f.lines = strings.Split(strings.TrimSuffix(text, "\n"), "\n")
		}
	}
	t.files[name] = f
	return f
}

// Unreadable says why a file of the work tree cannot be read. It is nil for a file that is not there.
func (t *Tree) Unreadable(name string) error { return t.read(name).err }

var drive = memo.Regexp(`^/?[A-Za-z]:/`)

// Relative returns the path from the root of the tree that a reviewer meant.
// Reviewers write paths from another machine's checkout, from the folder
// subdir, or as a bare file name; known lists the paths that others wrote. A
// path that matches no file comes back tidied.
func (t *Tree) Relative(name, subdir string, known []string) string {
	if name == "" {
		return ""
	}
	name = path.Clean(strings.ReplaceAll(name, `\`, "/"))
	if path.IsAbs(name) || drive().MatchString(name) {
		return t.fromAbsolute(name)
	}
	for _, guess := range []string{name, path.Join(subdir, name), diffPrefix().ReplaceAllString(name, "")} {
		if t.Has(guess) {
			return guess
		}
	}
	match := name
	for _, other := range slices.Concat(t.changed, known) {
		if other != match && strings.HasSuffix(other, name) && strings.HasSuffix(other, "/"+name) && t.Has(other) {
			if match != name {
				return name // two files end this way
			}
			match = other
		}
	}
	return match
}

func (t *Tree) fromAbsolute(name string) string {
	if inside, ok := strings.CutPrefix(name, filepath.ToSlash(t.dir)+"/"); ok {
		return inside
	}
	for tail, more := name, true; more; {
		if _, tail, more = strings.Cut(tail, "/"); more && t.Has(tail) {
			return tail
		}
	}
	return name
}

var declaration = memo.Regexp(`^\s*(?:(?:export|default|async|pub(?:\(\w+\))?|static|public|private|protected|override|final) )*` +
	`(?:(?:func|def|fn|function|fun|sub)\b|[\w<>\[\],*&: ]*\w\([^;]*\)[\w:<>\[\], ]*\{\s*$|(?:const|let) \w+ = .*=>\s*\{\s*$)`)
var control = memo.Regexp(`^\s*(?:if|for|while|switch|catch|else|with|using|foreach|go|defer|return)\b`)

// Function returns the line that declares the function around a location, as
// far as indentation and common keywords tell, or 0.
func (t *Tree) Function(at finding.Location) int {
	const longestFunction = 300
	if at.Line == 0 || at.OldSide || at.Line > len(t.read(at.Path).lines) {
		return 0
	}
	lines, depth := t.read(at.Path).lines, maxFileSize
	for n := at.Line; n > max(0, at.Line-longestFunction) && depth > 0; n-- {
		line := lines[n-1]
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		if indent == len(line) || indent >= depth {
			continue
		}
		if depth = indent; declaration().MatchString(line) && !control().MatchString(line) {
			return n
		}
	}
	return 0
}

// Limits on what is shown of a file around a finding, in lines and bytes.
const (
	contextLines = 25
	excerptLines = 200
	lineWidth    = 400
)

// Withhold keeps the files that pass a test out of every excerpt.
func (t *Tree) Withhold(test func(name string) bool) { t.withholds = test }

// Withheld lists, in order, the files of which an excerpt was refused.
func (t *Tree) Withheld() []string { return slices.Sorted(maps.Keys(t.withheld)) }

// Excerpt returns the numbered lines around a location, or "" if the tree does not have them or withholds them.
func (t *Tree) Excerpt(at finding.Location) string {
	lines := t.read(at.Path).lines
	if lines != nil && t.withholds != nil && t.withholds(at.Path) {
		t.withheld[at.Path] = true
		return ""
	}
	first := max(1, at.Line-contextLines)
	last := min(len(lines), first+excerptLines-1)
	if at.Line > 0 {
		last = min(last, at.EndLine+contextLines)
	}
	var out strings.Builder
	for n := first; n <= last; n++ {
		fmt.Fprintf(&out, "%d: %.*s\n", n, lineWidth, lines[n-1])
	}
	return out.String()
}

// Change returns the lines of the diff around a location.
func (t *Tree) Change(at finding.Location) string {
	var out []string
	for _, h := range t.diff.hunks(at.Path) {
		n := h.start
		for _, line := range h.lines {
			if at.Line == 0 || at.Line-contextLines <= n && n <= at.EndLine+contextLines {
				out = append(out, fmt.Sprintf("%.*s", lineWidth, line))
			}
			if marker(line) != '-' {
				n++
			}
		}
	}
	return strings.Join(out[:min(len(out), excerptLines)], "\n")
}
