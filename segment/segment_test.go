package segment

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func parse(t testing.TB, source string) *Document {
	t.Helper()
	doc, err := Parse("a.md", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

// outline shows each block as "bucket start-end".
func outline(doc *Document) string {
	var blocks []string
	for _, b := range doc.Blocks {
		text := fmt.Sprintf("%s %d-%d", b.BucketKey, b.StartLine, b.EndLine)
		if b.Ignored {
			text += " ignored"
		}
		blocks = append(blocks, strings.TrimSpace(text))
	}
	return strings.Join(blocks, "; ")
}

func TestBlocks(t *testing.T) {
	for _, c := range []struct{ name, source, want string }{
		{"empty", "", ""},
		{"preamble and levels", "intro\n\n# A\ntext\n\n### B\n\nmore\n\n", "1-1; a 3-4; b 6-8"},
		{"no final newline", "# A\ntext", "a 1-2"},
		{"yaml front matter", "---\nname: x\n# comment\n---\n# A\n", "a 5-5"},
		{"toml front matter", "+++\n# comment\n+++\ntext\n", "4-4"},
		{"front matter after a blank line", "\n---\nname: x\n---\ntext\n", "5-5"},
		{"a rule is not front matter", "---\n\ntext\n", "1-3"},
		{"setext", "One\ntwo\n===\ntext\n\nThree\n---\n", "one two 1-4; three 6-7"},
		{"link definition above a rule", "[a]: b\n---\n", "1-2"},
		{"heading in a fence, list or quote", "# A\n```\n# no\n```\n- # no\n> # no\n", "a 1-6"},
		{"longer fence around a fence", "````md\n```sh\n# no\n```\n````\n# A\n", "1-5; a 6-6"},
		{"heading straight under a tag", "<step n=\"1\">\n## A\ntext\n</step>\nafter\n", "step 1-1; a 2-4; 5-5"},
		{"fence straight under a tag", "<x>\n```\n\n# no\n```\n</x>\n", "x 1-6"},
		{"tag closed straight after a list", "# A\n<x>\n- item\n</x>\nmore\n", "a 1-1; x 2-4; a 5-5"},
		{"nested tags", "<a>\none\n<b>\ntwo\n</b>\n</a>\n", "a 1-2; b 3-6"},
		{"tag with no partner", "# A\n<br>\ntext\n", "a 1-3"},
		{"region", "# A\nx\n<!--DEDUPE-BLOCK-START-->\n## B\ny\n<!--DEDUPE-BLOCK-END-->\nz\n", "a 1-2; a 3-6; a 7-7"},
		{"ignore a heading", "# A\n<!-- dedupe:ignore -->\n## B\nx\n## C\n", "a 1-2; b 3-4 ignored; c 5-5"},
		{"ignore the rest of a block", "# A\n<!-- dedupe:ignore -->\nx\n## C\n", "a 1-2; a 3-3 ignored; c 4-4"},
		{"ignore a whole tag", "<!-- dedupe:ignore -->\n<x>\n# A\n</x>\n# B\n", "1-1; x 2-2 ignored; a 3-4 ignored; b 5-5"},
		{"bucket key", "##  **When** to   `use` [it](x.md) _now_?! ##\n", "when to use it now 1-1"},
		{"snake case in a heading", "# final_emphasis_tag\n", "final_emphasis_tag 1-1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			doc := parse(t, c.source)
			if got := outline(doc); got != c.want {
				t.Errorf("blocks are %q, want %q", got, c.want)
			}
			if len(doc.Warnings) > 0 {
				t.Errorf("unexpected warnings %q", doc.Warnings)
			}
			checkRanges(t, doc)
		})
	}
}

func TestWarnings(t *testing.T) {
	for source, want := range map[string]string{
		"# A\n\n```sh\ncode\n# hidden\n":           "3: code fence is never closed",
		"---\na: b\n---\n```\n":                    "4: code fence is never closed",
		"- item\n  ```\n  code\n":                  "2: code fence is never closed",
		"```md\n```sh\nx\n```\n":                   "2: code fence opens inside",
		"text\n\n<!--DEDUPE-BLOCK-START-->\nx\n":   "3: region is never closed",
		"text\n\n<!-- DEDUPE-BLOCK-END -->\nend\n": "3: region marker has no partner",
	} {
		if got := parse(t, source).Warnings; len(got) != 1 || !strings.HasPrefix(got[0], want) {
			t.Errorf("%q: warnings are %q, want %q", source, got, want)
		}
	}
}

func TestID(t *testing.T) {
	const section = "## Release Steps:\n\n  First LINE \n\nsecond\nthird\nfourth\n"
	doc := parse(t, "# Top\n"+section+section)
	sum := sha256.Sum256([]byte("a.md\x1frelease steps\x1fTop/Release Steps:\x1ffirst line\x1fsecond\x1fthird"))
	if want := hex.EncodeToString(sum[:6]); doc.ID(1) != want {
		t.Errorf("id is %s, want %s", doc.ID(1), want)
	}
	if doc.ID(1) == doc.ID(2) {
		t.Error("two equal blocks share an id")
	}
	if shifted := parse(t, "# Top\n\nnew text\n\n"+section); shifted.ID(1) != doc.ID(1) {
		t.Error("a line shift changed the id")
	}
}

func TestOversized(t *testing.T) {
	doc := parse(t, "# A\n"+strings.Repeat("x\n", 799)+"# B\n"+strings.Repeat("x\n", 800))
	if doc.Blocks[0].Oversized || !doc.Blocks[1].Oversized {
		t.Errorf("oversized is %t at 800 lines and %t at 801", doc.Blocks[0].Oversized, doc.Blocks[1].Oversized)
	}
}

func TestLimits(t *testing.T) {
	for source, want := range map[string]string{
		strings.Repeat("word\n", maxFileBytes/5+1):                     "larger than 8 MiB",
		strings.Repeat("\n", maxLines+1):                               "more than 500000 lines",
		"ok\n" + strings.Repeat("x", maxLineBytes+1):                   "line 2 is longer",
		strings.Repeat("- ", 90) + "x" + strings.Repeat("\n", 200_000): "line 22223 ends too long a stretch",
		strings.Repeat(">", 100_000):                                   "line 1 is nested",
		strings.Repeat("- ", 50_000) + "x":                             "line 1 is nested",
		strings.Repeat("1. > ", 5_000) + "x":                           "line 1 is nested",
		"- a\n" + strings.Repeat(" ", 1_000) + "- deep\n":              "line 2 is nested",
	} {
		if _, err := Parse("a.md", []byte(source)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.20q: error is %v, want %q", source, err, want)
		}
	}
	parse(t, strings.Repeat("|a", 20_000)+"\n"+strings.Repeat("|-", 20_000)+"\n"+strings.Repeat("x\n", 20_000))
	parse(t, strings.Repeat("-", 500)+"\n")
}

func canonical(doc *Document) []string {
	var parts []string
	for _, part := range doc.Parts {
		parts = append(parts, string(doc.Canonical(nil, part)))
	}
	return parts
}

func TestCanonical(t *testing.T) {
	for _, c := range []struct {
		name, a, b string
		same       bool
	}{
		{"wrapping", "one two\nthree", "one\n  two   three", true},
		{"bullets", "- a\n  - b\n- c", "* a\n    + b\n* c", true},
		{"numbers", "1. a\n2. b", "7) a\n7) b", true},
		{"nesting", "- a\n  - b\n  - c", "- a\n  - b\n    - c", false},
		{"quotes", "> one\n> two", "> one two", true},
		{"table padding", "| a | b |\n|---|---|\n| c | d |", "| a   | b |\n| :-- | - |\n| c   | d |", true},
		{"wrapped Chinese", "运行测试\n然后提交", "运行测试然后提交", true},
		{"fence style", "```sh\nx\n```", "~~~~ sh\nx\n~~~~", true},
		{"fence in an item", "- a\n  ```\n  x\n  ```", "1. a\n   ```\n   x\n   ```", true},
		{"indentation in a fence", "```\na:\n  b\n```", "```\na:\nb\n```", false},
		{"wrapping in a fence", "```\na b\n```", "```\na\nb\n```", false},
		{"markers in a fence", "- a\n  ```\n  - x\n  ```", "- a\n  ```\n  * x\n  ```", false},
		{"spaces in a code span", "run `a  b`", "run `a b`", false},
		{"trailing spaces in a fence", "```\ncafé\n```", "```\ncafe\u0301  \n```", true},
		{"a space that breaks a continuation", "```\na \\\nb\n```", "```\na \\ \nb\n```", false},
		{"letter case", "Run it", "run it", false},
	} {
		if a, b := canonical(parse(t, c.a)), canonical(parse(t, c.b)); slices.Equal(a, b) != c.same {
			t.Errorf("%s: %q and %q, want same = %t", c.name, a, b, c.same)
		}
	}
}
