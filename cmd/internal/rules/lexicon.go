package rules

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"dedupe/cmd/internal/agents"
	"dedupe/segment/prose"
)

// A term is the stem of a word, as [prose.Terms] gives it.
type term = uint32

// rivals are sets of which a project picks one.
var rivals = []string{
	"npm pnpm yarn bun", "pip poetry uv pipenv conda", "jest vitest mocha", "playwright cypress selenium", "pytest unittest",
	"eslint biome oxlint", "ruff flake8 pylint", "mypy pyright", "maven gradle", "webpack vite rollup parcel", "axios fetch",
	"postgres mysql sqlite mongodb", "prisma drizzle typeorm", "redux zustand jotai mobx", "xunit nunit mstest", "docker podman",
	"tabs spaces", "single double", "camel snake kebab pascal", "rebase squash", "main master develop", "absolute relative",
	"english chinese japanese korean german french spanish portuguese russian",
}

const (
	// stresses do not change what a rule is about.
	stresses = `use must should shall always ever all every each any keep ensure need required via into when so`
	// closers make a list of values complete.
	closers          = `(?i)\b(?:one of|only|allowed|valid|exactly)\b|只|仅|のみ`
	unspacedStresses = `必须|必須|务必|应该|始终|总是|一律|请|してください|すること|必ず|常に|する|항상|반드시`
	// scopes are the words that, in a heading, confine the rules under it.
	scopes = `frontend backend client server mobile desktop ios android windows macos linux staging production
		python go golang rust typescript javascript java kotlin swift ruby php sql css shell bash cpp unit integration e2e legacy`
)

type lexicon struct {
	stresses, scopes, agents map[term]bool
	family                   map[term]term // each rival's first of its set
	spelling                 map[term]string

	number, quantity, omission, closer, unspacedStress, caseStyle, proviso, folders, subordinate *regexp.Regexp
}

var words = sync.OnceValue(func() *lexicon {
	set := func(list string) map[term]bool {
		terms := map[term]bool{}
		for _, t := range prose.Terms(list) {
			terms[t] = true
		}
		return terms
	}
	names := "code cli ai assistant agent openai anthropic github google md"
	for _, a := range agents.Modelled() {
		names += " " + a.ID()
	}
	l := &lexicon{
		stresses: set(stresses), scopes: set(scopes), agents: set(names),
		family: map[term]term{}, spelling: map[term]string{},
		number:         regexp.MustCompile(`\b\d+(?:[.,]\d+)*`),
		quantity:       regexp.MustCompile(`(?:(?:^|\s)[<>]=? ?|[≤≥] ?)?\b\d+(?:[.,]\d+)*`),
		omission:       regexp.MustCompile(`(?i)^\PL*(?:forget|omit|skip|fail|neglect|miss)\w* `),
		subordinate:    regexp.MustCompile(`(?i)\b(?:that|which|if|when|unless|so|because)\b[^,;.]*`),
		proviso:        regexp.MustCompile(`(?i)\b(?:without|unless|except|until|only)\b`),
		folders:        regexp.MustCompile(`(?:[\w.@*-]+/)+([\w.*-]+/[\w*-]+\.\w+|[\w.*-]+/(?:[^\w]|$))`),
		closer:         regexp.MustCompile(closers),
		unspacedStress: regexp.MustCompile(unspacedStresses),
		caseStyle:      regexp.MustCompile(`(?i)\b(camel|pascal)(case)\b`),
	}
	for _, family := range rivals {
		terms := prose.Terms(family)
		for i, name := range strings.Fields(family) {
			l.family[terms[i]], l.spelling[terms[i]] = terms[0], name
		}
	}
	return l
})

// lacking returns the members of a that b does not have.
func lacking[T comparable](a, b []T) []T {
	return slices.DeleteFunc(slices.Clone(a), func(t T) bool { return slices.Contains(b, t) })
}
