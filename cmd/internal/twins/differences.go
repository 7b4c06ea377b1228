package twins

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff/lcs"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/memo"
	"dedupe/cmd/internal/treepath"
	"dedupe/segment"
	"dedupe/segment/prose"
)

// A Difference is one place where two twins disagree.
type Difference struct {
	// Where a file lacks the text, both places take in a neighbour that they share.
	Source, Copy Place
	Why          string // a sentence that names neither twin
	Gist         string // what differs, without the text around it or where it stands
	// Editable means that both places are parts of members of Files, and either could replace the other.
	Editable bool
}

// A Place is whole lines of a file, with their offsets in [Corpus.Text].
type Place struct {
	Path               string
	StartLine, EndLine int
	Start, End         int
	Headings           []string
}

// A comparison is of the two texts of a pair.
type comparison struct {
	*Corpus
	a, b    *twinText
	kinship kinship
	names   ownNames
}

func (c comparison) differences() []Difference {
	if lacks := cmp.Or(c.a.problem(), c.b.problem()); lacks != "" && c.a.problem() != c.b.problem() {
		return []Difference{{Source: c.a.start(), Copy: c.b.start(), Why: "One twin " + lacks + ".", Gist: lacks}}
	}
	if c.a.script != c.b.script { // TOML that keeps its prompt elsewhere
		return nil
	}
	found := append(c.fieldDifferences(), c.bodyDifferences()...)
	if c.b.generated {
		for n := range found {
			found[n].Why += " The copy is generated: build it again."
		}
	}
	return found
}

func (c comparison) fieldDifferences() []Difference {
	var found []Difference
	keys := slices.Concat(slices.Collect(maps.Keys(c.a.fields)), slices.Collect(maps.Keys(c.b.fields)))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		a, inA := c.a.fields[key]
		b, inB := c.b.fields[key]
		// A key that one side lacks may be one that its agent, or its generator, does not know.
		mayLack := agents.ForDifferentAgents(c.a.path, c.b.path) || c.b.generated || c.kinship == borrowed
		if agents.OwnKey(key, c.a.path, c.b.path) || inA != inB && mayLack {
			continue
		}
		value := func(text string) []unit { return []unit{{text: strings.TrimLeft(text, "|>-+ ")}} }
		if d, differs := c.judge(value(a), value(b)); differs {
			d.Why = "The twins' front matter differs in " + key + "."
			d.Gist, d.Source, d.Copy = key+d.Gist, c.a.fieldPlace(key), c.b.fieldPlace(key)
			found = append(found, d)
		}
	}
	return found
}

func keysOf(units []unit) []string {
	keys := make([]string, len(units))
	for n, u := range units {
		keys[n] = u.key
	}
	return keys
}

func textOf(units []unit) string { return strings.Join(keysOf(units), "\n") }

func (c comparison) bodyDifferences() []Difference {
	a, b := c.a.units, c.b.units
	if len(a) == 0 || len(b) == 0 {
		return nil
	}
	// A script is one difference, and so are twins that share too little to line up.
	whole := c.a.script || !c.b.generated && c.finder.likeness(c.a.path, c.b.path) < mostlyAlike/2
	var found []Difference
	var fromA, fromB int
	movedA, movedB := movedTo(c.b), movedTo(c.a)
	for _, h := range prose.Differences(keysOf(a), keysOf(b)) {
		h = c.trimmed(h)
		ours, theirs := movedA(a[h.Start:h.End]), movedB(b[h.ReplStart:h.ReplEnd])
		d, differs := c.judgeUnits(ours, theirs)
		if !differs {
			continue
		}
		// What only one root file has is for an import to settle, which a sync would block.
		d.Editable = c.File(c.a.path) != nil && c.File(c.b.path) != nil && (!agents.IsRootFile(c.a.path) || !areOwnSections(ours, theirs))
		if oneSided := h.Start == h.End || h.ReplStart == h.ReplEnd; oneSided && h.Start > 0 && h.ReplStart > 0 {
			h.Start, h.ReplStart = h.Start-1, h.ReplStart-1
		} else if oneSided {
			h.End, h.ReplEnd = min(h.End+1, len(a)), min(h.ReplEnd+1, len(b))
		}
		if whole && found != nil {
			d.Gist, found = found[0].Gist+d.Gist, nil
		} else {
			fromA, fromB = h.Start, h.ReplStart
		}
		if whole && !c.a.script {
			d.Why = "The twins have been rewritten apart."
		}
		d.Source, d.Copy = c.a.unitsPlace(a[fromA:h.End]), c.b.unitsPlace(b[fromB:h.ReplEnd])
		found = append(found, d)
	}
	return found
}

