package plan

import (
	"cmp"

	"errors"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"dedupe/classify"
	"dedupe/cmd/internal/carry"
)

var fixed = strings.Replace(release, "30", "45", 1)

func fromA(id string) map[string]Choice {
	return map[string]Choice{id: {SyncPath: skillA, SyncLine: 8}}
}

func TestSyncChangesOnlyWhatDiffersInTheSharedText(t *testing.T) {
	const (
		freeze, ship, tell = "Freeze the branch first.", "Ship the signed build.", "Tell support afterwards."
		wait30, wait45     = "Wait 30 minutes for the canary.", "Wait 45 minutes for the canary."
		table              = "| Stage | Wait |\n|---|---|\n"
	)
	// In each text, <F>, <S> and <T> stand for three shared sentences, and <W> for the one that differs.
	fill := func(text, wait string) string {
		return strings.NewReplacer("<F>", freeze, "<S>", ship, "<T>", tell, "<W>", wait).Replace(text) + "\n"
	}
	for name, c := range map[string]struct{ right, stale, want string }{ // no want: as stale, with the new wait; "-": refused
		"wrapping and bullets": {right: "- <F> <W>\n- <S>", stale: "  * <F>\n    <W>\n  * <S>"},
		"a list around it":     {right: "<W>", stale: "1. <F>\n2. <W>\n   - <S>\n3. <T>"},
		"a list around theirs": {right: "1. <F>\n2. <W>\n3. <T>", stale: "<W>"},
		"own next lines":       {right: "<W>\nAsk the owner.", stale: "<W>\nIf it fails, pick one:\n- Retry\n- Abort"},
		"own sentence before":  {right: "<W> <S>", stale: "Only on weekdays. <W> <S>"},
		"an own item":          {right: "- <F>\n- <W>", stale: "- <F>\n- Page the database team.\n- <W>"},
		"an item each":         {right: "- <F>\n- Warm the cache.\n- <W>", stale: "- <F>\n- Page the database team.\n- <W>"},
		"items in two places":  {right: "- <F>\n- Warm the cache.\n- <W>\n- <T>", stale: "- <F>\n- <W>\n- Page the database team.\n- <T>"},
		"tick boxes":           {right: "- [ ] <W>\n- [ ] <S>", stale: "- <W>\n- [x] <S>"},
		"own rows":             {right: table + "| beta | 5 days |\n| live | <W> |", stale: table + "| alpha | 5 days |\n| live | <W> |"},
		"a wider table":        {right: "| Stage | Wait |\n| ----- | ---- |\n| live | <W> |", stale: table + "| live | <W> |"},
		"own example":          {right: "<W>\n\n```\nmake\n```\n\n<S>", stale: "<W>\n\n```\njust ship\n```\n\n<S>"},
		"containers":           {right: "<W>", stale: "{% if live %}\n:::note\n> <W>\n:::\n{% endif %}"},
		"inline template":      {right: "<W> <S>", stale: "<W> {% if live %} <S> {% endif %}"},
		"own heading link":     {right: "<W> Then see [the top](#page-0) of it.", stale: "<W> Then see [the start](#cutting-a-release) of it."},
		"no spaces":            {"先冻结分支。等待45分钟，然后发布。", "先冻结分支。等待30分钟，然后发布。自己的话。", "先冻结分支。等待45分钟，然后发布。自己的话。"},

		"a missing step":     {"1. <F>\n2. <S>\n   Twice.\n3. <T>", "9) <F>\n10) <T>", "9) <F>\n10) <S>\n    Twice.\n11) <T>"},
		"unnumbered steps":   {"1. <F>\n2. <S>\n3. <T>", "1. <F>\n1. <T>", "1. <F>\n1. <S>\n1. <T>"},
		"a missing last one": {"- <F>\n- <S>\n- <T>", "* <F>\n* <S>", "* <F>\n* <S>\n* <T>"},
		"a missing first":    {"1. <F>\n2. <S>\n3. <T>", "1. <S>\n2. <T>", "1. <F>\n2. <S>\n3. <T>"},
		"a missing row":      {table + "| a | 1 |\n| b | 2 |\n| c | 3 |", table + "| a | 1 |\n| c | 3 |", table + "| a | 1 |\n| b | 2 |\n| c | 3 |"},
		"a sentence added":   {"<F> <S> <T>", "> <F> <T>", "> <F> <S> <T>"},
		"a sentence removed": {"<F>\n<T>", "<F>\n<S>\n<T>", "<F>\n<T>"},
		"two sentences":      {"<F> Ship the signed build, and tell support afterwards.", "<F> <S> <T>", "<F> Ship the signed build, and tell support afterwards."},
		"a line of code":     {"```\nmake lint\n  make test -j 4\nmake dist\n```", "- <F>\n  ```\n  make lint\n  make dist\n  ```", "- <F>\n  ```\n  make lint\n    make test -j 4\n  make dist\n  ```"},

		"a fence in a fence": {"````\nmake lint\n```\nmake dist\n````", "```\nmake lint\nmake dist\n```", "-"},
		"half a code span":   {"Print `Done. Ship the signed build.` at last.", "Only on weekdays. Print `Ship the signed build.` at last.", "Only on weekdays. Print `Done. Ship the signed build.` at last."},
		"only an own item":   {"- <F>\n- <T>", "- <F>\n- <S>\n- <T>", "-"},
		"another order":      {"1. <F>\n2. <S>\n3. <T>", "1. <S>\n2. <F>\n3. <T>", "-"},
		"nothing shared":     {"<F>", "<T>", "-"},
	} {
		t.Run(name, func(t *testing.T) {
			right, stale, want := fill(c.right, wait45), fill(c.stale, wait30), fill(cmp.Or(c.want, c.stale), wait45)
			bare := func(text string) string { return "\ufeff" + strings.TrimSpace(crlf(page(2, text))) }
			x := load(t, skills(right, stale).with(tree{skillC: bare(stale)}))
			id := x.add(drifted, stale, right)
			x.findings[0].Sites = slices.DeleteFunc(x.findings[0].Sites, func(s classify.Site) bool { return (s.Variant == 1) != (s.Path == skillA) })
			chosen := map[string]Choice{id: {SyncPath: skillA, SyncLine: 7}}
			if c.want != "-" {
				x.expect(x.apply(chosen), tree{skillB: page(1, want), skillC: bare(want)})
			} else if _, err := x.plan(nil).Changes(chosen); !errors.Is(err, ErrBlocked) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestSyncKeepsSlots(t *testing.T) {
	text := func(name, verb, onError string) string {
		return "Load the plugins before you " + verb + " anything.\nRead them from the `hooks.before_" + name + "` table.\nIf that table is broken, " + onError + " and go on.\n"
	}
	right, stale := text("deploy", "ship", "warn"), text("backup", "copy", "say nothing")
	files := tree{"commands/deploy.md": right, "commands/backup.md": stale}
	chosen := map[string]Choice{"f0": {SyncPath: "commands/deploy.md", SyncLine: 1}}

	x := load(t, files)
	x.add(drifted, right, stale)
	if _, err := x.plan(nil).Changes(chosen); !errors.Is(err, ErrBlocked) {
		t.Errorf("two copies cannot show which rewording is a slot, but gave %v", err)
	}

	third := text("audit", "inspect", "say nothing")
	x = load(t, files.with(tree{"commands/audit.md": third}))
	x.add(drifted, right, stale, third)
	x.expect(x.apply(chosen), tree{"commands/backup.md": text("backup", "copy", "warn"), "commands/audit.md": text("audit", "inspect", "warn")})
}

func TestSyncBlendsNoSentence(t *testing.T) {
	text := func(name, tries, wait string) string {
		return "Retry the " + name + " job up to " + tries + " times before you give up on it.\nWait " + wait + " minutes for the canary.\n"
	}
	right, stale := text("deploy", "5", "45"), text("backup", "3", "30")
	x := load(t, tree{"commands/deploy.md": right, "commands/backup.md": stale})
	chosen := map[string]Choice{x.add(drifted, right, stale): {SyncPath: "commands/deploy.md", SyncLine: 1}}
	x.expect(x.apply(chosen), tree{"commands/backup.md": text("backup", "3", "45")})
}

// A sync of any two texts must not fail or lose a list item.
func TestSyncOfAnyTextsKeepsEveryItem(t *testing.T) {
	lines := []string{"", "- ", "  - ", "1. ", "> ", "| ", "## ", "\n", "```\n", ":::\n", "[a]: "}
	words := []string{"Wait", "30", "45", "minutes.", "then", "Ship", "`it`", "[a b](c)", "done:", "等待。"}
	draw := func(t *rapid.T, name string) (text string) {
		for range rapid.IntRange(1, 6).Draw(t, name) {
			text += rapid.SampledFrom(lines).Draw(t, "start") + strings.Join(rapid.SliceOfN(rapid.SampledFrom(words), 1, 5).Draw(t, "words"), " ") + "\n"
		}
		return text
	}
	seeded(t, func(t *rapid.T) {
		shared := draw(t, "shared")
		stale, right := draw(t, "before")+shared+draw(t, "after"), draw(t, "before")+shared+draw(t, "after")
		if same := carry.Align(stale, stale); len(same.Differences) > 0 {
			t.Fatalf("%q differs from itself", stale)
		}
		if got := carry.Align(stale, right).Apply(); strings.Count(got, "- ") < strings.Count(stale, "- ") && !strings.Contains(stale, "```") {
			t.Fatalf("%q with %q became %q", stale, right, got)
		}
	})
}

func TestSyncLinks(t *testing.T) {
	const right, stale = "skills/a/SKILL.md", "deep/skills/b/SKILL.md"
	see := func(text, link string) string {
		return strings.Replace(text, "Tag the", "See [it]("+link+").\nTag the", 1)
	}
	for name, c := range map[string]struct {
		link, old, want string // no want: blocked
		files           tree
	}{
		"to one file":         {"../../docs/x.md", release, "../../../docs/x.md", tree{"docs/x.md": ""}},
		"to each one's own":   {"x.md", see(release, "x.md"), "x.md", tree{"skills/a/x.md": "", "deep/skills/b/x.md": ""}},
		"new, to its own":     {"x.md", release, "x.md", tree{"skills/a/x.md": "", "deep/skills/b/x.md": ""}},
		"dead":                {"x.md", release, "x.md", nil},
		"into another's unit": {"x.md", release, "", tree{"skills/a/x.md": ""}},
	} {
		t.Run(name, func(t *testing.T) {
			x := load(t, tree{right: page(0, see(fixed, c.link)), stale: page(1, c.old)}.with(c.files))
			chosen := map[string]Choice{x.add(drifted, c.old, see(fixed, c.link)): {SyncPath: right, SyncLine: 7}}
			if c.want != "" {
				x.expect(x.apply(chosen), tree{stale: page(1, see(fixed, c.want))})
			} else if _, err := x.plan(nil).Changes(chosen); !errors.Is(err, ErrBlocked) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestSyncReachesProtectedAndMirroredCopies(t *testing.T) {
	const mirror = ".agents/skills/a/SKILL.md"
	x := load(t, tree{skillA: page(0, fixed), mirror: page(0, release)})
	id := x.add(classify.Finding{Verdict: classify.KeepContextual, Drift: true, InlineMandatory: true}, release, fixed)
	x.expect(x.apply(fromA(id)), tree{mirror: page(0, fixed)})
}

func TestSyncMakesTwinsAgreeInTheirOwnNames(t *testing.T) {
	const twin = ".agents/skills/a/SKILL.md"
	text := func(tree, extra string) string {
		return release + "\n- Read `" + tree + "/notes` before each one.\n" + extra + "- Close the ticket.\n"
	}
	right, stale := text(".claude", "- Log it under `.claude/log` as well.\n"), text(".agents", "- Print the form.\n- Sign it twice.\n")
	x := load(t, tree{skillA: page(0, right), twin: page(0, stale)})
	x.expect(x.apply(fromA(x.add(drifted, stale, right))), tree{twin: page(0, strings.ReplaceAll(right, ".claude", ".agents"))})
}

func TestSyncWithMergedText(t *testing.T) {
	x := load(t, skills(fixed, release).with(tree{skillC: crlf(page(2, release))}))
	id := x.add(drifted, release, fixed)
	merged := release + "\n" + bullets
	x.expect(x.apply(map[string]Choice{id: {Merged: "\n" + crlf(merged) + "\n\n"}}), skills(merged, merged).with(tree{skillC: crlf(page(2, merged))}))
}

func TestSyncDoesNotSpreadABrokenFence(t *testing.T) {
	broken := fixed + "\n```sh\nmake\n"
	x := load(t, skills(broken, release, fixed))
	id := x.add(drifted, release, broken)
	if offer := x.plan(nil).Offer(id); !slices.Equal(offer.Blocked, []Code{codeStructure}) {
		t.Errorf("got %+v", offer)
	}
	id = x.add(drifted, release, fixed)
	if _, err := x.plan(nil).Changes(fromA(id)); !errors.Is(err, ErrBlocked) || x.plan(nil).Offer(id).Action == nil {
		t.Errorf("got %v and %+v", err, x.plan(nil).Offer(id))
	}
}

func TestBadChoices(t *testing.T) {
	x := load(t, skills(fixed+"\n## Two\n\n"+bullets, release, bullets).with(tree{".gitignore": "tmp/\n"}))
	drift, same := x.add(drifted, release, fixed), x.add(extract, bullets)
	for name, chosen := range map[string]map[string]Choice{
		"unknown id":           {"nope": {}},
		"no such site":         {drift: {SyncPath: skillA, SyncLine: 1}},
		"nothing to sync":      {same: {SyncPath: skillC, SyncLine: 7}},
		"both":                 {drift: {SyncPath: skillA, SyncLine: 7, Merged: "x"}},
		"empty merge":          {drift: {Merged: " \n"}},
		"unclosed fence":       {drift: {Merged: "```\nx\n"}},
		"home above":           {same: {Home: "../x"}},
		"absolute home":        {same: {Home: "/x"}},
		"home in .git":         {same: {Home: ".git/x"}},
		"home of commands":     {same: {Home: ".claude/commands/x"}},
		"home that is ignored": {same: {Home: "tmp"}},
	} {
		if _, err := x.plan(chosen).Changes(chosen); !errors.Is(err, ErrBadChoice) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if _, err := x.plan(nil).Changes(approve(drift)); !errors.Is(err, ErrBlocked) || !strings.Contains(err.Error(), "--sync "+drift) {
		t.Errorf("a sync without a choice gave %v", err)
	}
}

func TestAnApprovedSyncClaimsItsBytesFirst(t *testing.T) {
	x := load(t, skills(fixed, release, release))
	same, unjudged := x.add(extract, release), x.add(classify.Finding{Verdict: classify.KeepContextual}, release, fixed)
	chosen := fromA(unjudged)
	if offer := x.plan(chosen).Offer(same); !slices.Equal(offer.Blocked, []Code{codeOverlap}) {
		t.Errorf("got %+v", offer)
	}
	x.expect(x.apply(chosen), skills(fixed, fixed, fixed))

	chosen[same] = Choice{}
	if _, err := x.plan(nil).Changes(chosen); !errors.Is(err, ErrBlocked) {
		t.Errorf("both at once gave %v", err)
	}
}

func TestOnlyAnApprovalBlocksAnOffer(t *testing.T) {
	x := load(t, tree{"AGENTS.md": page(0, release), "a/AGENTS.md": page(1, release), "b/AGENTS.md": page(2, fixed)})
	drift, same := x.add(drifted, release, fixed), x.add(extract, release)
	if p := x.plan(nil); p.Offer(drift).Action == nil || p.Offer(same).Action == nil {
		t.Errorf("got %+v and %+v", p.Offer(drift), p.Offer(same))
	}
	// The drop relies on the text that this sync would rewrite.
	sync := map[string]Choice{drift: {SyncPath: "b/AGENTS.md", SyncLine: 7}}
	if waiting, err := x.plan(nil).Waiting(approve(same), sync); err != nil || !errors.Is(waiting[drift], ErrBlocked) {
		t.Errorf("got %v and %v", waiting, err)
	}
}

func TestTwoEditsLeaveNoHeadingEmpty(t *testing.T) {
	x := load(t, tree{"AGENTS.md": page(0, release+"\n## Migrations\n\n"+bullets), "a/AGENTS.md": page(1, release+"\n"+bullets)})
	first, second := x.add(extract, release), x.add(extract, bullets)
	if chosen := x.fitting(first, second); len(chosen) != 1 {
		t.Errorf("got %v", chosen)
	}
}
