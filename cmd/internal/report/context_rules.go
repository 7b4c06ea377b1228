package report

import (
	"bufio"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"dedupe/classify"
	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/rules"
)

// A sharedFile is two files that have so many rules in common that listing them would hide the rest.
type sharedFile struct {
	paths  [2]string
	groups []*rules.Group
}

// foldFiles takes out the word-for-word repeats of files that are largely copies of each other.
func foldFiles(groups []*rules.Group) (folded []*sharedFile, rest []*rules.Group) {
	const many = 12
	byPaths := map[[2]string]*sharedFile{}
	of := map[*rules.Group]*sharedFile{}
	for _, g := range groups {
		paths := [2]string{g.Rules[0].Doc.Path, g.Rules[1].Doc.Path}
		if g.Why != rules.WordForWord || len(g.Rules) > 2 || paths[0] == paths[1] {
			continue
		}
		if byPaths[paths] == nil {
			byPaths[paths] = &sharedFile{paths: paths}
		}
		of[g] = byPaths[paths]
		if of[g].groups = append(of[g].groups, g); len(of[g].groups) == many {
			folded = append(folded, of[g])
		}
	}
	return folded, slices.DeleteFunc(slices.Clone(groups), func(g *rules.Group) bool { return slices.Contains(folded, of[g]) })
}

func (t terminal) ruleGroups(x Context, o Options) {
	const screenRepeats = 8
	folded, groups := foldFiles(x.Groups)
	first := slices.IndexFunc(groups, func(g *rules.Group) bool { return g.Kind == rules.Repeat })
	if first < 0 {
		first = len(groups)
	}
	conflicts, repeats := groups[:first], groups[first:]
	if len(x.Groups) == 0 && len(x.Views) > 0 {
		t.line()
		t.paragraph("", bold, "No rule was found to repeat or conflict.")
	}
	if len(conflicts) > 0 {
		t.heading(count(len(conflicts), "conflict"), alarm)
		t.ruleList(conflicts)
	}
	if len(x.Groups) == len(conflicts) {
		return
	}
	t.heading(count(len(x.Groups)-len(conflicts), "repeat"), yellow)
	for i, f := range folded {
		sum := rules.Group{Why: count(len(f.groups), "rule") + " " + rules.WordForWord, Agents: f.groups[0].Agents, Apart: f.groups[0].Apart}
		for _, g := range f.groups {
			sum.Wasted += g.Wasted
		}
		t.ruleTitle(&sum)
		t.placeList("  ", each(f.paths[:], PrintablePath), 2)
		if len(repeats) > 0 || i+1 < len(folded) {
			t.line()
		}
	}
	if x.All || o.Gate != "" || len(repeats) <= screenRepeats {
		t.ruleList(repeats)
		return
	}
	t.ruleList(repeats[:screenRepeats])
	t.line(fragment{"and " + count(len(repeats)-screenRepeats, "more repeat") + "; add --all to list them", faint})
}

func (t terminal) ruleList(groups []*rules.Group) {
	const screenCopies, linesEach = 4, 3
	for i, g := range groups {
		if i > 0 {
			t.line()
		}
		t.ruleTitle(g)
		for rest, shown := g.Rules, 0; len(rest) > 0; shown++ {
			text := rest[0].Text
			var names []string
			rest = slices.DeleteFunc(slices.Clone(rest), func(r *rules.Rule) bool {
				here := r.Text == text || shown == screenCopies
				if here {
					names = append(names, place(r.Doc.Path, r.StartLine))
				}
				return here
			})
			if t.placeList("  ", names, 2); shown < screenCopies {
				t.wrappedQuote(text, linesEach)
			}
		}
	}
}

// wrappedQuote breaks text at spaces where it has any, and cuts it after some lines.
func (t terminal) wrappedQuote(text string, lines int) {
	for text = oneLine(text); text != ""; lines-- {
		line := keepStart(text, t.quoteWidth())
		if line == text || lines == 1 {
			t.quote(fragment{line, plain})
			return
		}
		line = strings.TrimSuffix(line, ellipsis)
		if space := strings.LastIndexByte(line, ' '); space > len(line)*2/3 {
			line = line[:space]
		}
		t.quote(fragment{line, plain})
		text = strings.TrimSpace(text[len(line):])
	}
}

func (t terminal) ruleTitle(g *rules.Group) {
	who := english.WordSeries(each(g.Agents, func(a *agents.Agent) string { return a.Title }), "and")
	switch {
	case g.Apart:
		who = "no agent is sure to get both"
	case g.Wasted > 0:
		who = count(g.Wasted, "token") + " wasted for " + who
	default:
		who = "for " + who
	}
	if g.Model {
		who += "; found by the model"
	}
	t.line(fragment{oneLine(g.Why), bold}, fragment{"  " + who, faint})
}

type jsonView struct {
	Agent       string           `json:"agent"`
	Path        string           `json:"path"`
	Tokens      int              `json:"tokens"`
	Files       []jsonFile       `json:"files"`
	Conditional []jsonFile       `json:"conditional"`
	NotLoaded   []jsonFile       `json:"not_loaded"`
	Skills      []agents.Listing `json:"skills"`
}

type jsonFile struct {
	Path   string `json:"path"`
	Why    string `json:"why"`
	Tokens int    `json:"tokens"`
}

type jsonRule struct {
	Kind         rules.Kind      `json:"kind"`
	Why          string          `json:"why"`
	Sites        []classify.Site `json:"sites"`
	Agents       []string        `json:"agents"`
	TokensWasted int             `json:"tokens_wasted"`
	Source       string          `json:"source"`
}

func viewToJSON(v *agents.View) jsonView {
	files := func(states ...agents.State) []jsonFile {
		list := []jsonFile{}
		for _, f := range v.Files {
			if slices.Contains(states, f.State) {
				list = append(list, jsonFile{f.Path, f.Reason(), f.Tokens})
			}
		}
		return list
	}
	return jsonView{
		v.Agent.ID(), v.Folder, v.Tokens(agents.Loaded),
		files(agents.Loaded), files(agents.Conditional), files(agents.NotLoaded, agents.Unreadable), orEmpty(v.Skills),
	}
}

func groupToJSON(g *rules.Group) jsonRule {
	rule := jsonRule{g.Kind, g.Why, nil, orEmpty(each(g.Agents, (*agents.Agent).ID)), g.Wasted, classify.SourceRules}
	if g.Model {
		rule.Source = classify.SourceModel
	}
	variants := map[string]int{}
	for _, r := range g.Rules {
		if _, seen := variants[r.Text]; !seen {
			variants[r.Text] = len(variants)
		}
		site := r.Site()
		site.Variant, site.HeadingChain = variants[r.Text], orEmpty(site.HeadingChain)
		rule.Sites = append(rule.Sites, site)
	}
	return rule
}

func writeContextJSON(out *bufio.Writer, x Context) error {
	s := newJSONStream(out)
	fmt.Fprintf(out, "{\n  \"schema\": %d,\n  \"unsure\": %d", jsonSchema, x.Doubtful)
	streamSlice(s, "agents", each(x.Views, viewToJSON))
	streamSlice(s, "rules", each(x.Groups, groupToJSON))
	streamSlice(s, "notes", x.notes())
	fmt.Fprint(out, "\n}\n")
	return s.err
}
