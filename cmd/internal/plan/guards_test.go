package plan

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"dedupe/classify"
	"dedupe/cmd/internal/agents"
)

func TestGuardsBlockARemoval(t *testing.T) {
	holding := func(line string) string { return release + line + "\n" }
	twoSkills := skills(release, release)
	nested := pages(release, "AGENTS.md", "api/AGENTS.md")
	siblings := pages(release, "api/AGENTS.md", "web/AGENTS.md")
	numbered := "### 1. Ship\n\n" + release + "\n### 2. Migrate\n\n" + bullets
	listing := "```\n" + strings.Repeat(release, minPointedWords) + "```\n"
	commands := func(text string) tree {
		const head = "---\narguments: [ticket, branch]\n---\n"
		return tree{".claude/commands/x.md": head + page(0, text), ".claude/commands/y.md": head + page(1, text)}
	}
	halfOf := func(opener, closer string) tree {
		return skills(opener+release+"\nOwn.\n"+closer, opener+release+"\nOther.\n"+closer)
	}
	plugin := func(manifest string, paths ...string) tree {
		return pages(release, paths...).with(tree{".claude-plugin/plugin.json": manifest})
	}
	run := release + "\n### Rolling back\n\n" + bullets
	for _, c := range []struct {
		name  string
		files tree
		text  string // the copied text; release if empty
		want  *guard
	}{
		{"skills installed alone", pages(release, "skills/a/SKILL.md", "skills/b/SKILL.md"), "", shipsAlone},
		{"two plugins", pages(release, "a/agents/x.md", "b/agents/y.md").with(tree{"a/.claude-plugin/plugin.json": "{}", "b/.claude-plugin/plugin.json": "{}"}), "", shipsAlone},
		{"only a folder of agents ships together", pages(release, "agents/x.md", "agents/y.md").with(tree{".dedupe.toml": `ships_together = ["agents"]`}), "", noPlaceForHome},
		{"skills of one plugin", plugin("{}", "skills/a/SKILL.md", "skills/b/SKILL.md"), "", shipsAlone},

		{"a word stressed in capitals", nil, holding("You then MUST wait."), stressed},
		{"a word stressed in bold", nil, holding("And **take care; do not hurry**."), stressed},
		{"review rules", pages(release, "REVIEW.md", "docs/x.md"), "", pasted},
		{"output styles", pages(release, ".claude/output-styles/a.md", ".claude/output-styles/b.md"), "", pasted},
		{"a manifest's commands", plugin(`{"commands": "./verbs", "agents": ["./crew/a.md"]}`, "verbs/x.md", "crew/a.md", "docs/x.md"), "", pasted},
		{"briefs for subagents", pages(release, skillA, ".claude/skills/a/references/personas/x.md"), "", pasted},
		{"rules for two agents", pages(release, ".claude/rules/a.md", ".windsurf/rules/b.md"), "", staysLoaded},
		{"a nested memory file and a skill", pages(release, "api/AGENTS.md", skillA), "", staysLoaded},
		{"siblings with no ancestor", siblings, "", staysLoaded},
		{"an agent that cannot read", tree{".claude/agents/x.md": "---\nname: x\ntools: Bash\n---\n" + page(0, release), skillA: page(1, release)}, "", cannotRead},
		{"an override", nested.with(tree{"AGENTS.override.md": "Other.\n"}), "", readerLeftOut},
		{"a nested import with none above", nested.with(tree{"api/CLAUDE.md": "@AGENTS.md\n", "CLAUDE.md": "Other.\n"}), "", readerLeftOut},
		{"a nested symlink with none above", nested.with(tree{"api/CLAUDE.md": "-> AGENTS.md"}), "", readerLeftOut},
		{"a chain past 32 KiB", siblings.with(tree{"AGENTS.md": "# Root\n", "big/AGENTS.md": strings.Repeat("word\n", (agents.MaxChainBytes-100)/5)}), "", wouldLose},

		{"arguments", nil, holding("Ship $ARGUMENTS."), worksInPlace},
		{"a named argument", commands(holding("Close $ticket.")), holding("Close $ticket."), worksInPlace},
		{"a plugin's setting", nil, holding("Use ${user_config.zone}."), worksInPlace},
		{"a shortcode", nil, holding("See {{< ref x >}}."), worksInPlace},
		{"an MDX component", pages(holding("Press <Key />."), "docs/a.mdx", "docs/b.mdx"), holding("Press <Key />."), worksInPlace},
		{"a numbered argument", nil, holding("Ship $1."), worksInPlace},
		{"the skill's folder", nil, holding("Run ${CLAUDE_SKILL_DIR}/ship.sh."), worksInPlace},
		{"a shell injection", nil, holding("Status: !`git status`"), worksInPlace},
		{"a template variable", nil, holding("Ship {{ project.name }}."), worksInPlace},
		{"an attached file", tree{"docs/x.md": "x\n"}, holding("See @docs/x.md"), worksInPlace},

		{"an unclosed fence", twoSkills.with(tree{skillB: page(1, release+"\n```sh\nmake\n")}), "", malformed},
		{"UTF-16", twoSkills.with(tree{skillB: "\xff\xfe" + strings.Join(strings.Split(page(1, release), ""), "\x00") + "\x00"}), "", notUTF8},
		{"half a tag", skills("<a>\n"+release+"</a>\n", "<a>\n"+release+"</a>\n"), release + "</a>\n", splitsTag},
		{"half an admonition", halfOf(":::note\n", ":::\n"), ":::note\n" + release, splitsTag},
		{"half a fold", halfOf("<details><summary>More</summary>\n", "</details>\n"), "<details><summary>More</summary>\n" + release, splitsTag},
		{"half a region that people write", halfOf("<!-- manual:start -->\n", "<!-- manual:end -->\n"), "<!-- manual:start -->\n" + release, splitsTag},
		{"a merge conflict", twoSkills.with(tree{skillB: page(1, release+"\n<<<<<<< ours\nA.\n\n=======\nB.\n>>>>>>> theirs\n")}), "", malformed},
		{"graders", pages(release, "evals/a/check.md", "evals/b/check.md"), "", record},
		{"nested files in an archive", pages(release, "archive/AGENTS.md", "archive/api/AGENTS.md"), "", record},
		{"pages of a site", pages(release, "website/a.md", "website/b.md"), "", usedAsIs},
		{"the first paragraph of a section", skills(release+"\nIt takes an hour.\n", release+"\nThat is all.\n"), "", introducesRest},
		{"a passage under a warning", skills("**Do not skip this.** It matters.\n\n"+release, "Own.\n\n**Do not skip this.** Ever.\n\n"+release), "", stressed},
		{"part of a section of a doc", pages("Own.\n\n"+release, "docs/a.md", "docs/b.md"), "", partOfDoc},
		{"a README", pages(release, "README.md", "docs/x.md"), "", usedAsIs},
		{"the end of an example", skills("### Example\n\nOne.\n\n"+release, "### Example\n\nTwo.\n\n"+release), "", partOfExample},
		{"text that opens with a pointer", tree{"x.md": "x\n"}, "See [more](../../../x.md) first. " + release, pointsAlready},
		{"part of a list", skills(bullets+"- One more.\n", bullets), bullets, splitsList},
		{"numbered sections", skills(numbered+"\n### 3. Announce\n\nOwn.\n", numbered+"\n### 3. Archive\n\nOther.\n"), numbered, splitsList},
		{"steps that go on after a fence", skills(steps+"\n```\nmake\n```\n\n4. Last.\n", steps+"\n```\nmake\n```\n"), steps + "\n```\nmake\n```\n", splitsList},
		{"some steps of a nested file", tree{"AGENTS.md": page(0, steps), "api/AGENTS.md": page(1, steps+"4. Last.\n")}, steps, splitsList},
		{"a list under its sentence", skills("Do these:\n\n"+bullets, bullets), bullets, leadInDangles},
		{"an example under its sentence", skills("It prints this.\n\n"+listing, listing), listing, leadInDangles},
		{"a sentence over its example", skills(release+"\n```\nmake\n```\n", release), "", introducesRest},
		{"templates", pages(release, ".claude/skills/a/assets/x.md", ".claude/skills/a/assets/y.md"), "", usedAsIs},
		{"a pointer to its own heading", tree{skillA: page(0, release+"\n## Cutting a release\n\n"+release)}, "", headingTwice},
		{"passages of one file", tree{skillA: page(0, "One.\n\n"+release+"\n## Other\n\nTwo.\n\n"+release)}, "", noHeadingToLink},

		{"each skill's own file", nil, holding("See [more](more.md)."), linkMeansAnother},
		{"each skill's own script", nil, holding("Run `scripts/ship.sh`."), linkMeansAnother},
		{"each file's own heading", nil, holding("See [the top](#page)."), linkMeansAnother},
		{"a path that is no link", tree{".claude/skills/x.md": "x\n"}, holding("Read `../x.md`."), pathBreaks},
		{"a link written from the root", commands(holding("See [it](docs/x.md).")).with(tree{"docs/x.md": "x\n"}), holding("See [it](docs/x.md)."), pathBreaks},
		{"a link into the text", tree{"README.md": "See [it](" + skillA + "#rolling-back).\n"}, run, linkedInto},
		{"a wiki link into the text", tree{"README.md": "See [[skill#Rolling back|it]].\n"}, run, linkedInto},
		{"a wiki link to each file's own heading", nil, holding("See [[#Page]]."), pathBreaks},
		{"a definition elsewhere", skills(holding("See [docs][d].")+"\n## End\n\n[d]: https://example.com\n", holding("See [docs][d].")), holding("See [docs][d]."), definitionApart},
		{"a symlink at another depth", twoSkills.with(tree{"x/SKILL.md": "-> ../" + skillA}), "", reachedBySymlink},

		{"a managed region", skills("<!-- apm:start -->\n"+release+"<!-- apm:end -->\n", release), "", managedRegion},
		{"a region closed with a slash", skills("<!-- kit v7 -->\n\n"+release+"\n<!-- /kit -->\n", release), "", managedRegion},
		{"one sentence", nil, "Tag the commit, push the tag, and paste the dashboard link into the release ticket.\n", tooShort},
		{"a short snippet", nil, "```\n" + release + "```\n", tooShort},
		{"trees for two agents", pages(release, skillA, ".agents/skills/a/SKILL.md"), "", mirrored},
	} {
		t.Run(c.name, func(t *testing.T) {
			text, files := c.text, c.files
			if text == "" {
				text = release
			} else if len(files) < 2 {
				files = skills(text, text).with(files)
			}
			x := load(t, files)
			id := x.add(extract, text)
			offer := x.plan(nil).Offer(id)
			if removesText(offer) || !slices.Equal(offer.Blocked, []Code{c.want.Code}) {
				t.Fatalf("got %+v, action %+v; want only %s", offer, offer.Action, c.want.Code)
			}
			obstacle := offer.Obstacles[0]
			if _, ending, _ := strings.Cut(c.want.Why[strings.LastIndex(c.want.Why, "{"):], "}"); !strings.HasSuffix(obstacle.Why, ending) {
				t.Errorf("why is %q, want %q", obstacle.Why, c.want.Why)
			}
			_, err := x.plan(nil).Changes(approve(id))
			if offer.Action == nil && (!errors.Is(err, ErrBlocked) || !strings.Contains(err.Error(), obstacle.Why+" "+obstacle.Instead)) {
				t.Errorf("Changes gave %v", err)
			}
			if _, err = x.plan(nil).Changes(map[string]Choice{id: {Home: "docs"}}); c.want.Code == codeInstallUnit && err != nil {
				t.Errorf("with a home, Changes gave %v", err)
			} else if slices.Contains(evenWhenAsked, c.want) && err == nil {
				t.Errorf("a home lifted the guard")
			}
		})
	}
}

