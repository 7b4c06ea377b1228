package segment

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// Fixed by default so that CI repeats; -rapid.seed=0 draws a new one.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// checkRanges checks what callers rely on: parts are whole lines in order, blocks
// share them out, and no text lies outside them.
func checkRanges(t failer, doc *Document) {
	t.Helper()
	text := indexLines(doc.Source)
	at := text.starts[text.bodyStart()]
	var inBlocks []Part
	for _, block := range doc.Blocks {
		if block.StartLine != int(block.Parts[0].StartLine) || block.EndLine != int(block.Parts[len(block.Parts)-1].EndLine) {
			t.Fatalf("block %+v does not span its parts", block)
		}
		inBlocks = append(inBlocks, block.Parts...)
	}
	if !slices.Equal(inBlocks, doc.Parts) {
		t.Fatalf("blocks hold %v, want %v", inBlocks, doc.Parts)
	}
	depth := 0
	for _, part := range doc.Parts {
		if part.Start < at || part.Start != text.starts[part.StartLine-1] || part.End != text.starts[part.EndLine] {
			t.Fatalf("part %+v overlaps another or is not its lines", part)
		}
		if gap := bytes.TrimSpace(doc.Source[at:part.Start]); len(gap) > 0 {
			t.Fatalf("%q is in no block", gap)
		}
		if depth += int(part.Nesting); depth < 0 {
			t.Fatalf("part %+v closes nothing", part)
		}
		doc.Canonical(nil, part)
		at = part.End
	}
	if rest := bytes.TrimSpace(doc.Source[at:]); len(rest) > 0 || depth != 0 {
		t.Fatalf("%q is in no block, and %d sections are open", rest, depth)
	}
}

var markdownLines = []string{
	"", "", "# Café rules", "## Two words", "Plain résumé text here.", "运行测试然后提交", "- an item", "  - nested item", "1. a step",
	"> a quote", "---", "===", "<tag a=\"b\">", "</tag>", "| a | b |", "<!--DEDUPE-BLOCK-START-->", "<!--DEDUPE-BLOCK-END-->", "<!-- dedupe:ignore -->",
}

func TestHowAFileIsSavedDoesNotMatter(t *testing.T) {
	savedAs := map[string]func(string) string{
		"BOM":                 func(s string) string { return "\ufeff" + s },
		"CRLF":                strings.NewReplacer("\n", "\r\n").Replace,
		"CR":                  strings.NewReplacer("\n", "\r").Replace,
		"trailing spaces":     strings.NewReplacer("\n", "  \n").Replace,
		"non-breaking spaces": strings.NewReplacer(" ", "\u00a0").Replace,
		"decomposed accents":  norm.NFD.String,
	}
	describe := func(t *rapid.T, source string) string {
		doc, err := Parse("a.md", []byte(source))
		if err != nil {
			t.Fatal(err)
		}
		checkRanges(t, doc)
		text := fmt.Sprint(outline(doc), canonical(doc), doc.Warnings)
		for i := range doc.Blocks {
			text += doc.ID(i)
		}
		return text
	}
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOfN(rapid.SampledFrom(markdownLines), 0, 30).Draw(t, "lines"), "\n") + "\n"
		want := describe(t, source)
		for name, save := range savedAs {
			if got := describe(t, save(source)); got != want {
				t.Fatalf("with %s:\n%q\nwant\n%q", name, got, want)
			}
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add(strings.Join(markdownLines, "\n"))
	for _, seed := range []string{"\ufeff---\r\na: b\r\n---\r\n# A", "a\rb\r===\r", "- ```\n\t```\n```", "-\n\n\t- a\n<a>\n</A>\n---", "\ufeff\ufeff#\n", "---\n---\na\r\rb"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		if doc, err := Parse("a.md", []byte(source)); err == nil && utf8.ValidString(source) {
			checkRanges(t, doc)
			checkLeanParsers(t, doc.Source)
		}
	})
}

var stockParser = parser.NewParser(parser.WithBlockParsers(append(
	slices.DeleteFunc(parser.DefaultBlockParsers(), func(p util.PrioritizedValue) bool { return p.Priority == 900 }),
	util.Prioritized(htmlParser{parser.NewHTMLBlockParser()}, 900))...))

// checkLeanParsers checks that the shortcuts move no top-level node or list item.
func checkLeanParsers(t failer, source []byte) {
	t.Helper()
	starts := func(p parser.Parser) (found []string) {
		for node := p.Parse(text.NewReader(source)).FirstChild(); node != nil; node = node.NextSibling() {
			found = append(found, fmt.Sprint(node.Kind(), bytes.Count(source[:max(0, min(node.Pos(), len(source)))], []byte("\n"))))
			for item := node.FirstChild(); item != nil && node.Kind() == ast.KindList; item = item.NextSibling() {
				found = append(found, fmt.Sprint("item", item.Pos()))
			}
		}
		return found
	}
	if got, want := starts(blockParser), starts(stockParser); !slices.Equal(got, want) {
		t.Fatalf("%q gives %v, but goldmark itself gives %v", source, got, want)
	}
}

func TestLeanParsersAgreeWithGoldmark(t *testing.T) {
	lines := append([]string{"```", "```sh", "~~~", "  ```", "    code", "- `a` b", "- **a** b", "-", "* * *", "\t- tab",
		"* star", "2. next", "   under a step", "  more", " - one in", "  <!--", "<!--", "-->", "<pre>", "````", "``` ", "  ", "**bold**", "[a]: b", "3) other", "  `a`", "`a` b", "----", "\"quoted\"", "", ""}, markdownLines...)
	rapid.Check(t, func(t *rapid.T) {
		checkLeanParsers(t, []byte(strings.Join(rapid.SliceOfN(rapid.SampledFrom(lines), 0, 60).Draw(t, "lines"), "\n")))
	})
}

// TestCommonMarkExamples reads a JSON array of {"markdown": ...}, such as the spec's own spec.json.
func TestCommonMarkExamples(t *testing.T) {
	path := os.Getenv("DEDUPE_COMMONMARK_SPEC")
	if path == "" {
		t.Skip("set DEDUPE_COMMONMARK_SPEC to the spec's examples")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var examples []struct{ Markdown string }
	if err := json.Unmarshal(data, &examples); err != nil || len(examples) == 0 {
		t.Fatalf("%s holds no examples: %v", path, err)
	}
	for _, example := range examples {
		checkRanges(t, parse(t, example.Markdown))
		checkLeanParsers(t, []byte(example.Markdown))
	}
	t.Logf("%d examples", len(examples))
}

func BenchmarkParse(b *testing.B) {
	source := []byte(strings.Repeat("## A heading\n\nSome words in a paragraph\nof two lines.\n\n- one item\n- another\n\n```sh\nmake test\n```\n\n", 1000))
	b.SetBytes(int64(len(source)))
	for b.Loop() {
		if _, err := Parse("a.md", source); err != nil {
			b.Fatal(err)
		}
	}
}
