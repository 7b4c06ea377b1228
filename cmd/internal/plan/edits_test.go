package plan

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"dedupe/classify"
	"dedupe/cmd/internal/mdedit"
	"dedupe/cmd/internal/treepath"
)

const (
	sharedHome  = ".claude/shared/cutting-a-release.md"
	sharedTitle = "# Cutting a release\n\n"
	toShared    = "Before you go on, read [Cutting a release](../../shared/cutting-a-release.md) and follow it.\n"
)

func TestRemovals(t *testing.T) {
	linked := release + "See the [runbook](../../../docs/run%20book.md#steps) and ![map](<../../../map.png>), not `[x](y)`.\n"
	run := "## Cutting a release\n\n" + release + "\n## Migrations\n\n" + bullets
	toRun := "Before you go on, read [Cutting a release](../../shared/cutting-a-release.md); it holds 2 sections.\n"
	for _, c := range []struct {
		name        string
		files       tree
		text        string
		kind        Kind
		copies      int
		savesTokens bool
		changed     tree
	}{
		{
			name: "extract keeps each file's line ends, mark and final newline", kind: Extract, copies: 2,
			files: tree{skillA: page(0, release), skillB: "\ufeff" + crlf(page(1, release)), skillC: strings.TrimSuffix(page(2, release), "\n")},
			changed: tree{
				sharedHome: sharedTitle + release, skillA: page(0, toShared),
				skillB: "\ufeff" + crlf(page(1, toShared)), skillC: strings.TrimSuffix(page(2, toShared), "\n"),
			},
		},
		{
			name: "extract from files whose lines end in CR", kind: Extract, copies: 1,
			files:   tree{skillA: mdedit.WithLineEnds(page(0, release), "\r"), skillB: page(1, release)},
			changed: tree{skillA: mdedit.WithLineEnds(page(0, toShared), "\r"), skillB: page(1, toShared), sharedHome: sharedTitle + release},
		},
		{
			name: "extract rebases links", kind: Extract, copies: 1, text: linked, files: skills(linked, linked),
			changed: skills(toShared, toShared).with(tree{sharedHome: sharedTitle + strings.ReplaceAll(linked, "../../../", "../../")}),
		},
		{
			name: "extract keeps the heading that later text stands under", kind: Extract, copies: 1, text: run,
			files:   tree{skillA: "# A\n\n" + run + "\n### Locks\n\nOne.\n", skillB: "# B\n\n" + run},
			changed: tree{sharedHome: run, skillA: "# A\n\n## Cutting a release\n\n" + toRun + "\n## Migrations\n\n### Locks\n\nOne.\n", skillB: "# B\n\n## Cutting a release\n\n" + toRun},
		},
		{
			name: "extract leaves a last line that introduces what follows", kind: Extract, copies: 1, text: bullets + "\nThen run:\n",
			files:   skills(bullets+"\nThen run:\n\n    a\n", bullets+"\nThen run:\n\n    b\n"),
			changed: skills(toShared+"\nThen run:\n\n    a\n", toShared+"\nThen run:\n\n    b\n").with(tree{sharedHome: sharedTitle + bullets}),
		},
		{
			name: "a pointer does not become a heading", kind: Extract, copies: 1, text: bullets, files: skills(bullets+"---\n", bullets),
			changed: skills(toShared+"\n---\n", toShared).with(tree{sharedHome: sharedTitle + bullets}),
		},
		{
			name: "a pointer works through a linked folder", kind: Extract, copies: 1,
			files: skills(release, release).with(tree{".agents/skills": "-> ../.claude/skills"}),
			changed: func() tree {
				pointer := strings.Replace(toShared, "../../", "../../../.claude/", 1)
				return skills(pointer, pointer).with(tree{sharedHome: sharedTitle + release})
			}(),
		},
		{
			name: "point at a reference file", kind: Point, copies: 1,
			files:   pages(release, "skills/a/SKILL.md", "skills/a/references/ship it.md"),
			changed: tree{"skills/a/SKILL.md": page(0, "Before you go on, read [Cutting a release](references/ship%20it.md#cutting-a-release).\n")},
		},
		{
			name: "point within an always-loaded file", kind: Point, copies: 1, savesTokens: true,
			files:   tree{"AGENTS.md": page(0, release+"\n## Hotfixes\n\n"+release)},
			changed: tree{"AGENTS.md": page(0, release+"\n## Hotfixes\n\nFollow [Cutting a release](#cutting-a-release) here too.\n")},
		},
		{
			name: "drop takes the emptied heading", kind: Drop, copies: 2, savesTokens: true,
			files:   tree{"AGENTS.md": page(0, release), "a/AGENTS.md": page(1, release), "a/b/AGENTS.md": page(2, release+"\n## Next\n\nOne.\n")},
			changed: tree{"a/AGENTS.md": "# Page 1\n\n" + own[1] + "\n", "a/b/AGENTS.md": "# Page 2\n\n" + own[2] + "\n\n## Next\n\nOne.\n"},
		},
		{
			name: "drop keeps a heading with subsections", kind: Drop, copies: 1, savesTokens: true,
			files: tree{
				"CLAUDE.md": page(0, release), "a/CLAUDE.md": page(1, release+"\n### More\n\nOne.\n"),
			},
			changed: tree{"a/CLAUDE.md": page(1, "### More\n\nOne.\n")},
		},
		{
			name: "drop leaves a link under a heading that is linked to", kind: Drop, copies: 1, savesTokens: true,
			files:   pages(release, "AGENTS.md", "a/AGENTS.md").with(tree{"README.md": "[b](a/AGENTS.md#cutting-a-release)\n"}),
			changed: tree{"a/AGENTS.md": page(1, "See [AGENTS.md](../AGENTS.md#cutting-a-release).\n")},
		},
		{
			name: "a broken fence in another section blocks nothing", kind: Extract, copies: 1,
			files:   skills(release+"\n## End\n\n```sh\nmake\n", release),
			changed: skills(toShared+"\n## End\n\n```sh\nmake\n", toShared).with(tree{sharedHome: sharedTitle + release}),
		},
		{
			name: "when NOT to use is no stressed rule", kind: Extract, copies: 1, text: release + "See when NOT to use it.\n",
			files:   skills(release+"See when NOT to use it.\n", release+"See when NOT to use it.\n"),
			changed: skills(toShared, toShared).with(tree{sharedHome: sharedTitle + release + "See when NOT to use it.\n"}),
		},
		{
			name: "drop takes bullets out of a list", kind: Drop, copies: 1, savesTokens: true, text: bullets,
			files: tree{
				"AGENTS.md": page(0, bullets), "CLAUDE.md": "-> AGENTS.md",
				"a/AGENTS.md": page(1, "- First.\n"+bullets+"- Last.\n"), "a/CLAUDE.md": "-> AGENTS.md",
			},
			changed: tree{"a/AGENTS.md": page(1, "- First.\n- Last.\n")},
		},
		{
			name: "hoist", kind: Hoist, copies: 1, text: release + "See [it](../docs/x.md).\n",
			files: pages(release+"See [it](../docs/x.md).\n", "a/AGENTS.md", "b/AGENTS.md").with(tree{"AGENTS.md": "# Root\r\n\r\nOne."}),
			changed: tree{
				"AGENTS.md":   crlf("# Root\n\nOne.\n\n## Cutting a release\n\n" + release + "See [it](docs/x.md)."),
				"a/AGENTS.md": "# Page 0\n\n" + own[0] + "\n", "b/AGENTS.md": "# Page 1\n\n" + own[1] + "\n",
			},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.text == "" {
				c.text = release
			}
			x := load(t, c.files)
			id := x.add(extract, c.text)
			offer := x.plan(nil).Offer(id)
			if a := offer.Action; a == nil || a.Kind != c.kind || a.CopiesRemoved != c.copies || a.TokensSaved > 0 != c.savesTokens || offer.SiteBlocked != nil {
				t.Fatalf("got %+v, action %+v", offer, a)
			}
			x.expect(x.apply(approve(id)), c.changed)
		})
	}
}

