package drift

import (
	"path"
	"slices"
	"strings"

	"dedupe/segment/prose"
)

// A Text is one side of a pair, and what its file tells about it.
type Text struct {
	Canonical string
	Path      string
	Name      []prose.Term // of what its file is named for, the same for an agent and its skill
	Headings  []prose.Term // of its path and headings
	// Before and After are the terms of the rest of its file.
	Before, Terms, After []prose.Term
	Exists               func(path string) bool
}

// A pair is two texts whose differences are being sorted.
type pair struct{ a, b Text }

// ParallelNames reports whether two names are alike but for one part, as sdk-go and sdk-java are.
func ParallelNames(a, b []prose.Term) bool {
	shorter, shared := min(len(a), len(b)), 0
	for shared < shorter && a[shared] == b[shared] {
		shared++
	}
	for back := 1; shared < shorter && a[len(a)-back] == b[len(b)-back]; back++ {
		shared++
	}
	return shared > 0 && shared == shorter-1
}

// echoesHeadings reports whether words name something in this side's path or
// headings that the other side's words, path and headings all lack.
func (t *Text) echoesHeadings(words, others []prose.Term, other *Text) bool {
	return slices.ContainsFunc(words, func(w prose.Term) bool {
		return slices.Contains(t.Headings, w) && !slices.Contains(others, w) && !slices.Contains(other.Headings, w)
	})
}

// echoesFile reports whether words name something that the rest of this file
// keeps coming back to, and that the other file never mentions though it is long enough to.
func (t *Text) echoesFile(words, others []prose.Term, other *Text) bool {
	const minMentions, maxTerms = 2, 200_000
	length, otherLength := len(t.Before)+len(t.After), len(other.Before)+len(other.After)
	if slices.Equal(t.Name, other.Name) || len(words)*(length+otherLength) > maxTerms {
		return false
	}
	return slices.ContainsFunc(words, func(w prose.Term) bool {
		if slices.Contains(others, w) || slices.Contains(other.Before, w) || slices.Contains(other.After, w) {
			return false
		}
		mentions := count(t.Before, w) + count(t.After, w)
		return mentions >= minMentions && mentions*otherLength >= minMentions*length
	})
}

func count(terms []prose.Term, wanted prose.Term) (n int) {
	for _, t := range terms {
		if t == wanted {
			n++
		}
	}
	return n
}

// pathIn returns the path in a word: a link's target, or the word less any variable for a root folder.
func pathIn(w word) (text, heading string) {
	text = w.text
	if _, target, isLink := strings.Cut(text, "]("); isLink {
		text = target
	}
	text = strings.TrimRight(strings.TrimLeft(text, "`*_(\"'[@"), "`*_)\"'].,:;!?")
	text, heading, _ = strings.Cut(text, "#")
	if root, rest, found := strings.Cut(text, "/"); found && strings.ContainsAny(root, "${<") {
		return rest, heading
	}
	return text, heading
}

// resolve returns the file that a path names, from the text's folder or one above it, or "".
func (t *Text) resolve(spelling string) string {
	for folder := path.Dir(t.Path); spelling != ""; folder = path.Dir(folder) {
		if target := path.Join(folder, spelling); target != "." && !strings.HasPrefix(target, "..") && t.Exists(target) {
			return target
		}
		if folder == path.Dir(folder) {
			break
		}
	}
	return ""
}

// kindOfPaths looks up two lists of words that differ in paths alone.
func (p *pair) kindOfPaths(a, b []word) changeKind {
	if len(a) != len(b) {
		return changedPath
	}
	kind := cosmetic
	for i := range a {
		pathA, headingA := pathIn(a[i])
		pathB, headingB := pathIn(b[i])
		targetA, targetB := p.a.resolve(pathA), p.b.resolve(pathB)
		// A path may be meant for the user's project, so it is dead only beside a live one that is much like it.
		alike := strings.Contains(pathA, "/") && strings.Contains(pathB, "/") && (path.Base(pathA) == path.Base(pathB) || path.Dir(pathA) == path.Dir(pathB))
		switch {
		case headingA != headingB:
			kind = changedPath
		case targetA == targetB && targetA != "":
		case path.Join(path.Dir(p.a.Path), pathA) == path.Join(path.Dir(p.b.Path), pathB) && pathA != pathB:
		case alike && targetA == "" && targetB != "":
			return deadPathInA
		case alike && targetB == "" && targetA != "":
			return deadPathInB
		default:
			kind = changedPath
		}
	}
	return kind
}