// trimmed leaves out the units at either end that differ only in what is exempt.
func (c comparison) trimmed(h lcs.Diff) lcs.Diff {
	alike := func(i, j int) bool {
		a, b := c.a.units[i:i+1], c.b.units[j:j+1]
		_, differs := c.judgeUnits(a, b)
		return !differs && c.names.without(a[0].key) == c.names.without(b[0].key)
	}
	// A prompt in TOML seldom has the title of its markdown twin.
	if h.Start == 0 && h.End > 1 && h.ReplEnd > 0 && isHeading(c.a.units[0]) && !isHeading(c.b.units[0]) {
		h.Start++
	}
	for h.Start < h.End && h.ReplStart < h.ReplEnd && alike(h.Start, h.ReplStart) {
		h.Start, h.ReplStart = h.Start+1, h.ReplStart+1
	}
	for h.Start < h.End && h.ReplStart < h.ReplEnd && alike(h.End-1, h.ReplEnd-1) {
		h.End, h.ReplEnd = h.End-1, h.ReplEnd-1
	}
	return h
}

// areOwnSections reports whether each side is nothing, or sections that the other has no version of.
func areOwnSections(a, b []unit) bool {
	opensSection := func(units []unit) bool { return len(units) == 0 || isHeading(units[0]) }
	return opensSection(a) && opensSection(b) && prose.PhrasesOf([]byte(textOf(a))).Likeness(prose.PhrasesOf([]byte(textOf(b)))) < mostlyAlike/4
}

// movedTo returns a filter that drops the units that other has elsewhere. Only
// the order of steps matters, so items count as moved only with their heading.
func movedTo(other *twinText) func([]unit) []unit {
	has := make(map[string]bool, len(other.units))
	for _, u := range other.units {
		has[u.key] = true
	}
	return func(units []unit) []unit {
		section := slices.ContainsFunc(units, isHeading)
		return slices.DeleteFunc(slices.Clone(units), func(u unit) bool { return !other.script && has[u.key] && (section || u.kind != segment.Item) })
	}
}

func isHeading(u unit) bool { return u.kind == segment.Heading }

// judgeUnits decides whether units that face each other are drift.
func (c comparison) judgeUnits(a, b []unit) (Difference, bool) {
	both := slices.Concat(a, b)
	if slices.ContainsFunc(both, func(u unit) bool { return u.ignored }) {
		return Difference{}, false
	}
	textA, textB := textOf(a), textOf(b)
	if dead := cmp.Or(c.deadPath(c.names, c.b.path, textB, c.a.path, textA), c.deadPath(c.names, c.a.path, textA, c.b.path, textB)); dead != "" {
		return Difference{Why: "One twin names " + dead + ", which does not exist.", Gist: dead}, true
	}
	if c.a.script {
		sign := func(text string) string { return strings.Join(slices.DeleteFunc(splitNames(text), c.isName), "") }
		d := Difference{Why: "A supporting file differs between the twins.", Gist: textA + "\x00" + textB}
		return d, sign(textA) != sign(textB) && (c.kinship == mirrored || !c.echoesName(termsOf(both)))
	}
	if c.b.generated && (strings.HasPrefix(textA, "@") || agents.FindPlaceholder([]byte(textA), false) != "") {
		return Difference{}, false // the generator fills it in
	}
	bodyA, bodyB := slices.DeleteFunc(slices.Clone(a), isHeading), slices.DeleteFunc(slices.Clone(b), isHeading)
	d, differs := c.judge(bodyA, bodyB)
	if !differs && len(a) == len(b) {
		if d, differs := c.judgeUnseen(a, b); differs {
			return d, true
		}
	}
	switch twoSided := len(bodyA) > 0 && len(bodyB) > 0; {
	case !differs, twoSided && !areOwnSections(a, b):
		return d, differs
	case len(bodyA) == 0 && c.b.generated, c.isForOneAgent(a) && c.isForOneAgent(b):
		return d, false
	case twoSided:
		d.Why = "Each twin has a section that the other lacks."
	case slices.ContainsFunc(both, isHeading):
		d.Why = "One twin lacks a section."
	case both[0].kind == segment.Item:
		d.Why = "One twin lacks an item."
	default:
		d.Why = "One twin lacks a passage."
	}
	return d, true
}

