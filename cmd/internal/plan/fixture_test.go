package plan

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"dedupe/classify"
	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/mdedit"
	"dedupe/cmd/internal/twins"
	"dedupe/journal"
	"dedupe/segment"
)

const (
	release = `Bump the version in the manifest and add a changelog entry that names every visible change.
Wait 30 minutes after the canary starts before you promote the build to the other regions.
Tag the commit, push the tag, and paste the dashboard link into the release ticket.
`
	bullets = `- Keep each migration in a file of its own, named after the table that it changes.
- Write the down step first, and try it against a copy of the staging database.
- Ask the owner of the table to read the plan before you schedule the change.
`
)

var steps = strings.NewReplacer("- Keep", "1. Keep", "- Write", "2. Write", "- Ask", "3. Ask").Replace(bullets)

// own holds paragraphs that resemble nothing else.
var own = []string{
	"Rotates expiring certificates across edge proxies.", "Drafts quarterly invoices from timesheet exports.",
	"Profiles slow warehouse queries nightly.", "Translates onboarding mail into Portuguese.",
}

// tree maps paths to contents. "-> TARGET" makes a symlink.
type tree map[string]string

// deleted is the content of a file that an edit has deleted.
const deleted = "(deleted)"

func (t tree) with(more tree) tree {
	all := maps.Clone(t)
	maps.Copy(all, more)
	return all
}

// page is the nth of some files that differ before the heading.
func page(n int, body string) string {
	return fmt.Sprintf("# Page %d\n\n%s\n\n## Cutting a release\n\n%s", n, own[n], body)
}

// pages gives each path a page with the same body.
func pages(body string, paths ...string) tree {
	files := tree{}
	for n, name := range paths {
		files[name] = page(n, body)
	}
	return files
}

const skillA, skillB, skillC = ".claude/skills/a/SKILL.md", ".claude/skills/b/SKILL.md", ".claude/skills/c/SKILL.md"

func skills(bodies ...string) tree {
	files := tree{}
	for n, body := range bodies {
		files[[]string{skillA, skillB, skillC}[n]] = page(n, body)
	}
	return files
}

// tester is what testing.T and rapid.T share.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

type fixture struct {
	t        tester
	files    tree
	corpus   *twins.Corpus
	findings []classify.Finding
}

func check(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func writeTree(t tester, files tree) string {
	dir, err := os.MkdirTemp("", "plan")
	check(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	for name, text := range files {
		name = filepath.Join(dir, name)
		check(t, os.MkdirAll(filepath.Dir(name), 0o777))
		if target, ok := strings.CutPrefix(text, "-> "); ok {
			check(t, os.Symlink(target, name))
		} else {
			check(t, os.WriteFile(name, []byte(text), 0o666))
		}
	}
	dir, err = filepath.EvalSymlinks(dir)
	check(t, err)
	return dir
}

func load(t tester, files tree) *fixture {
	c, err := corpus.Load(corpus.Root{Dir: writeTree(t, files)}, []string{"."}, corpus.Options{})
	check(t, err)
	return &fixture{t: t, files: files, corpus: twins.In(c)}
}

// analyze reads files as the scan command does.
func analyze(t tester, files tree) *fixture {
	x := load(t, files)
	var docs []*segment.Document
	for _, f := range x.corpus.Files {
		docs = append(docs, f.Doc)
	}
	analysis, err := classify.New(docs, classify.Options{RootFiles: classify.RootFileNames{Importers: agents.Importers, Originals: agents.Importable}})
	check(t, err)
	x.findings = analysis.Findings()
	return x
}

// add makes a finding by hand, so that a test does not depend on what is found.
// Each text is a variant, with a site wherever whole parts say just that.
func (x *fixture) add(f classify.Finding, texts ...string) string {
	x.t.Helper()
	f.ID = fmt.Sprint("f", len(x.findings))
	for variant, text := range texts {
		before := len(f.Sites)
		for _, file := range x.corpus.Files {
			f.Sites = append(f.Sites, sitesWith(file.Doc, text, variant)...)
		}
		if len(f.Sites) == before {
			x.t.Fatalf("no file has the text %q", text)
		}
	}
	x.findings = append(x.findings, f)
	return f.ID
}

func sitesWith(doc *segment.Document, text string, variant int) []classify.Site {
	var sites []classify.Site
	for i, first := range doc.Parts {
		for _, last := range doc.Parts[i:] {
			if mdedit.WithLF(doc.Source[first.Start:last.End]) != text {
				continue
			}
			block := doc.Blocks[slices.IndexFunc(doc.Blocks, func(b segment.Block) bool { return b.EndLine >= int(first.StartLine) })]
			sites = append(sites, classify.Site{
				Path: doc.Path, Variant: variant, HeadingChain: block.HeadingChain,
				Start: int(first.Start), End: int(last.End), StartLine: int(first.StartLine), EndLine: int(last.EndLine),
			})
		}
	}
	return sites
}

var (
	extract = classify.Finding{Verdict: classify.Extract}
	drifted = classify.Finding{Verdict: classify.ReconcileDrifted, Drift: true}
)

func (x *fixture) plan(chosen map[string]Choice) *Plan {
	p := New(x.corpus, x.findings)
	p.Choose(chosen)
	return p
}

// apply returns the files as they would be after the choices.
func (x *fixture) apply(chosen map[string]Choice) tree {
	x.t.Helper()
	changes, err := x.plan(chosen).Changes(chosen)
	check(x.t, err)
	return x.after(changes)
}

func (x *fixture) after(changes []journal.Change) tree {
	x.t.Helper()
	files := maps.Clone(x.files)
	for _, change := range changes {
		if old, exists := files[change.Path]; exists == (change.Was == journal.Absent) || old != string(change.Old) {
			x.t.Fatalf("the change to %s does not start from what is there", change.Path)
		}
		text, err := change.New()
		check(x.t, err)
		switch files[change.Path] = string(text); change.Becomes {
		case journal.Absent:
			files[change.Path] = deleted
		case journal.Symlink:
			files[change.Path] = "-> " + string(text)
		}
	}
	return files
}

// expect checks that got is the fixture's files with just these changed.
func (x *fixture) expect(got, changed tree) {
	x.t.Helper()
	want := x.files.with(changed)
	for name := range got.with(want) {
		if got[name] != want[name] {
			x.t.Fatalf("%s is\n%q\nwant\n%q", name, got[name], want[name])
		}
	}
}

// fitting approves those of some findings that can be applied together.
func (x *fixture) fitting(ids ...string) map[string]Choice {
	chosen := approve(ids...)
	waiting, err := x.plan(nil).Waiting(nil, chosen)
	check(x.t, err)
	maps.DeleteFunc(chosen, func(id string, _ Choice) bool { return waiting[id] != nil })
	return chosen
}

func approve(ids ...string) map[string]Choice {
	chosen := map[string]Choice{}
	for _, id := range ids {
		chosen[id] = Choice{}
	}
	return chosen
}

func crlf(text string) string { return mdedit.WithLineEnds(text, "\r\n") }
