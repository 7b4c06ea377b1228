package plan

import (
	"errors"
	"strings"
	"testing"

	"dedupe/classify"
)

func TestAPointerResolvesWhereItsReaderStands(t *testing.T) {
	const read, follow, need = "Before you go on, read ", " and follow it.\n", "When you need this, read "
	plugin := tree{"kit/.claude-plugin/plugin.json": "{}"}
	for name, c := range map[string]struct {
		first, second string
		more          tree
		want          string // in the first
	}{
		"a command":          {".claude/commands/x.md", skillA, nil, read + "`.claude/shared/cutting-a-release.md`" + follow},
		"a skill":            {skillA, ".claude/commands/x.md", nil, toShared},
		"a nested project":   {"app/.claude/agents/x.md", "app/.claude/agents/y.md", nil, read + "`.claude/shared/cutting-a-release.md`" + follow},
		"a rule on demand":   {".cursor/rules/x.mdc", ".cursor/rules/y.mdc", nil, read + "`.cursor/shared/cutting-a-release.md`" + follow},
		"a plugin":           {"kit/agents/x.md", "kit/commands/y.md", plugin, read + "`${CLAUDE_PLUGIN_ROOT}/shared/cutting-a-release.md`" + follow},
		"a section of a doc": {".claude/agents/x.md", "docs/y.md", nil, read + "\"Cutting a release\" in `docs/y.md`" + follow},
		"sibling guides":     {"docs/vue.md", "docs/react.md", nil, need + "[Cutting a release](shared/cutting-a-release.md).\n"},
		"a guide that is cited": {"docs/vue.md", "docs/basics.md", tree{"docs/vue.md": "Start with `basics.md`.\n\n" + page(0, release)},
			need + "[Cutting a release](basics.md#cutting-a-release).\n"},
		"a heading with an id": {skillA, "docs/y.md", tree{"docs/y.md": strings.Replace(page(1, release), "a release\n", "a release {: #cut }\n", 1)},
			read + "[Cutting a release](../../../docs/y.md#cut)" + follow},
		"an include line": {".claude/agents/x.md", "docs/y.md", tree{".dedupe.toml": `pointer = "@~/kit/{path}"`}, "@~/kit/shared/cutting-a-release.md\n"},
	} {
		t.Run(name, func(t *testing.T) {
			x := load(t, pages(release, c.first, c.second).with(c.more))
			if got := x.apply(approve(x.add(extract, release)))[c.first]; !strings.HasSuffix(got, page(0, c.want)) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestNamingTheSharedFile(t *testing.T) {
	x := load(t, skills(release+"\n## Migrations\n\n"+bullets, release, "Own.\n\n## Migrations\n\n"+bullets).with(tree{".claude/shared/old.md": "Old.\n"}))
	first, second := x.add(extract, release), x.add(extract, bullets)
	if after := x.apply(map[string]Choice{first: {Name: "ship"}}); after[".claude/shared/ship.md"] != sharedTitle+release || !strings.Contains(after[skillB], "/ship.md)") {
		t.Errorf("got %q", after)
	}
	for _, name := range []string{"old", "migrations.md", "../x", "a/b", "a`b", ".hidden", "AGENTS", "CHANGELOG"} {
		if _, err := x.plan(nil).Changes(map[string]Choice{first: {Name: name}}); !errors.Is(err, ErrBadChoice) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if _, err := x.plan(nil).Changes(map[string]Choice{first: {Name: "same"}, second: {Name: "Same.md"}}); !errors.Is(err, ErrBlocked) {
		t.Errorf("one name twice gave %v", err)
	}
}

func TestOneEditIsOfferedOnce(t *testing.T) {
	x := load(t, skills(release, release))
	first := x.add(extract, release)
	x.findings = append(x.findings, x.findings[0])
	x.findings[1].ID = "second"
	if offer := x.plan(nil).Offer("second"); offer.Action != nil || offer.CoveredBy != first {
		t.Errorf("got %+v, want it covered by %s", offer, first)
	}
}

func TestUnjudgedCopiesAllGetAPointerOrNoneDoes(t *testing.T) {
	near, reworded := release+"\nTell the team.\n", strings.ReplaceAll(release, " the ", " that ")
	for third, offered := range map[string]bool{release + "\nClose the ticket.\n": true, reworded: false} {
		x := load(t, skills(release+"\nGo home.\n", near, third))
		id := x.add(classify.Finding{Verdict: classify.KeepContextual, Source: classify.SourceUnjudged}, release+"\nGo home.\n", near, third)
		if action := x.plan(nil).Offer(id).Action; (action != nil) != offered {
			t.Errorf("beside %q, got %+v", third, action)
		}
	}
}
