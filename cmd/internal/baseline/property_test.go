package baseline

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may still choose another
	os.Exit(m.Run())
}

// A project is files made of sections, each a list of paragraphs. Sections of one
// topic are copies.
type project []projectFile

type projectFile struct {
	path, preface string
	sections      []topic
}

type topic struct {
	id         int // negative for a file's own text
	heading    string
	paragraphs []string
}

// drawProject always has topic 0 in its first two files.
func drawProject(t *rapid.T) project {
	var topics []topic
	for id := range rapid.IntRange(1, 4).Draw(t, "topics") {
		shared := topic{id: id, heading: fmt.Sprint("Topic ", id)}
		lead := rapid.SampledFrom([]string{"", "", "- ", "NEVER "}).Draw(t, "lead")
		for n := range rapid.IntRange(1, 4).Draw(t, "paragraphs") {
			shared.paragraphs = append(shared.paragraphs, lead+prose(10*id+n))
		}
		topics = append(topics, shared)
	}
	p := make(project, rapid.IntRange(2, 5).Draw(t, "files"))
	for n := range p {
		p[n].path = fmt.Sprintf("dir%d/guide.md", n)
		for _, shared := range topics {
			if own := 100 + 10*n + shared.id; shared.id == 0 || rapid.Bool().Draw(t, "own text") {
				p[n].sections = append(p[n].sections, topic{-1, fmt.Sprint("Own ", own), []string{prose(own)}})
			}
			if shared.id == 0 && n < 2 || rapid.Bool().Draw(t, "has copy") {
				p[n].sections = append(p[n].sections, shared)
			}
		}
	}
	return p
}

func (p project) files() files {
	fs := files{}
	for _, doc := range p {
		fs[doc.path] = doc.preface
		for _, s := range doc.sections {
			fs[doc.path] += "## " + s.heading + "\n\n" + strings.Join(s.paragraphs, "\n\n") + "\n\n"
		}
	}
	return fs
}

var (
	smallEdits = []string{"typo", "insert"}
	allEdits   = []string{"typo", "insert", "rewrite", "delete"}
)

// drawEdit returns a change to a topic's paragraphs that leaves at least one.
func drawEdit(t *rapid.T, kinds []string) func([]string) []string {
	kind, where := rapid.SampledFrom(kinds).Draw(t, "edit"), rapid.IntRange(0, 11).Draw(t, "where")
	return func(old []string) []string {
		edited, at := slices.Clone(old), where%len(old)
		switch {
		case kind == "rewrite":
			edited[at] = prose(900)
		case kind == "insert" && at > 0:
			edited = slices.Insert(edited, at, prose(901))
		case kind == "delete" && len(old) > 1:
			edited = slices.Delete(edited, at, at+1)
		default:
			edited[at] = strings.Replace(edited[at], ".", "s.", 1)
		}
		return edited
	}
}

func (p project) edit(id int, change func([]string) []string) {
	for _, doc := range p {
		for n, s := range doc.sections {
			if s.id == id {
				doc.sections[n].paragraphs = change(s.paragraphs)
			}
		}
	}
}

func TestHarmlessEditsNeverFail(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProject(t)
		f := scanOf(t, p.files(), "").rewrite(t, nil)
		edits := allEdits // a text cannot be followed once both its place and its words are new
		for n := range p {
			switch doc := &p[n]; rapid.SampledFrom([]string{"none", "shift", "rename", "heading"}).Draw(t, "change") {
			case "shift":
				doc.preface = "A line of its own.\n\n"
			case "rename":
				doc.path = fmt.Sprintf("moved%d/page.md", len(p)-n)
				edits = smallEdits
			case "heading":
				doc.sections[rapid.IntRange(0, len(doc.sections)-1).Draw(t, "section")].heading += " renamed"
				edits = smallEdits
			}
		}
		if rapid.Bool().Draw(t, "edit all") {
			p.edit(rapid.IntRange(0, 3).Draw(t, "topic"), drawEdit(t, edits))
		}
		if rapid.Bool().Draw(t, "delete a file") {
			p = p[1:]
		}
		if failures := scanOf(t, p.files(), "").failures(f); failures != nil {
			t.Fatalf("the gate fails: %q", failures)
		}
	})
}

func TestOneSidedEditsAlwaysFail(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProject(t)
		f := scanOf(t, p.files(), "").rewrite(t, nil)
		side := rapid.IntRange(0, 1).Draw(t, "side")
		p[side:side+1].edit(0, drawEdit(t, allEdits))
		after := scanOf(t, p.files(), "")
		if len(f.Match(after.findings, after.tree).Diverged) == 0 {
			t.Fatalf("no divergence; the gate sees %q", after.failures(f))
		}
	})
}

func TestNewCopiesAlwaysFail(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProject(t)
		f := scanOf(t, p.files(), "").rewrite(t, nil)
		from, to := p[rapid.IntRange(0, len(p)-1).Draw(t, "from")], &p[rapid.IntRange(0, len(p)-1).Draw(t, "to")]
		copied := rapid.SampledFrom(from.sections).Draw(t, "section")
		to.sections = slices.Insert(to.sections, rapid.IntRange(0, len(to.sections)).Draw(t, "at"), copied)
		if scanOf(t, p.files(), "").failures(f) == nil {
			t.Fatal("the gate passes")
		}
	})
}