// judgeUnseen finds what hides in the words that twins are free to differ in: another
// number in a heading, or two names in one twin that have become one in the other.
func (c comparison) judgeUnseen(a, b []unit) (Difference, bool) {
	for n := range a {
		wordsA, wordsB := wordsOf(a[n].text), wordsOf(b[n].text)
		if isHeading(a[n]) && isHeading(b[n]) {
			if x, y := c.numbersIn(a[n].text), c.numbersIn(b[n].text); x != "" && y != "" && x != y {
				return Difference{Why: "The twins differ in a number in a heading.", Gist: x + "\x00" + y}, true
			}
		} else if len(wordsA) == len(wordsB) {
			if name := cmp.Or(mergedFile(a[n].text, b[n].text), mergedFile(b[n].text, a[n].text)); name != "" {
				return Difference{Why: "One twin names " + name + " twice where the other names two files.", Gist: name}, true
			}
		}
	}
	return Difference{}, false
}

// ordinal is the number of a step or section, which is a heading's own.
var ordinal = memo.Regexp(`^[#\s*]*(\pL+ )?\d[\w.]*`)

func (c comparison) numbersIn(heading string) string {
	words := slices.DeleteFunc(wordsOf(ordinal().ReplaceAllString(heading, "")), c.names.has)
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return !strings.ContainsFunc(word, unicode.IsDigit) }), " ")
}

// mergedFile returns a path that one text has in the places of two different ones of the other.
func mergedFile(text, other string) string {
	own, theirs := pathsIn(text), pathsIn(other)
	for n, p := range own {
		if first := slices.Index(own, p); len(own) == len(theirs) && theirs[first] != theirs[n] {
			return p
		}
	}
	return ""
}

func (c comparison) isName(token string) bool {
	return strings.ContainsFunc(token, prose.IsLetter) && c.names.without(token) == ""
}

// isForOneAgent reports whether the units, if there are any, open by naming the agent that they are for.
func (c comparison) isForOneAgent(units []unit) bool {
	if len(units) == 0 {
		return true
	}
	return agents.KeptFor(c.a.path) != agents.KeptFor(c.b.path) && slices.ContainsFunc(opening(termsOf(units[:1])), func(t term) bool {
		return !t.inCode && agents.IsName(t.text)
	})
}

// opening returns the terms in which a passage says what it is about.
func opening(terms []term) []term { return terms[:min(len(terms), 8)] }

// judge compares the words. Between borrowed files, a rewording or anything
// about either's own subject is no drift.
func (c comparison) judge(a, b []unit) (Difference, bool) {
	const longestTerm = 3
	termsA, termsB := termsOf(a), termsOf(b)
	var onlyA, onlyB []term
	for _, d := range prose.Differences(texts(termsA), texts(termsB)) {
		onlyA, onlyB = append(onlyA, termsA[d.Start:d.End]...), append(onlyB, termsB[d.ReplStart:d.ReplEnd]...)
	}
	exempt := func(t term) bool {
		return c.names.has(t.text) || !t.inCode && treepath.OneOf(t.text, "a", "an", "the", "please")
	}
	aboutSubject := c.echoesName(opening(onlyA)) || c.echoesName(opening(onlyB))
	onlyA, onlyB = slices.DeleteFunc(onlyA, exempt), slices.DeleteFunc(onlyB, exempt)
	gistA, gistB := strings.Join(texts(onlyA), " "), strings.Join(texts(onlyB), " ")
	d := Difference{Why: "The twins are worded differently.", Gist: gistA + "\x00" + gistB}
	material := slices.ContainsFunc(onlyA, isMaterial) || slices.ContainsFunc(onlyB, isMaterial)
	if material {
		d.Why = "The twins differ in a command, a literal or a prohibition."
	}
	reworded := !material && len(onlyA) > 0 && len(onlyB) > 0 && max(len(onlyA), len(onlyB)) > longestTerm
	if c.kinship == borrowed && (aboutSubject || reworded) {
		return d, false
	}
	// "set up" and "setup" are one word, but "1 5" and "15" are not. Equal gists are words that changed places.
	respelled := !material && gistA != gistB && strings.ReplaceAll(gistA, " ", "") == strings.ReplaceAll(gistB, " ", "")
	return d, gistA+gistB != "" && !respelled
}

// echoesName reports whether a term is a form of a word in just one of the paths, as "planning" is of "plan".
func (c comparison) echoesName(terms []term) bool {
	const shortestStem = 4
	return slices.ContainsFunc(terms, func(t term) bool {
		for end := len(t.text); end >= shortestStem; end-- {
			if c.names[t.text[:end]] {
				return true
			}
		}
		return c.names[t.text]
	})
}

// isMaterial takes the "t" of "don't" for a negation too.
func isMaterial(t term) bool {
	stresses := treepath.OneOf(t.text, "t", "must", "only", "true", "false")
	return t.inCode || stresses || prose.IsNegation(t.text) || strings.ContainsFunc(t.text, unicode.IsDigit)
}
