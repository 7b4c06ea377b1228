package report

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"dedupe/classify"
	"dedupe/cmd/internal/baseline"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/history"
	"dedupe/cmd/internal/plan"
	"dedupe/cmd/internal/twins"
	"dedupe/segment/prose"
)

func TestPrintable(t *testing.T) {
	for text, want := range map[string]string{
		"plain\ttext\n":     "plain\ttext\n",
		"one\r\ntwo\rthree": "one\ntwo\\x0dthree",
		"\x1b[2J\x00\x7f":   `\x1b[2J\x00\x7f`,
		"a\u202eb\u009bc":   `a\u202eb\u009bc`,
		"bad \xff byte":     `bad \xff byte`,
		"שלום 等 👩‍💻 \ufffd": "שלום 等 👩‍💻 \ufffd",
	} {
		if got := prose.Printable(text); got != want {
			t.Errorf("Printable(%q) = %q, want %q", text, got, want)
		}
	}
}

// awkward means something to every format.
const awkward = "\x1b[2J\u009b\u202e\r</script><img src=x> <!-- {{data}} [link](x) ``` %0A\n::error::forged\n# Heading\n````\n<b>"

// awkwardFixture has that text in every field that a repository or a model fills.
func awkwardFixture() *fixture {
	x := newFixture()
	x.Diff = func(string, plan.Choice) string { return "+" + awkward }
	x.Judge, x.Next = awkward, awkward
	x.Warnings, x.Notes = []string{awkward}, []string{awkward}
	x.Skipped = []corpus.Skipped{{Path: awkward, Reason: "generated", Detail: awkward}}
	x.Mirrors = []twins.Mirror{{Source: awkward, Copy: awkward, Quoted: true},
		{Source: "s" + awkward, Copy: "c" + awkward, Differ: []string{awkward}, Missing: []string{awkward}, Entry: awkward}}
	edited := baseline.Place{Path: awkward, Line: 1, EndLine: 1, Text: awkward}
	x.Diverged = []baseline.Divergence{{Changed: []baseline.Place{edited}, Edited: edited, Command: awkward, Accept: awkward}}
	x.Stale = []baseline.Stale{{Paths: []string{awkward}, Heading: awkward, Reason: awkward}}
	for _, baselined := range []bool{false, true} {
		f := x.add(classify.ReconcileDrifted, awkward, awkward+" 30", "b"+awkward, awkward+" 45"+awkward)
		f.Source, f.Model, f.Rationale, f.CounterfactualLoss = "classifier", awkward, awkward, awkward
		f.Sites[0].HeadingChain = []string{awkward}
		f.Missed = []classify.Miss{{Commit: "abc", Subject: awkward, Paths: []string{awkward}}}
		f.Baselined, f.BaselineReason = baselined, awkward
		f.History = &history.Story{Changes: []history.Change{{Commit: history.Commit{Hash: "abc", Subject: awkward}, Path: awkward}}}
		f.Offer.Action = &plan.Action{Kind: plan.Sync, Summary: awkward, Notes: []string{awkward}}
		f.Offer.Obstacles = []plan.Obstacle{{Code: "link", Why: awkward, Instead: awkward}}
	}
	return x
}

func TestNoControlCharacterIsWritten(t *testing.T) {
	x := awkwardFixture()
	outputs := map[string]string{"one finding": x.detail(t, 0)}
	for _, format := range Formats {
		outputs[format] = x.write(t, format, Options{All: true})
	}
	for name, out := range outputs {
		if i := strings.IndexAny(out, "\x1b\r\u009b\u202e"); i >= 0 {
			t.Errorf("%s has %q", name, out[max(0, i-30):i+3])
		}
	}
}

func TestMarkdownRendersTextAsText(t *testing.T) {
	var page strings.Builder
	renderer := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	if err := renderer.Convert([]byte(awkwardFixture().write(t, "markdown", Options{All: true})), &page); err != nil {
		t.Fatal(err)
	}
	expect(t, page.String(), "&lt;img src=x&gt;", "<h2>Warnings</h2>", "!<img", "!<a ", "!<b>", "!<!--", "!<h1>Heading")
}

func TestEveryGitHubLineIsOneOfOurCommands(t *testing.T) {
	command := regexp.MustCompile(`^::(error file=[^:,]+,line=\d+,endLine=\d+,title=[^:,]+|notice title=dedupe)::`)
	out := awkwardFixture().write(t, "github", Options{})
	lines := strings.Split(strings.TrimSuffix(out, "\n"), "\n")
	for _, line := range lines {
		if !command.MatchString(line) {
			t.Errorf("stray line %q", line)
		}
	}
	if len(lines) != 3 {
		t.Errorf("got %d lines, want a divergence, a finding and the summary", len(lines))
	}
	expect(t, out, "%250A")
}

