package baseline

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"dedupe/classify"
	"dedupe/cmd/internal/gate"
)

type change struct {
	name          string
	before, after files
}

var (
	single   = guides(tagging, tagging)
	three    = guides(release, release, release)
	list     = guides(steps, steps)
	slower   = strings.Replace(release, "30", "45", 1)
	drifting = guides(release, release, slower)
	passages = guides(prose(1)+"\n\n"+tagging+"\n\n"+prose(2), prose(3)+"\n\n"+tagging+"\n\n"+prose(4))
	sections = tagging + "\n\n## Signing\n\n" + signing + "\n\n## Closing\n\n" + closing
	runs     = guides(sections, sections)
	twins    = files{"a.md": guide(0, release), "b.md": guide(0, release)}
	siblings = files{"AGENTS.md": guide(0, tagging) + "\n## Last\n\n" + signing + "\n", "CLAUDE.md": guide(1, tagging) + "\n## Last\n\n" + signing + "\n"}
	guarded  = guides("NEVER skip this. "+release, "NEVER skip this. "+release)
	chinese  = guides(slices.Repeat([]string{"发布之前先给提交打上新版本的标签并推送，然后等待三十分钟让镜像同步完成，最后再到邮件列表和聊天室里宣布这次发布的内容。"}, 2)...)
	// a.md has a section that is like the copy but was never a finding with it.
	lookalike = guides(tagging+"\n\n## Previews\n\n"+strings.Replace(tagging, "chat room", "chat rooms", 1), tagging, tagging)
)

func TestKnownFindingsStayQuiet(t *testing.T) {
	for _, c := range []change{
		{"lines shift", three, three.replace("# Guide", "Preface.\n\n# Guide")},
		{"lines shift in one file", twins, twins.replace("# Guide", "Preface.\n\n# Guide", "a.md")},
		{"text beside a passage changes", passages, passages.replace(prose(1), prose(5)+"\n\n"+prose(6))},
		{"one copy is rewrapped and gets CRLF", three, three.replace(", ", ",\n", "a.md").replace("\n", "\r\n", "a.md")},
		{"bullets become numbers", list, list.replace("- ", "1. ", "a.md")},
		{"a file is renamed", three, three.with(files{"a.md": "", "z/new.md": three["a.md"]})},
		{"every file is renamed", drifting, files{"z.md": drifting["a.md"], "y.md": drifting["b.md"], "x.md": drifting["c.md"]}},
		{"a heading is renamed", three, three.replace("## Releasing", "## Shipping", "b.md")},
		{"a heading inside a run is renamed", runs, runs.replace("## Signing", "## Keys", "b.md")},
		{"a file is deleted", three, three.with(files{"a.md": ""})},
		{"a section is deleted", three, three.replace("## Releasing\n\n"+release, "", "a.md")},
		{"a passage is deleted", passages, passages.replace(tagging, "", "a.md")},
		{"a copy becomes a pointer", three, three.replace(release, "Before going on, read [the release steps](b.md) and follow them as written.", "a.md")},
		{"a copy beside a lookalike is deleted", lookalike, lookalike.replace("## Releasing\n\n"+tagging, "", "a.md")},
		{"a copy is marked as ignored", three, three.replace("## Releasing", "<!-- dedupe:ignore -->\n## Releasing", "a.md")},
		{"the anchor goes", guides(release, release, slower, strings.Replace(release, "30", "60", 1)),
			guides(release, release, slower, strings.Replace(release, "30", "60", 1)).with(files{"a.md": "", "b.md": ""})},
		{"all get one edit", single, single.replace("30", "45")},
		{"all get one edit in Chinese", chinese, chinese.replace("三十", "四十")},
		{"all get one edit and a new heading", single, single.replace("30", "45").replace("Releasing", "Shipping")},
		{"all get one edit and a new name", single, files{"x.md": guide(0, tagging), "y.md": guide(1, tagging)}.replace("30", "45")},
		{"all are rewritten alike", passages, passages.replace(tagging, closing)},
		{"all get a new step", list, list.replace("page", "page\n- Announce the release")},
		{"all get a new paragraph", passages, passages.replace(tagging, tagging+"\n\n"+signing)},
		{"all lose their last paragraph", three, three.replace(closing, "")},
		{"all get an edit at the end of a run", runs, runs.replace("milestone", "sprint")},
		{"all lose the end of a run", runs, runs.replace("## Closing\n\n"+closing, "")},
		{"whole files all get a new section", twins, twins.replace(prose(2000), prose(2000)+"\n\n## More\n\n"+prose(9))},
		{"siblings get one edit", siblings, siblings.replace("30", "45")},
		{"protected copies get one edit", guarded, guarded.replace("30", "45")},
		{"both sides of drift get one edit", drifting, drifting.replace("milestone", "sprint")},
		{"both sides get one edit beside the difference", drifting, drifting.replace("minutes", "seconds")},
		{"drift is synced", drifting, three},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := recordAll(t, c.before)
			if failures := scanOf(t, c.after, "").failures(f); failures != nil {
				t.Errorf("the gate fails: %q", failures)
			}
		})
	}
}