// evenWhenAsked are guards that no choice of the operator's lifts.
var evenWhenAsked = []*guard{pasted, cannotRead, malformed, notUTF8, record, managedRegion, definitionApart}

func removesText(o Offer) bool { return o.Action != nil && o.Action.Kind != Share }

func TestOrdinaryCodeIsNoPlaceholder(t *testing.T) {
	for _, text := range []string{
		"echo ${HOME} $PATH", "if: ${{ github.ref }}", "def __init__(self)", "use `vec!` and `x`", "style={{ top: 1 }}", "awk '{print $1}'", "a@b.md", "$",
	} {
		if found := agents.FindPlaceholder([]byte(text), false); found != "" {
			t.Errorf("%q: found %q", text, found)
		}
	}
}

func TestVerdictsWithoutAnEdit(t *testing.T) {
	for name, f := range map[string]classify.Finding{
		"kept":             {Verdict: classify.KeepPlacement},
		"inline mandatory": {Verdict: classify.Extract, InlineMandatory: true},
		"siblings kept":    {Verdict: classify.KeepReinforcement, Source: "classifier", StoredKind: classify.RootFiles.Stored()},
		"siblings coerced": {Verdict: classify.KeepContextual, Source: "coerced", StoredKind: classify.RootFiles.Stored()},
	} {
		x := load(t, skills(release, release))
		if f.Kind() == classify.RootFiles {
			x = load(t, pages(release, "AGENTS.md", "CLAUDE.md"))
		}
		id := x.add(f, release)
		offer := x.plan(nil).Offer(id)
		_, err := x.plan(nil).Changes(approve(id))
		if offer.Action != nil || offer.Blocked == nil || len(offer.Blocked) > 0 || !errors.Is(err, ErrBlocked) {
			t.Errorf("%s: got %+v and %v", name, offer, err)
		}
	}
}