func TestHomes(t *testing.T) {
	plugin := tree{"plugins/p/.claude-plugin/plugin.json": "{}"}
	for want, files := range map[string]tree{
		"plugins/p/shared/cutting-a-release.md":            pages(release, "plugins/p/agents/a.md", "plugins/p/agents/b.md").with(plugin),
		".claude/shared/cutting-a-release.md":              pages(release, ".claude/commands/a.md", ".claude/commands/b.md"),
		"shared/cutting-a-release.md":                      skills(release, release).with(tree{".gitignore": ".claude/*\n!.claude/skills\n"}),
		".claude/shared/cutting-a-release-bump-version.md": skills(release, release).with(tree{sharedHome: "Taken.\n"}),
		"docs/common/cutting-a-release.md":                 skills(release, release).with(tree{".dedupe.toml": `home = "docs/common"`}),
		"skills/a/references/cutting-a-release.md":         pages(release+"\n- One.\n", "skills/a/SKILL.md", "skills/a/more.md"),
	} {
		x := load(t, files)
		id := x.add(extract, release)
		if offer := x.plan(nil).Offer(id); offer.Action == nil || offer.Action.Home != want {
			t.Errorf("got %+v, action %+v; want %s", offer, offer.Action, want)
		}
	}
}

func TestNames(t *testing.T) {
	for heading, want := range map[string]string{
		"Step 3: Check the `lock` file (twice)": "check-the-lock-file",
		"2.1 🚀 Launch & land":                   "launch-land",
		"How we name the tables of a warehouse": "name-tables-warehouse",
		"Выпуск версии":                         "выпуск-версии",
		"../../x":                               "x",
	} {
		text := "## " + heading + "\n\n" + release
		x := load(t, tree{skillA: "# A\n\nOne.\n\n" + text, skillB: "# B\n\nTwo.\n\n" + text})
		id := x.add(extract, release)
		if got := x.plan(nil).Offer(id).Action.Home; got != ".claude/shared/"+want+".md" {
			t.Errorf("%q: got %s, want %s", heading, got, want)
		}
	}
}