func TestJSON(t *testing.T) {
	expect(t, newFixture().write(t, "json", Options{}), `"findings": []`, `"skipped": []`, "!null")

	x := awkwardFixture()
	x.Findings[0].Offer.SiteBlocked = [][]plan.Code{nil, {"link"}}
	x.Text, x.Diff = func(classify.Site) string { panic("read the source") }, func(string, plan.Choice) string { panic("made a diff") }
	var got struct {
		Findings []struct {
			Rationale string
			Blocked   []string
			Sites     []struct{ Blocked []string }
		}
	}
	if err := json.Unmarshal([]byte(x.write(t, "json", Options{})), &got); err != nil {
		t.Fatal(err)
	}
	if f := got.Findings[0]; f.Rationale != awkward || f.Blocked == nil || f.Sites[0].Blocked != nil || len(f.Sites[1].Blocked) != 1 {
		t.Errorf("got %+v", f)
	}
}

func TestSARIFLocations(t *testing.T) {
	x := newFixture()
	x.add(classify.ReconcileDrifted, "a [1].md", "first\r\nwait 30 😀\r\nlast\r\n", "c:d é#.md", "first\r\nwait 45 😀\r\nlast\r\n")
	var log sarifLog
	if err := json.Unmarshal([]byte(x.write(t, "sarif", Options{})), &log); err != nil {
		t.Fatal(err)
	}
	result := log.Runs[0].Results[0]
	at, other := result.Locations[0].Physical, result.Related[0]
	if at.Artifact.URI != "c%3Ad%20%C3%A9%23.md" || at.Region != (sarifRegion{8, 1, 8, 11}) {
		t.Errorf("pinned to %+v", at)
	}
	if other.ID != 1 || other.Physical.Artifact.URI != "a%20%5B1%5D.md" {
		t.Errorf("related to %+v", other)
	}
	expect(t, result.Message.Text, `[a \[1\].md:7](1)`)
}

func TestAlertsSitOnTheChangedLine(t *testing.T) {
	const anchor = "one\n\ntwo, here\nthree\n"
	for text, want := range map[string]string{
		"one\n\ntwo here\nfour\n":               "line=10,endLine=10", // a word before a comma
		"one\n\nnew\nnewer\ntwo, here\nthree\n": "line=9,endLine=10",
		"one\n\nthree\n":                        "line=9,endLine=9",
		"one\n\ntwo, here\n":                    "line=9,endLine=9",
	} {
		x := newFixture()
		x.add(classify.ReconcileDrifted, "a.md", anchor, "b.md", text)
		expect(t, x.write(t, "github", Options{}), "file=b.md,"+want+",")
	}
}

func TestEveryFormatNamesTheCommitThatMissedACopy(t *testing.T) {
	x := newFixture()
	f := x.drift("a.md", "b.md")
	f.Evidence = []classify.EvidenceKind{classify.EvidenceCommit, classify.EvidenceWording}
	f.Missed = []classify.Miss{{Commit: strings.Repeat("0123456789", 4), Subject: "Wait longer", Paths: []string{"a.md"}}}
	for _, format := range []string{"text", "markdown", "html", "sarif", "github"} {
		expect(t, x.write(t, format, Options{}), "Evidence: a commit that missed a copy; wording.", "Wait longer", "missed a.md.", "dedupe sync --commit 012345678901")
	}
	expect(t, x.detail(t, 0), "dedupe sync --commit 012345678901")
	expect(t, x.write(t, "json", Options{}), `"subject":"Wait longer","paths":["a.md"]`)
	expect(t, x.write(t, "github", Options{}), "::error file=a.md,line=7,endLine=7,", "[-45-]{+30+}")
}

func TestSARIFSuitsCodeScanning(t *testing.T) {
	x := newFixture()
	x.drift("a.md", "b.md")
	x.drift("c.md", "accepted.md").Baselined = true
	expect(t, x.write(t, "sarif", Options{All: true}), "b.md", "dedupeFinding/v1", "!accepted.md", "!primaryLocationLineHash")
}

func TestWriteAlerts(t *testing.T) {
	alerts := []Alert{{Path: "a.md", StartLine: 3, EndLine: 4, Message: "Behind\n::error::x"}, {Conflict: true, Path: "go.sh", Message: "Lacking."}}
	for format, want := range map[string][]string{
		"github": {"::error file=a.md,line=3,endLine=4,", "file=go.sh,line=1,endLine=1,", "!\n::error::x", "dedupe::Two copies."},
		"sarif":  {`"ruleId": "behind"`, `"ruleId": "conflict"`, `"version": "1.2"`, "Two copies."},
	} {
		var out strings.Builder
		if err := WriteAlerts(&out, format, "1.2", alerts, "Two copies."); err != nil {
			t.Fatal(err)
		}
		expect(t, out.String(), want...)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, os.ErrClosed }

func TestWriteErrors(t *testing.T) {
	r := &crowd(2).Report
	for _, format := range Formats {
		if err := Write(fullDisk{}, format, r, Options{}); !errors.Is(err, os.ErrClosed) {
			t.Errorf("%s: got %v", format, err)
		}
	}
	if err := Write(io.Discard, "pdf", r, Options{}); err == nil || !strings.Contains(err.Error(), "sarif") {
		t.Errorf("an unknown format gives %v", err)
	}
}

func BenchmarkWrite2000(b *testing.B) {
	r := &crowd(2000).Report
	for _, format := range Formats {
		b.Run(format, func(b *testing.B) {
			for b.Loop() {
				if err := Write(io.Discard, format, r, Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
