package baseline

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"dedupe/classify"
)

func withReason(f *File, reason string) *File {
	entries := slices.Clone(f.stored.Entries)
	for n := range entries {
		entries[n].Reason = reason
	}
	return &File{stored{Entries: entries}}
}

func TestBytesSurviveLineShiftsAndOrder(t *testing.T) {
	fs := drifting.with(files{"x.md": guide(7, steps), "y.md": guide(8, steps)})
	shifted := scanOf(t, fs.replace("# Guide", "Preface.\n\n# Guide").replace("\n", "\r\n"), "")
	slices.Reverse(shifted.findings)
	if before, after := recordAll(t, fs).Marshal(), shifted.rewrite(t, nil).Marshal(); !bytes.Equal(before, after) {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
}

func TestReasonSurvivesRewrites(t *testing.T) {
	const reason = "These <skills> ship alone"
	unrelated := files{"x.md": guide(7, steps), "y.md": guide(8, steps)}
	for _, after := range []files{
		three,
		three.replace("30", "45"),
		three.replace("30", "45", "a.md"),
		three.with(files{"a.md": "", "z.md": three["a.md"]}),
		guides(release, release, release, release),
	} {
		s := scanOf(t, after.with(unrelated), "")
		known := s.rewrite(t, withReason(recordAll(t, three), reason)).Match(s.findings, s.tree).Known
		for _, f := range s.gated() {
			want := reason
			if f.Sites[0].Path == "x.md" {
				want = ""
			}
			if got, ok := known[f.ID]; !ok || got != want {
				t.Errorf("finding in %s has reason %q (known: %v), want %q", f.Sites[0].Path, got, ok, want)
			}
		}
	}
}

func TestRewriteOfSomePaths(t *testing.T) {
	fs := files{
		"in/a.md": guide(0, release), "in/b.md": guide(1, release), "out/c.md": guide(2, release),
		"out/x.md": guide(3, steps), "out/y.md": guide(4, steps),
	}
	f := recordAll(t, fs)
	if got := scanOf(t, fs, "in/").rewrite(t, f); !bytes.Equal(got.Marshal(), f.Marshal()) {
		t.Errorf("nothing changed, but the file became\n%s", got.Marshal())
	}

	edited := fs.replace("30", "45", "in/a.md")
	inside := scanOf(t, edited, "in/")
	f = inside.rewrite(t, f)
	if failures := inside.failures(f); failures != nil {
		t.Errorf("the rewritten paths still fail: %q", failures)
	}
	if failures := scanOf(t, edited.replace("30", "31", "out/c.md"), "").failures(f); failures == nil {
		t.Error("a copy outside the rewritten paths is no longer watched")
	}
	if failures := scanOf(t, edited, "out/").failures(f); failures != nil {
		t.Errorf("entries outside the rewritten paths were lost: %q", failures)
	}
}

func TestRewriteDropsStaleEntries(t *testing.T) {
	if f := scanOf(t, single.with(files{"a.md": ""}), "").rewrite(t, recordAll(t, single)); len(f.stored.Entries) != 0 {
		t.Errorf("left:\n%s", f.Marshal())
	}
}

func TestAddAndRemove(t *testing.T) {
	fs := single.with(files{"x.md": guide(7, steps), "y.md": guide(8, steps)})
	s := scanOf(t, fs, "")
	first, second := s.findings[:1], s.findings[1:]
	isKnown := func(f *File) (known []bool) {
		for _, finding := range s.findings {
			_, ok := f.Match(s.findings, s.tree).Known[finding.ID]
			known = append(known, ok)
		}
		return known
	}
	one := s.add(nil, first...)
	both := s.add(s.add(one, second...), s.findings...)
	got := fmt.Sprint(isKnown(nil), isKnown(one), isKnown(both), len(both.stored.Entries), isKnown(Remove(both, first, s.tree)), isKnown(Remove(one, second, s.tree)))
	if want := "[false false] [true false] [true true] 2 [false true] [true false]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}

	s = scanOf(t, fs.replace("30", "45", "a.md"), "")
	if failures := s.failures(s.add(both, s.findings...)); failures != nil {
		t.Errorf("keeping the drift leaves %q", failures)
	}
}

func TestKeptPairOfDifferentTextsIsKnownUntilOneChanges(t *testing.T) {
	fs := guides(tagging, strings.Replace(tagging, "mirrors", "mirrers", 1))
	s := scanOf(t, fs, "")
	f := s.add(nil, s.findings...)
	if known := f.Match(s.findings, s.tree).Known; len(s.findings) != 1 || len(known) != 1 {
		t.Fatalf("%d of %d findings are known", len(known), len(s.findings))
	}
	s = scanOf(t, fs.replace("chat", "chatter", "a.md"), "")
	if known := f.Match(s.findings, s.tree).Known; len(s.findings) != 1 || len(known) != 0 {
		t.Errorf("after an edit, %d of %d findings are known", len(known), len(s.findings))
	}
}

// The samples pin the fingerprints as well as the keys.
func TestFormats(t *testing.T) {
	for _, name := range []string{"baseline-v1.json", "baseline-v2.json"} {
		t.Run(name, func(t *testing.T) { checkSample(t, readSample(t, name)) })
	}
}

func TestFormatVersion2(t *testing.T) {
	f := readSample(t, "baseline-v2.json")
	s := scanOf(t, sharedSample.replace("'a'", `"a"`, "e.md").replace("*all*", "_all_", "e.md").replace("desktop", "tablet"), "")
	s.findings = append(s.findings, classify.Finding{ID: "5c1d0e7a9b32", Drift: true})
	if failures := s.failures(f); failures != nil || !f.Accepts("d.md", "0a1b2c3d") || !f.AcceptsUnread("legacy.md") {
		t.Errorf("something was lost; the gate sees %q", failures)
	}
	if scanOf(t, sharedSample.replace("archives", "files", "e.md"), "").divergences(f) == nil {
		t.Error("an edit to shared words passes")
	}
}

func readSample(t *testing.T, name string) *File {
	t.Helper()
	data, err := os.ReadFile("../../../testdata/formats/" + name)
	if err != nil {
		t.Fatal(err)
	}
	f, err := Parse(data, Name)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func checkSample(t *testing.T, f *File) {
	moved := files{"x.md": guide(0, tagging), "y.md": guide(1, tagging)}.replace("30", "45")
	for _, fs := range []files{sampleFiles, sampleFiles.replace("milestone", "sprint").replace(tagging, tagging+"!", "a.md", "b.md")} {
		s := scanOf(t, fs, "")
		if failures := s.failures(f); failures != nil || len(s.gated()) == 0 {
			t.Errorf("%d findings, of which these fail: %q", len(s.gated()), failures)
		}
	}
	if failures := scanOf(t, moved, "").failures(f); failures != nil {
		t.Errorf("the sketch no longer finds its text: %q", failures)
	}
	if scanOf(t, sampleFiles.replace("mirrors", "mirrers", "a.md"), "").failures(f) == nil {
		t.Error("an edit to one copy passes")
	}
}

var sampleFiles = passages.with(files{
	"c.md": guide(2, steps+"\n\n"+closing),
	"d.md": guide(3, strings.Replace(steps, "- Build the archives on a clean machine\n", "", 1)+"\n\n"+closing),
})

var sharedSample = sampleFiles.with(files{
	"e.md": guide(4, mondays+" "+signing+" Check *all* of them.\n\n```js\nsign(['a'])\n```"),
	"f.md": guide(5, fridays+" "+signing+" Check *all* of them.\n\n```js\nsign(['a'])\n```"),
})

func TestParse(t *testing.T) {
	good := string(recordAll(t, single).Marshal())
	for text, want := range map[string]string{
		"\ufeff" + strings.ReplaceAll(good, "\n", "\r\n"): "",
		string((*File)(nil).Marshal()):                    "",
		"":                                                "b.json: it is empty or cut short",
		good[:len(good)/2]:                                "b.json: it is empty or cut short",
		good + "}":                                        "b.json: text follows",
		"[]":                                              "b.json:1: unexpected array",
		"{}":                                              `b.json: it has no valid "version"`,
		"{\n\n,}":                                         "b.json:3: invalid character",
		`{"version": 3, "other": 1}`:                      "b.json: written in format 3",
		`{"version": 1, "entries": [{}]}`:                 "b.json: entry 1 lacks",
		"{\n<<<<<<< HEAD\n":                               "b.json:2: unresolved merge conflict",
		strings.Replace(good, `"reason"`, `"why"`, 1):       `b.json: unknown field "why"`,
		strings.Replace(good, `"parts":"`, `"parts":"x`, 1): "is not a fingerprint",
	} {
		if _, err := Parse([]byte(text), "b.json"); (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("Parse(%.40q) = %v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	s := scanOf(f, drifting, "")
	f.Add(s.rewrite(f, nil).Marshal())
	f.Add([]byte(`{"version":1,"entries":[{"extent":"file","texts":[{"parts":"0","sections":-1,"copies":[{"path":"a.md"},{"path":"/"}]}]}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		old, err := Parse(data, Name)
		if err != nil {
			return
		}
		old.Match(s.findings, s.tree)
		if failures := s.failures(s.rewrite(t, old)); failures != nil {
			t.Errorf("a rewrite leaves %q", failures)
		}
	})
}

func BenchmarkMatch(b *testing.B) {
	for _, copies := range []int{500, 5000} {
		spread, renamed := files{}, files{}
		for n := range copies {
			spread[fmt.Sprintf("a/%d.md", n)], renamed[fmt.Sprintf("b/%d.txt.md", n)] = guide(10*n, release), guide(10*n, release)
		}
		var page strings.Builder
		for n := range copies {
			page.WriteString("## Again\n\n" + tagging + "\n\n## Other\n\n" + prose(n) + "\n\n")
		}
		variants := maps.Clone(spread)
		for n := 0; n < copies; n += 2 {
			words := strings.Split(release, " ")
			words[n%len(words)], words[n/len(words)%len(words)] = prose(n)[:6], prose(n)[7:13]
			variants[fmt.Sprintf("a/%d.md", n)] = guide(10*n, strings.Join(words, " "))
		}
		oneFile := files{"a.md": page.String()}
		for _, c := range []change{
			{"unchanged", spread, spread}, {"renamed", spread, renamed}, {"edited", spread, spread.replace("30", "45")},
			{"variants", variants, variants.replace("chat", "chart", "a/1.md")},
			{"one-file", oneFile, oneFile.replace("30", "45")},
		} {
			b.Run(fmt.Sprint(c.name, "/", copies), func(b *testing.B) {
				f, after := scanOf(b, c.before, "").rewrite(b, nil), scanOf(b, c.after, "")
				for b.Loop() {
					if result := f.Match(after.findings, after.tree); len(result.Known)+len(result.Diverged) == 0 {
						b.Fatal("nothing is known")
					}
				}
			})
		}
	}
}