func recordAll(t *testing.T, fs files) *File {
	t.Helper()
	before := scanOf(t, fs, "")
	f := before.rewrite(t, nil)
	if failures := before.failures(f); len(f.stored.Entries) == 0 || failures != nil {
		t.Fatalf("a fresh baseline of %d entries leaves %q", len(f.stored.Entries), failures)
	}
	return f
}

func TestEditToSomeCopiesDiverges(t *testing.T) {
	for _, c := range []change{
		{"a number", single, single.replace("30", "45", "a.md")},
		{"one letter", single, single.replace("mirrors", "mirrers", "a.md")},
		{"one comma", three, three.replace("key,", "key", "b.md")},
		{"letter case", passages, passages.replace("Tag the", "tag the", "b.md")},
		{"one character of Chinese", chinese, chinese.replace("三十", "四十", "a.md")},
		{"two of three", three, three.replace("30", "45", "a.md", "b.md")},
		{"each differently", single, single.replace("30", "45", "a.md").replace("30", "60", "b.md")},
		{"the edge of each differently", three, three.replace(closing, prose(1), "a.md").replace(closing, prose(2))},
		{"the last paragraph rewritten", three, three.replace(closing, prose(1), "a.md")},
		{"the first paragraph deleted", three, three.replace(tagging, "", "a.md")},
		{"a whole section rewritten", three, three.replace(release, prose(1), "a.md")},
		{"a whole passage rewritten", passages, passages.replace(tagging, prose(9), "a.md")},
		{"paragraphs swapped", three, three.replace(tagging+"\n\n"+signing, signing+"\n\n"+tagging, "a.md")},
		{"a sentence appended to the section", three, three.replace(closing, closing+"\n\nSkip this on Fridays.", "a.md")},
		{"a step appended", list, list.replace("page", "page\n- Rest", "a.md")},
		{"a section of a run deleted", runs, runs.replace("## Closing\n\n"+closing, "", "a.md")},
		{"a section appended to a whole file", twins, twins.with(files{"a.md": twins["a.md"] + "\n## More\n\nText.\n"})},
		{"a typo under a new heading", single, single.replace("mirrors", "mirrers", "a.md").replace("Releasing", "Shipping", "a.md")},
		{"a typo in a renamed file", three, three.with(files{"a.md": "", "z.md": strings.Replace(three["a.md"], "30", "31", 1)})},
		{"a typo beside a lookalike", lookalike, lookalike.replace(tagging, tagging+"!", "a.md")},
		{"a typo in a sibling", siblings, siblings.replace("archives", "archivs", "CLAUDE.md")},
		{"a typo in protected text", guarded, guarded.replace("archives", "archivs", "a.md")},
		{"the drifted side again", drifting, drifting.replace("45", "50")},
		{"the drifted side elsewhere", drifting, drifting.replace("milestone", "milestones", "c.md")},
		{"the whole anchor of drift", drifting, drifting.replace("milestone", "sprint", "a.md", "b.md")},
		{"one of the anchor joins the drift", drifting, drifting.replace("30", "45", "a.md")},
	} {
		t.Run(c.name, func(t *testing.T) {
			f, after := recordAll(t, c.before), scanOf(t, c.after, "")
			if len(f.Match(after.findings, after.tree).Diverged) == 0 {
				t.Errorf("no divergence; the gate sees %q", after.failures(f))
			}
			if failures := after.failures(after.rewrite(t, f)); failures != nil {
				t.Errorf("a rewrite leaves %q", failures)
			}
		})
	}
}