func TestBlockedSitesLeaveTheRestOnOffer(t *testing.T) {
	x := load(t, pages(release, skillA, skillB, "api/AGENTS.md", "skills/x/SKILL.md"))
	id := x.add(extract, release)
	offer := x.plan(nil).Offer(id)
	want := [][]Code{{}, {}, {codeAlwaysLoaded}, {codeInstallUnit}}
	if len(offer.Blocked) > 0 || !slices.EqualFunc(offer.SiteBlocked, want, slices.Equal) || len(offer.Obstacles) != 2 || offer.Action.CopiesRemoved != 1 {
		t.Fatalf("got %+v", offer)
	}
	after := x.apply(approve(id))
	for name, text := range x.files {
		if edited := after[name] != text; edited != strings.HasPrefix(name, ".claude") {
			t.Errorf("%s: edited is %v", name, edited)
		}
	}
}

func TestProtectedSiteStaysInline(t *testing.T) {
	x := load(t, skills(release, release, release))
	id := x.add(extract, release)
	x.findings[0].Sites[0].Protected = true
	if after := x.apply(approve(id)); after[skillA] != x.files[skillA] || after[skillB] == x.files[skillB] {
		t.Errorf("got %q", after)
	}
}

func TestARefusalNamesTheFileAtFault(t *testing.T) {
	text := page(0, release)
	x, _ := consolidate(t, tree{"AGENTS.md": "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00", "CLAUDE.md": text})
	if _, err := x.plan(nil).Changes(approve(x.findings[0].ID)); err == nil || !strings.Contains(err.Error(), "AGENTS.md is not UTF-8") {
		t.Errorf("got %v", err)
	}
	x, _ = consolidate(t, tree{"AGENTS.md": text, "CLAUDE.md": text})
	_, err := x.plan(nil).Changes(map[string]Choice{x.findings[0].ID: {Owner: "CLAUDE.md"}})
	if err == nil || !strings.Contains(err.Error(), "no edit in which CLAUDE.md keeps the text") {
		t.Errorf("got %v", err)
	}
}
