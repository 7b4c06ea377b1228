package twins

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/treepath"
	"dedupe/segment/prose"
)

// agentWords are the words for agents and their files, those that go with
// their names, and what each calls the same built-in tool or argument.
var agentWords = sync.OnceValue(func() []string {
	vocabulary := []string{"code cli anthropic openai google arguments args", "askuserquestion request_user_input ask_user",
		"todowrite update_plan write_todos", "webfetch web_fetch websearch web_search google_web_search"}
	for _, agent := range agents.All {
		vocabulary = slices.Concat(vocabulary, agent.Names, agent.Folders, agent.Files())
	}
	tooCommon := func(word string) bool { return treepath.OneOf(word, "local", "override", "continue") }
	return slices.DeleteFunc(wordsOf(strings.Join(vocabulary, " ")), tooCommon)
})

// ownNames are the words in which two twins may differ because of where each stands.
type ownNames map[string]bool

// namesOf returns the words that only one of the paths has and, if they are
// kept for different agents, the words for any agent and its files.
func namesOf(a, b string) ownNames {
	names := ownNames{}
	inA, inB := wordsOf(a), wordsOf(b)
	for _, word := range slices.Concat(inA, inB) {
		names[word] = slices.Contains(inA, word) != slices.Contains(inB, word)
	}
	if agents.KeptFor(a) != agents.KeptFor(b) {
		for _, word := range agentWords() {
			names[word] = true
		}
	}
	return names
}

// has also knows a name inside a variable, such as CLAUDE_PLUGIN_ROOT.
func (names ownNames) has(word string) bool {
	first, _, _ := strings.Cut(word, "_")
	return names[word] || names[first] && agents.IsName(first)
}

// without returns text with the names left out, so that two spellings of one thing are equal.
func (names ownNames) without(text string) string {
	return strings.Join(slices.DeleteFunc(wordsOf(text), names.has), " ")
}

// A Substitution is a name in one twin and the name that the other has for it.
type Substitution struct{ From, To string }

// Substitutions returns the names that b consistently has in place of a's, the
// longest first: each is a word of its own path or agent, and b never has From.
func Substitutions(pathA, pathB string, a, b []byte) []Substitution {
	names, seen := namesOf(pathA, pathB), map[string]string{}
	if agents.IsTOML(pathA) != agents.IsTOML(pathB) {
		a, b = promptOf(pathA, a), promptOf(pathB, b)
	}
	textA, textB := string(a), string(b)
	wordsA, wordsB := splitNames(textA), splitNames(textB)
	for _, d := range prose.Differences(wordsA, wordsB) {
		from, to := strings.Join(wordsA[d.Start:d.End], ""), strings.Join(wordsB[d.ReplStart:d.ReplEnd], "")
		from, to = strings.TrimSpace(from), strings.TrimSpace(to)
		if len(wordsOf(from)) == 0 || len(wordsOf(to)) == 0 || names.without(from)+names.without(to) != "" || strings.Contains(textB, from) {
			continue
		}
		if earlier, ok := seen[from]; ok && earlier != to {
			to = ""
		}
		seen[from] = to
	}
	var all []Substitution
	for _, from := range slices.SortedFunc(maps.Keys(seen), corpus.LongestFirst) {
		if seen[from] != "" {
			all = append(all, Substitution{from, seen[from]})
		}
	}
	return all
}

// Terms returns what puts a's words in the terms of b, or nil if they have the same. A name that
// is one word goes the same way in capitals, as in the name of a variable.
func Terms(pathA, pathB string, a, b []byte) *strings.Replacer {
	var pairs, capitals []string
	for _, s := range Substitutions(pathA, pathB, a, b) {
		pairs = append(pairs, s.From, s.To)
		if upper := strings.ToUpper(s.From); !strings.ContainsAny(s.From, "./ ") && !bytes.Contains(b, []byte(upper)) {
			capitals = append(capitals, strings.ReplaceAll(upper, "-", "_"), strings.ReplaceAll(strings.ToUpper(s.To), "-", "_"))
		}
	}
	if pairs == nil {
		return nil
	}
	return strings.NewReplacer(append(pairs, capitals...)...)
}

// IsSubstitution reports whether two stretches of twins differ only in the names that go with their paths.
func IsSubstitution(pathA, pathB, a, b string) bool {
	names := namesOf(pathA, pathB)
	return names.without(a) == names.without(b) && !slices.Equal(wordsOf(a), wordsOf(b))
}

// splitNames cuts text into names as a search and replace would take them,
// such as ".claude/" and "CLAUDE.md", and the single signs between them.
func splitNames(text string) []string {
	var tokens []string
	for text != "" {
		size := len(text) - len(strings.TrimLeftFunc(text, func(r rune) bool { return prose.IsLetter(r) || strings.ContainsRune("._-", r) }))
		if size = len(strings.TrimRight(text[:size], ".")); size > 0 && strings.HasPrefix(text[size:], "/") {
			size++
		}
		tokens, text = append(tokens, text[:max(size, 1)]), text[max(size, 1):]
	}
	return tokens
}

// deadPath returns a path that one text names and that does not exist, where
// the other names its own counterpart, which does.
func (c *Corpus) deadPath(names ownNames, from, text, otherFrom, otherText string) string {
	exists := func(file, p string) bool {
		return slices.ContainsFunc([]string{path.Clean(p), path.Join(path.Dir(file), p)}, func(p string) bool { return c.Exists(p) && !c.Ignored(p) })
	}
	theirs := map[string]string{}
	for _, p := range pathsIn(otherText) {
		theirs[names.without(p)+path.Ext(p)] = p
	}
	for _, p := range pathsIn(text) {
		if other := theirs[names.without(p)+path.Ext(p)]; other != "" && !strings.Contains(otherText, p) && !exists(from, p) && exists(otherFrom, other) {
			return p
		}
	}
	return ""
}

func pathsIn(text string) []string {
	var paths []string
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !prose.IsLetter(r) && !strings.ContainsRune("._-/~$*{}", r) }) {
		if word = strings.TrimRight(strings.Trim(word, "*"), "."); strings.Contains(strings.Trim(word, "/"), "/") || agents.IsMarkdown(word) {
			paths = append(paths, word)
		}
	}
	return paths
}