func TestNewCopyIsNotKnown(t *testing.T) {
	underRun := runs.with(files{"c.md": guide(2, closing)})
	besideOne := guides(tagging+"\n\n"+signing, tagging+"\n\n"+prose(1))
	for _, c := range []change{
		{"in a new file", single, guides(tagging, tagging, tagging)},
		{"in the same file", single, single.with(files{"a.md": single["a.md"] + "\n## Again\n\n" + tagging + "\n"})},
		{"of one paragraph", three, three.with(files{"d.md": guide(9, signing)})},
		{"after one edit to all", single, guides(tagging, tagging, tagging).replace("30", "45")},
		{"beside a rename", single, single.with(files{"a.md": "", "x.md": single["a.md"], "y.md": guide(9, tagging)})},
		{"that has drifted", three, guides(release, release, release, slower)},
		{"of the drifted side", drifting, guides(release, release, slower, slower)},
		{"of the next section", single, single.replace("## Notes 1\n\n"+prose(2001), "## Notes 0\n\n"+prose(2000))},
		{"of the next paragraph", besideOne, besideOne.replace(prose(1), signing)},
		{"under the same heading as a run's", underRun, underRun.replace("# Guide 0\n\n", "# Guide 0\n\n## Closing\n\n"+closing+"\n\n## Intro\n\n")},
		{"between siblings", siblings, siblings.replace(prose(2001), prose(2000))},
	} {
		t.Run(c.name, func(t *testing.T) {
			failures := scanOf(t, c.after, "").failures(recordAll(t, c.before))
			if len(failures) == 0 || slices.ContainsFunc(failures, func(f string) bool { return !strings.HasPrefix(f, "new ") }) {
				t.Errorf("the gate sees %q, want only new findings", failures)
			}
		})
	}
}

func TestDivergenceNamesPlacesAndFinding(t *testing.T) {
	after := scanOf(t, drifting, "")
	drift := after.findings[slices.IndexFunc(after.findings, func(f classify.Finding) bool { return f.Drift })]
	want := []string{drift.ID + " [c.md:7] [a.md:7 b.md:7]"}
	if got := after.divergences(recordAll(t, three)); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestStale(t *testing.T) {
	for _, c := range []struct {
		change
		under string
		want  []Stale
	}{
		{change{"one copy is left", single, single.with(files{"a.md": ""})}, "", []Stale{{[]string{"a.md", "b.md"}, "Guide 0 > Releasing", ""}}},
		{change{"drift is synced", guides(release, slower), guides(release, release)}, "", []Stale{{[]string{"a.md", "b.md"}, "Guide 0 > Releasing", ""}}},
		{change{"two copies are left", three, three.with(files{"a.md": ""})}, "", nil},
		{change{"the other copy is not scanned", single, single}, "a", nil},
	} {
		after := scanOf(t, c.after, c.under)
		if got := recordAll(t, c.before).Match(after.findings, after.tree).Stale; !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestGated(t *testing.T) {
	sites := func(variants ...int) (sites []classify.Site) {
		for _, variant := range variants {
			sites = append(sites, classify.Site{Variant: variant})
		}
		return sites
	}
	for _, c := range []struct {
		finding classify.Finding
		want    bool
	}{
		{classify.Finding{Source: "rules", Sites: sites(0, 0)}, true},
		{classify.Finding{Source: "unjudged", Sites: sites(0, 0)}, true},
		{classify.Finding{Source: "mechanical_floor", Sites: sites(0, 0, 1)}, true},
		{classify.Finding{Source: "mechanical_floor", Sites: sites(0, 1), Drift: true}, true},
		{classify.Finding{Source: "mechanical_floor", Sites: sites(0, 1)}, false},
		{classify.Finding{Source: "unjudged", Sites: sites(0, 0, 1)}, false},
	} {
		if got := gate.Gated(c.finding); got != c.want {
			t.Errorf("Gated(%+v) = %v", c.finding, got)
		}
	}
}