func TestNoFileIsNumberedOrNamedByChance(t *testing.T) {
	vague := "## Notes\n\n" + release
	for name, c := range map[string]struct {
		files tree
		want  Code
		asked string // the file that --as pointer makes
	}{
		"a vague heading":      {tree{skillA: "# A\n\nOne.\n\n" + vague, skillB: "# B\n\nTwo.\n\n" + vague}, codeStructure, "bump-version-manifest-add.md"},
		"nearly the same text": {skills(release, release).with(tree{sharedHome: strings.Replace(release, "30", "45", 1)}), codeDiffers, ""},
	} {
		x := load(t, c.files)
		id := x.add(extract, release)
		p := x.plan(map[string]Choice{id: {Way: AsPointer}})
		if offer := x.plan(nil).Offer(id); removesText(offer) || !slices.Equal(offer.Blocked, []Code{c.want}) {
			t.Errorf("%s: got %+v", name, offer)
		}
		if a := p.Offer(id).Action; (a.Kind == Extract) != (c.asked != "") || c.asked != "" && path.Base(a.Home) != c.asked {
			t.Errorf("%s: when asked, got %+v", name, a)
		}
	}
}

func TestWhichDifferencesGo(t *testing.T) {
	const cleanUp = "Delete the release branch once the last region has the build, and close the milestone.\n"
	reworded, changed := strings.Replace(cleanUp, "Delete", "Remove", 1), strings.Replace(cleanUp, "the last region", "region 7", 1)
	fuller := strings.Replace(cleanUp, "milestone.", "milestone in the tracker by hand.", 1)
	byModel := classify.Finding{Verdict: classify.Extract, Source: classify.SourceModel}
	for name, c := range map[string]struct {
		finding    classify.Finding
		choice     Choice
		last       string // of the second copy
		moved, ofB string
	}{
		"by default, none":           {classify.Finding{Source: classify.SourceUnjudged}, Choice{}, reworded, "", reworded},
		"for a model, other words":   {byModel, Choice{}, reworded, cleanUp, ""},
		"the fullest of which stays": {byModel, Choice{}, fuller, fuller, ""},
		"but no other fact":          {byModel, Choice{}, changed, cleanUp, changed},
		"for an owner, that too":     {drifted, Choice{Owner: skillA, Name: "cutting-a-release"}, changed, cleanUp, ""},
		"but no line of its own":     {drifted, Choice{Owner: skillA, Name: "cutting-a-release"}, own[3] + "\n", cleanUp, own[3] + "\n"},
	} {
		t.Run(name, func(t *testing.T) {
			then := func(first, second string) string {
				return strings.TrimSuffix(first+"\n"+second, "\n\n") + strings.Repeat("\n", 1-min(len(second), 1))
			}
			a, b, ofA := then(release, cleanUp), then(release, c.last), ""
			if c.moved == "" {
				ofA = cleanUp
			}
			x := load(t, skills(a, b))
			got := x.apply(map[string]Choice{x.add(c.finding, a, b): c.choice})
			x.expect(got, skills(then(toShared, ofA), then(toShared, c.ofB)).with(tree{sharedHome: sharedTitle + then(release, c.moved)}))
		})
	}
}

