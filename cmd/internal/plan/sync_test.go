package plan

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"dedupe/classify"
)

var fixed = strings.Replace(release, "30", "45", 1)

func fromA(id string) map[string]Choice {
	return map[string]Choice{id: {SyncPath: skillA, SyncLine: 8}}
}

func TestSyncKeepsTheStyleOfEachCopy(t *testing.T) {
	for name, c := range map[string]struct{ right, stale, want string }{
		"prose":   {fixed, release, fixed},
		"bullets": {"- One\n  more.\n- Two.\n", "  * One.\n", "  * One\n    more.\n  * Two.\n"},
		"numbers": {"1. One\n   more.\n2. Two\n   more.\n", "9) One.\n", "9) One\n   more.\n10) Two\n    more.\n"},
	} {
		t.Run(name, func(t *testing.T) {
			bare := func(text string) string { return "\ufeff" + strings.TrimSpace(crlf(page(2, text))) }
			x := load(t, skills(c.right, c.stale).with(tree{skillC: bare(c.stale)}))
			id := x.add(drifted, c.stale, c.right)
			x.expect(x.apply(fromA(id)), tree{skillB: page(1, c.want), skillC: bare(c.want)})
		})
	}
}

func TestSyncLinks(t *testing.T) {
	const right, stale = "skills/a/SKILL.md", "deep/skills/b/SKILL.md"
	see := func(text, link string) string { return text + "See [it](" + link + ").\n" }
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

func TestOverlapNamesTheFindingToSettle(t *testing.T) {
	x := load(t, skills(fixed, release, release))
	drift, same := x.add(drifted, release, fixed), x.add(extract, release)
	offer := x.plan(nil).Offer(same)
	if !slices.Equal(offer.Blocked, []Code{codeOverlap}) || !strings.HasPrefix(offer.Obstacles[0].Instead, "Settle finding "+drift) {
		t.Errorf("got %+v", offer)
	}
	if _, err := x.plan(nil).Changes(map[string]Choice{same: {Home: "docs"}}); !errors.Is(err, ErrBlocked) {
		t.Errorf("a home lifted the overlap: %v", err)
	}
}

func TestTextThatIsReliedOnStays(t *testing.T) {
	x := load(t, tree{"AGENTS.md": page(0, release+"\n"+bullets), "a/AGENTS.md": page(1, release), "b/AGENTS.md": page(2, fixed+"\n"+bullets)})
	x.add(extract, release)
	drift := x.add(drifted, release+"\n"+bullets, fixed+"\n"+bullets)
	if offer := x.plan(nil).Offer(drift); !slices.Equal(offer.Blocked, []Code{codeOverlap}) {
		t.Errorf("got %+v", offer)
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

func TestApprovalsDoNotRenameEachOthersHomes(t *testing.T) {
	x := load(t, pages(release, "skills/a/SKILL.md", "skills/b/SKILL.md").with(pages(bullets, "skills/c/SKILL.md", "skills/d/SKILL.md")))
	first, second := x.add(extract, release), x.add(extract, bullets)
	home := Choice{Home: "docs"}
	alone := x.plan(map[string]Choice{second: home}).Offer(second).Action
	both := x.plan(map[string]Choice{first: home, second: home})
	if a, b := both.Offer(first).Action.Home, both.Offer(second).Action.Home; b != alone.Home || a == b {
		t.Errorf("alone %s; together %s and %s", alone.Home, a, b)
	}
	if !strings.HasPrefix(alone.Notes[len(alone.Notes)-1], "Whoever installs skills/c and skills/d") {
		t.Errorf("got %q", alone.Notes)
	}
}
