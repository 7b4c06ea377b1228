package baseline

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"dedupe/classify"
	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/gate"
	"dedupe/segment"
)

// tester is what *testing.T, *testing.B and *rapid.T share.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

// files maps paths to markdown.
type files map[string]string

func (fs files) with(changes files) files {
	merged := maps.Clone(fs)
	for path, text := range changes {
		if merged[path] = text; text == "" {
			delete(merged, path)
		}
	}
	return merged
}

// replace edits the named files, or all of them.
func (fs files) replace(old, new string, paths ...string) files {
	edited := maps.Clone(fs)
	for path, text := range fs {
		if len(paths) == 0 || slices.Contains(paths, path) {
			edited[path] = strings.ReplaceAll(text, old, new)
		}
	}
	if maps.Equal(fs, edited) {
		panic("no file holds " + old)
	}
	return edited
}

// A scan is the real classifier's view of some files.
type scan struct {
	findings []classify.Finding
	tree     Tree
}

// scanOf reads the files whose path starts with under.
func scanOf(t tester, fs files, under string) scan {
	t.Helper()
	inScope := func(path string) bool { return strings.HasPrefix(path, under) }
	isRecord := func(path string) bool { return strings.HasPrefix(path, "old/") }
	byPath := map[string]*segment.Document{}
	var docs []*segment.Document
	for _, path := range slices.Sorted(maps.Keys(fs)) {
		doc, err := segment.Parse(path, []byte(fs[path]))
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		if inScope(path) {
			byPath[path], docs = doc, append(docs, doc)
		}
	}
	analysis, err := classify.New(docs, classify.Options{RootFiles: classify.RootFileNames{Importers: agents.Importers, Originals: agents.Importable}, Importance: func(path string) int { return 3 * count(!isRecord(path)) }})
	if err != nil {
		t.Fatalf("classify: %v", err)
	}
	return scan{analysis.Findings(), Tree{Doc: func(path string) *segment.Document { return byPath[path] }, InScope: inScope, IsRecord: isRecord}}
}

func (s scan) gated() []classify.Finding {
	return slices.DeleteFunc(slices.Clone(s.findings), func(f classify.Finding) bool { return !gate.Gated(f) })
}

func (s scan) whole() Scan { return Scan{s.tree, s.findings} }

func (s scan) add(old *File, findings ...classify.Finding) *File {
	var ids []string
	for _, f := range findings {
		ids = append(ids, f.ID)
	}
	return Add(old, ids, "", s.whole())
}

// rewrite goes through the stored bytes, as the command does.
func (s scan) rewrite(t tester, old *File) *File {
	t.Helper()
	f, err := Parse(Rewrite(old, s.gated(), s.whole(), nil).Marshal(), Name)
	if err != nil {
		t.Fatalf("a written baseline does not parse: %v", err)
	}
	return f
}

// failures lists what would fail the gate on any finding.
func (s scan) failures(f *File) []string {
	result := f.Match(s.findings, s.tree)
	var failures []string
	for _, d := range result.Diverged {
		failures = append(failures, fmt.Sprint("diverged ", d.Changed, d.Unchanged))
	}
	for _, finding := range s.gated() {
		if _, known := result.Known[finding.ID]; !known {
			text := fmt.Sprint("new ", finding.Verdict)
			for _, site := range finding.Sites {
				text += fmt.Sprintf(" %s:%d-%d/%d", site.Path, site.StartLine, site.EndLine, site.Variant)
			}
			failures = append(failures, text)
		}
	}
	return failures
}

// divergences lists the id, the changed places and the others of each.
func (s scan) divergences(f *File) (all []string) {
	for _, d := range f.Match(s.findings, s.tree).Diverged {
		all = append(all, d.FindingID+" "+placesOf(d))
	}
	return all
}

func placesOf(d Divergence) string {
	var names [2][]string
	for n, places := range [][]Place{d.Changed, d.Unchanged} {
		for _, p := range places {
			names[n] = append(names[n], fmt.Sprint(p.Path, ":", p.Line))
		}
	}
	return fmt.Sprint(names[0], names[1])
}

// prose returns a paragraph of made-up words that no other seed shares.
func prose(seed int) string {
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	words := make([]string, 26)
	for n := range words {
		for range 3 {
			words[n] += string("bdfgklmnprstvz"[random.IntN(14)]) + string("aeiou"[random.IntN(5)])
		}
	}
	return strings.Join(words, " ") + "."
}

// guide returns a file with text of its own on either side of a section.
func guide(own int, section string) string {
	return fmt.Sprintf("# Guide %d\n\n%s\n\n## Releasing\n\n%s\n\n## Notes %[1]d\n\n%[4]s\n", own, prose(1000+own), section, prose(2000+own))
}

// guides returns a.md, b.md and so on.
func guides(sections ...string) files {
	fs := files{}
	for n, section := range sections {
		fs[string(rune('a'+n))+".md"] = guide(n, section)
	}
	return fs
}

const (
	tagging = "Tag the commit with the new version and push the tag, then wait 30 minutes for the mirrors to catch up before you announce anything to the mailing list or the chat room."
	signing = "Sign every archive with the project key, upload the signatures beside the archives, and check that a fresh machine can verify each download from the public address."
	closing = "Close the milestone, move whatever is unfinished to the next one, and thank each first-time contributor by name in the notes that go out with the announcement."
	steps   = "- Update the changelog with every merged change\n- Bump the version in the manifest file\n- Build the archives on a clean machine\n- Publish the archives to the download page"
	release = tagging + "\n\n" + signing + "\n\n" + closing
)
