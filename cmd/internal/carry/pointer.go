package carry

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/treepath"
)

// pointedAt finds the paths and wikilinks in a text.
var pointedAt = regexp.MustCompile(`\]\(<?([^)#>\s]+)|\[\[([^\]|#]+)|([\pL\pN_./-]+\.(?i:mdc?|mdx|markdown))\b`)

// inlineLink is a link with its text.
var inlineLink = regexp.MustCompile(`\[[^\]]*\]\([^)]*\)`)

// leavesPointer reports whether text gave way to the name of another file: one
// that holds most of its words, or any if the name is about all that is said.
func (p *Plan) leavesPointer(o *original) bool {
	const passage, leadIn = 20 * wordWeight, 4 * wordWeight
	a, b := o.file.before, o.file.after
	shortens := a.weight(o.old) >= passage && len(b.excerpt(o.new)) < len(a.excerpt(o.old)) && breaks(b, o.new) == 0
	if !o.removes() && !shortens {
		return false
	}
	names := pointedAt.FindAllStringSubmatch(b.excerpt(o.new), -1)
	if names == nil {
		return false
	}
	if rest := newText(pointedAt.ReplaceAllString(inlineLink.ReplaceAllString(b.excerpt(o.new), ""), "")); rest.weight(rest.all()) <= leadIn {
		return true
	}
	words := slices.Compact(a.words(o.old))
	for _, match := range names {
		for _, file := range p.filesCalled(cmp.Or(match[1], match[2], match[3]), o.file.Path) {
			source, _ := p.editedTree.Read(file)
			held := newText(source)
			all := held.words(held.all())
			lacking := slices.DeleteFunc(slices.Clone(words), func(key rune) bool { _, found := slices.BinarySearch(all, key); return found })
			if 2*len(lacking) < len(words) {
				return true
			}
		}
	}
	return false
}

// filesCalled returns the file that a name leads to from another, or else the first few whose paths end in it.
func (p *Plan) filesCalled(name, from string) (files []string) {
	const most = 8
	if unescaped, err := url.PathUnescape(name); err == nil {
		name = unescaped
	}
	if !agents.IsMarkdown(name) {
		name += ".md"
	}
	if beside := path.Join(path.Dir(from), name); beside != from && treepath.Has(p.editedTree.Paths, beside) {
		return []string{beside}
	}
	// After a variable such as ${ROOT}, only the last folders are known.
	for ending := "/" + path.Clean(name); len(files) == 0 && ending != ""; {
		for _, file := range p.editedTree.Paths {
			if file != from && len(files) < most && strings.HasSuffix("/"+file, ending) {
				files = append(files, file)
			}
		}
		_, rest, more := strings.Cut(ending[1:], "/")
		if ending = "/" + rest; !more {
			break
		}
	}
	return files
}