func TestManySectionsAreSharedOnlyOnRequest(t *testing.T) {
	for sections, offered := range map[int]bool{maxSharedSections: true, maxSharedSections + 1: false} {
		var parts []string
		for n := range sections {
			parts = append(parts, fmt.Sprintf("## Region %c\n\n%s", 'A'+n, release))
		}
		text := strings.Join(parts, "\n")
		x := load(t, pages("Own.\n\n"+text, "skills/a/SKILL.md", "skills/b/SKILL.md"))
		id := x.add(extract, text)
		if action := x.plan(nil).Offer(id).Action; (action != nil) != offered {
			t.Errorf("%d sections are offered %+v", sections, action)
		}
		if config := x.apply(map[string]Choice{id: {Way: AsShare}})[".dedupe.toml"]; strings.Count(config, "[[shared]]") != sections {
			t.Errorf("%d sections are declared as\n%s", sections, config)
		}
	}
}

func TestSkillsAreLinkedToEachOtherOnlyWhereThatIsTheCustom(t *testing.T) {
	const source, other = "skills/b/notes.md", "kit/skills/a/notes.md"
	files := tree{"skills/b/SKILL.md": own[0], "kit/skills/a/SKILL.md": own[1], source: release, other: release, "AGENTS.md": own[2]}
	for link, want := range map[string]Kind{"CLAUDE.md": Share, "kit/skills/a/more.md": Link} {
		x := load(t, files.with(tree{link: "-> " + treepath.Relative(path.Dir(link), "AGENTS.md")}))
		id := x.add(extract, release)
		if action := x.plan(nil).Offer(id).Action; action == nil || action.Kind != want || action.Home != source {
			t.Errorf("with a link at %s, got %+v, want %s", link, action, want)
		}
	}
}

func TestTheShallowerCopyIsTheSource(t *testing.T) {
	x := load(t, pages(release, "plugins/kit/skills/a/SKILL.md", "skills/b/SKILL.md"))
	id := x.add(extract, release)
	if action := x.plan(nil).Offer(id).Action; action == nil || action.Home != "skills/b/SKILL.md" {
		t.Errorf("got %+v", action)
	}
}

func TestAPieceOfTwinsIsNotDeclared(t *testing.T) {
	for second, offered := range map[string]bool{"kit/skills/a/SKILL.md": false, "kit/skills/b/SKILL.md": true} {
		x := load(t, pages(release+"\n## Migrations\n\n"+bullets, "skills/a/SKILL.md", second))
		id := x.add(extract, release)
		if action := x.plan(nil).Offer(id).Action; (action != nil) != offered {
			t.Errorf("beside %s, got %+v", second, action)
		}
	}
}

func TestWholeFilesFollowTheirSurroundings(t *testing.T) {
	for name, c := range map[string]struct {
		files tree
		want  string
	}{
		"a link goes the way of those beside it": {
			tree{".claude/skills/a/SKILL.md": release, ".agents/skills/a/SKILL.md": release, ".agents/skills/b/SKILL.md": bullets, ".claude/skills/b": "-> ../../.agents/skills/b"},
			"Replace .claude/skills/a/ with a symlink to .agents/skills/a/.",
		},
		"two skills share a file, and not its folder": {
			tree{"skills/a/SKILL.md": own[0], "skills/b/SKILL.md": own[1], "skills/a/references/x.md": release, "skills/b/references/x.md": release},
			"Declare skills/b/references/x.md a mirror of skills/a/references/x.md",
		},
	} {
		x := load(t, c.files)
		id := x.add(extract, release)
		if action := x.plan(nil).Offer(id).Action; action == nil || !strings.HasPrefix(action.Summary, c.want) {
			t.Errorf("%s: got %+v", name, action)
		}
	}
}
