package baseline

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"dedupe/classify"
)

func withoutIDs(divergences []string) (places []string) {
	for _, d := range divergences {
		_, rest, _ := strings.Cut(d, " ")
		places = append(places, rest)
	}
	return places
}

func TestOnlyTheLastEditCountsAsTheChange(t *testing.T) {
	f, synced := recordAll(t, three), three.replace("30", "45")
	after := scanOf(t, synced.replace("milestone", "sprint", "b.md"), "")
	if got := withoutIDs(after.divergences(f)); !slices.Equal(got, []string{"[b.md:7] [a.md:7 c.md:7]"}) {
		t.Errorf("without history: %q", got)
	}

	after = scanOf(t, synced.replace("milestone", "sprint", "a.md", "b.md"), "")
	d := f.Match(after.findings, after.tree).Diverged[0]
	if d.Since(scanOf(t, synced.replace("milestone", "sprint", "a.md"), "").tree.Doc) {
		t.Error("copies that differed are said to have agreed")
	}
	if !d.Since(scanOf(t, synced, "").tree.Doc) || placesOf(d) != "[a.md:7 b.md:7] [c.md:7]" || !strings.Contains(d.Edited.Text, "sprint") || d.Other.Text != strings.Replace(d.Edited.Text, "sprint", "milestone", 1) {
		t.Errorf("with history: %s, shown by %v against %v", placesOf(d), d.Edited, d.Other)
	}
}

// Whatever is edited, each divergence has an id of its own, and accepting that ends it and no other.
func TestEachDivergenceIsAcceptedByItsID(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProject(t)
		f := scanOf(t, p.files(), "").rewrite(t, nil)
		for range rapid.IntRange(1, 3).Draw(t, "edits") {
			side := rapid.IntRange(0, len(p)-1).Draw(t, "side")
			p[side:side+1].edit(rapid.IntRange(0, 2).Draw(t, "topic"), drawEdit(t, allEdits))
		}
		after := scanOf(t, p.files(), "")
		seen := map[string]bool{"": true}
		all := f.Match(after.findings, after.tree).Diverged
		for _, d := range all {
			if seen[d.FindingID] || d.Edited.Text == d.Other.Text {
				t.Fatalf("a divergence lacks an id of its own or a diff: %q", after.divergences(f))
			}
			seen[d.FindingID] = true
			if left := after.divergences(Add(f, []string{d.FindingID}, "", after.whole())); len(left) != len(all)-1 {
				t.Fatalf("accepting %s of %q leaves %q", d.FindingID, after.divergences(f), left)
			}
		}
	})
}

func TestAnAcceptedCopyStaysWatched(t *testing.T) {
	edited := three.replace(closing, prose(1), "a.md")
	after, f := scanOf(t, edited, ""), recordAll(t, three)
	f = Add(f, []string{f.Match(after.findings, after.tree).Diverged[0].FindingID}, "on purpose", after.whole())
	if failures := after.failures(f); failures != nil || !strings.Contains(string(f.Marshal()), "on purpose") {
		t.Errorf("accepting leaves %q in\n%s", failures, f.Marshal())
	}
	for _, next := range []files{edited.replace("mirrors", "servers", "a.md"), edited.replace("milestone", "sprint", "b.md")} {
		if scanOf(t, next, "").divergences(f) == nil {
			t.Error("a later edit to one copy passes")
		}
	}
}

// accept records the edits that turn before into after in one file.
func accept(t *testing.T, old *File, before, after files, path string) *File {
	t.Helper()
	var edits []Edit
	was := strings.Split(before[path], "\n")
	for n, line := range strings.Split(after[path], "\n") {
		if n >= len(was) || line != was[n] {
			edits = append(edits, Edit{path, "digest", n + 1, n + 1})
			break
		}
	}
	data := Accept(old, edits, "meant", scanOf(t, after, "").whole(), scanOf(t, before, "").whole()).Marshal()
	quick, err := ParseEdits(data, Name)
	if err != nil || !quick.Accepts(path, "digest") || quick.Accepts(path, "other") || quick.Accepts("other", "digest") {
		t.Fatalf("the edit is not what is accepted (%v):\n%s", err, data)
	}
	f, _ := Parse(data, Name)
	return f
}

func TestAcceptedEditsPassAndNothingElse(t *testing.T) {
	elsewhere := files{"x.md": guide(7, steps), "y.md": guide(8, steps)}
	start := guides(release, release, release, release).with(elsewhere)
	for name, old := range map[string]*File{"no baseline": nil, "a baseline": recordAll(t, start)} {
		for _, edit := range [][2]string{{"30", "5"}, {"mirrors", "mirrers"}, {closing, prose(1)}, {"\n\n" + closing, ""}, {signing, signing + "\n\n" + prose(1)}} {
			for _, before := range []files{start, start.replace("chat room", "forum")} {
				after := before.replace(edit[0], edit[1], "a.md")
				f := accept(t, old, before, after, "a.md")
				s := scanOf(t, after, "")
				got := s.failures(f)
				if old == nil { // the identical copies failed before, and still may
					got = slices.DeleteFunc(got, func(failure string) bool {
						return strings.HasPrefix(failure, "new EXTRACT") && !strings.Contains(failure, "x.md")
					})
				}
				if len(got) != count(old == nil) {
					t.Errorf("%s, %.20q: the gate sees %q", name, edit, got)
				}
				if !s.rewrite(t, f).Accepts("a.md", "digest") {
					t.Error("a rewrite dropped the edit")
				}
			}
		}
		for _, older := range []string{"a.md", "d.md"} {
			before := start.replace("30", "60", older)
			after := before.replace("Sign every", "Never sign every", "a.md")
			failures := scanOf(t, after, "").failures(accept(t, old, before, after, "a.md"))
			if !slices.ContainsFunc(failures, func(failure string) bool { return strings.Contains(failure, older) }) {
				t.Errorf("%s: older drift in %s passes: %q", name, older, failures)
			}
		}
	}
}

func TestDriftOutsideBodiesIsAcceptedByID(t *testing.T) {
	s := scanOf(t, single, "")
	script := classify.Finding{ID: "abc", Family: "f", Drift: true, Sites: []classify.Site{{Path: "a/run.sh"}, {Path: "b/run.sh", Variant: 1}}}
	s.findings = append(s.findings, script)
	f := s.rewrite(t, Add(nil, []string{"abc"}, "meant", s.whole()))
	if known := f.Match(s.findings, s.tree).Known; known["abc"] != "meant" || s.failures(f) != nil {
		t.Errorf("known: %v", known)
	}
	if s.failures(Remove(f, []classify.Finding{script}, s.tree)) == nil {
		t.Error("it is still known once removed")
	}
	if s.findings[1].ID = "renamed"; s.failures(f) != nil {
		t.Error("it is not known after a rename")
	}
	if twice := (scan{append(s.findings, script), s.tree}); len(twice.failures(f)) != 1 {
		t.Error("the same difference in more files passes")
	}
	if s.findings[1].Family = "g"; s.failures(f) == nil {
		t.Error("another difference between the same files passes")
	}
}
