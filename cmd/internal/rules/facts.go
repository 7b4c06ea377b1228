package rules

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const versioned = `go|node(?:\.js)?|python|java|jdk|ruby|rust|php|kotlin|swift|dart|flutter|typescript|net|react|vue|angular|svelte|next\.js|nuxt|` +
	`tailwind(?: css)?|vite|expo|electron|django|rails|laravel|spring boot|postgres(?:ql)?|mysql|pnpm`

// factPatterns match, in lower case, what a project has only one of. The groups are
// the thing, a sign that its value is a minimum, the value, and another such sign.
var factPatterns = sync.OnceValue(func() (patterns []*regexp.Regexp) {
	for _, pattern := range []string{
		`\b(` + versioned + ")[ (*`:|]{1,6}" + `(>= ?|≥ ?)?v?(\d+(?:\.\d+)*)(\+| or (?:later|newer|higher))?(?:$|[^\w%])`,
		`\b(line[ -](?:length|width))\b[^\d.;]{0,20}()(\d{2,3})()\b`,
		`\b(coverage)\b[^\d.;]{0,20}()(\d{2,3}%)()`,
	} {
		patterns = append(patterns, regexp.MustCompile(pattern))
	}
	return patterns
})

// A fact is what one rule says of a version or a project-wide limit.
type fact struct {
	rule        *Rule
	name, value string
	minimum     bool
}

// facts passes over history ("since Go 1.21"), prohibitions, and rules that give one thing several values.
func (r *Rule) facts() (facts []fact) {
	if len(r.numbers) == 0 || r.negated || r.command || r.several {
		return nil
	}
	text := strings.ToLower(r.Text)
	for _, pattern := range factPatterns() {
		for _, m := range pattern.FindAllStringSubmatch(text, -1) {
			before := strings.Fields(text[:strings.Index(text, m[0])])
			if len(before) == 0 || !slices.Contains([]string{"since", "from", "in", "until", "before", "after"}, before[len(before)-1]) {
				facts = append(facts, fact{r, m[1], m[3], m[2]+m[4] != ""})
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(facts), func(f fact) bool {
		return slices.ContainsFunc(facts, func(other fact) bool { return other.name == f.name && other.value != f.value })
	})
}

// factConflicts pairs the rules that give one thing two values, however unlike they are otherwise.
func factConflicts(rules []*Rule) (pairs []*pair) {
	first := map[string]fact{}
	for _, r := range rules {
		for _, f := range r.facts() {
			earlier := cmp.Or(first[f.name], f)
			first[f.name] = earlier
			p := &pair{a: earlier.rule, b: r, kind: Conflict, why: f.name + " " + earlier.value + " against " + f.value}
			agree := strings.HasPrefix(f.value+".", earlier.value+".") || strings.HasPrefix(earlier.value+".", f.value+".")
			if !agree && f.minimum == earlier.minimum && !p.a.isBeside(p.b) && p.mayConflict() {
				pairs = append(pairs, p)
			}
		}
	}
	return pairs
}
