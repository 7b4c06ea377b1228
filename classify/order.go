package classify

import (
	"cmp"
	"slices"
	"strings"

	"dedupe/segment"
	"dedupe/segment/prose"
)

// inAskingOrder puts first the questions whose answers are worth most: about text that agents
// load, by the words at stake. Each text has one question before any has a second.
func (a *Analysis) inAskingOrder(questions []*question) []*question {
	type stake struct {
		*question
		unread, round int
		worth         float32
	}
	stakes := make([]stake, len(questions))
	for i, q := range questions {
		stakes[i] = stake{question: q, worth: a.worthOf(q)}
		if sitesA, sitesB := q.sides(); a.files.weight(sitesA, sitesB) < importanceWeights[onDemand] {
			stakes[i].unread = 1
		}
	}
	byWorth := func(x, y stake) int {
		return cmp.Or(x.unread-y.unread, x.round-y.round, min(len(y.oddCommand), 1)-min(len(x.oddCommand), 1), cmp.Compare(y.worth, x.worth))
	}
	slices.SortStableFunc(stakes, byWorth)
	asked := map[partRange]int{}
	for i := range stakes {
		s := &stakes[i]
		sitesA, sitesB := s.sides()
		texts := []partRange{sitesA[0]}
		if !s.identical() {
			texts = append(texts, sitesB[0])
		}
		// A passage, its section and a run of sections can each be paired, so a text is known by the block where it starts.
		for _, text := range texts {
			first, _ := a.files.blockRange(text)
			block := a.files.blocks(text.file, first, first)
			s.round = max(s.round, asked[block])
			asked[block]++
		}
	}
	slices.SortStableFunc(stakes, byWorth)
	for i, s := range stakes {
		questions[i] = s.question
	}
	return questions
}

// worthOf is about the words that an answer could free, in files weighed by how surely agents read them.
func (a *Analysis) worthOf(q *question) float32 {
	const mostWords, mostCopies = 300, 8 // more are no likelier to be merged
	sitesA, sitesB := q.sides()
	words := a.files.words(sitesA[0])
	if q.sibling != nil { // each of its sites is another text
		words *= len(sitesA)
	}
	worth := a.files.weight(sitesA, sitesB) * float32(min(words, mostWords))
	switch {
	case q.sibling != nil && q.sibling.kind == SingleRules:
		return worth
	case q.identical():
		return worth / 4 // it has its edit already, which a model can only veto
	case q.comparison.Template, a.files.mostlyCode(sitesA[0]), sitesA[0].file == sitesB[0].file:
		worth /= 4
	}
	alike, _ := a.bag.Overlap(a.files.terms(sitesA[0]), a.files.terms(sitesB[0]), 1)
	if q.drifts() {
		worth *= 2
	}
	return worth * alike * alike * a.commonOrigin(sitesA, sitesB) * float32(min(len(sitesA)+len(sitesB)-1, mostCopies))
}

// findOddCommand returns the commands in which a copy or two differ from many identical ones under
// the same heading or file name, however much else they reword: often a fix that reached only those, or all but those.
func (a *Analysis) findOddCommand(q *question, others int) string {
	const many, few = 3, 2
	if len(q.a) < many || len(q.other.sites) > few || 2*others > len(q.a)+1 {
		return ""
	}
	if relation := a.files.relation(q.a[0], q.other.sites[0]); !relation.sameHeading && !relation.sameName {
		return ""
	}
	usual, odd := string(a.files.source(q.a[0])), string(a.files.source(q.other.sites[0]))
	oddCommands := commandsOnlyIn(odd, usual)
	for _, command := range commandsOnlyIn(usual, odd) {
		for _, other := range oddCommands {
			x, y := prose.Terms(command), prose.Terms(other)
			shared := len(slices.DeleteFunc(slices.Clone(x), func(t prose.Term) bool { return !slices.Contains(y, t) }))
			if shared > 1 && 2*shared > min(len(x), len(y)) {
				return "Most copies say `" + shortened(command, 80) + "`, and " + a.files[q.other.sites[0].file].doc.Path + " says `" + shortened(other, 80) + "`."
			}
		}
	}
	return ""
}

// commandsOnlyIn returns the code spans of several words, and the lines of shell code, that another text lacks.
func commandsOnlyIn(text, other string) (commands []string) {
	inShell := false
	for line := range segment.Lines(text) {
		trimmed := strings.TrimSpace(line.In(text))
		found := []string{trimmed}
		switch language, isFence := strings.CutPrefix(trimmed, "```"); {
		case isFence:
			inShell = slices.Contains([]string{"sh", "bash", "shell", "zsh", "console"}, language)
			continue
		case !line.InCode():
			found = nil
			for n, span := range strings.Split(trimmed, "`") {
				if n%2 == 1 {
					found = append(found, span)
				}
			}
		case !inShell || strings.HasPrefix(trimmed, "#"):
			continue
		}
		commands = append(commands, slices.DeleteFunc(found, func(c string) bool { return !strings.Contains(c, " ") || strings.Contains(other, c) })...)
	}
	return commands
}
