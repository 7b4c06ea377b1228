package mdedit

import (
	"io/fs"
	"slices"
	"strings"
	"testing"
	"unicode"

	"dedupe/segment"
)

func rebased(text, from, to string) string {
	return Rebase([]byte(text), from, to, func(segment.Link) bool { return false })
}

var rebaseCases = map[string]string{
	"[a](x.md)":                            "[a](../a/b/x.md)",
	`![a](../x.png "title")`:               `![a](../a/x.png "title")`,
	"[a](<x y.md#z>) [b](./d/?raw=1)":      "[a](<../a/b/x%20y.md#z>) [b](../a/b/d/?raw=1)",
	`[a](x\_\(1\).md)`:                     "[a](../a/b/x_%281%29.md)",
	"[a](../../c/é.md) [b](#top)":          "[a](é.md) [b](../a/b/from.md#top)",
	"[a][r] [r]\n\n[r]: x.md\n":            "[a][r] [r]\n\n[r]: ../a/b/x.md\n",
	"<step>\n[a](x.md)\n</step>":           "<step>\n[a](../a/b/x.md)\n</step>",
	`<img alt="" src='x.png'>`:             `<img alt="" src='../a/b/x.png'>`,
	"> - [![a](x.png)](y.md)\r\n":          "> - [![a](../a/b/x.png)](../a/b/y.md)\r\n",
	"| a |\n|---|\n| [a](../../../x) |":    "| a |\n|---|\n| [a](../../x) |",
	"[a](https://x.y) [b](/x) [c]()":       "",
	"[a](mailto:x@y) [b]({base}/x)":        "",
	"`[a](x.md)`\n\n```\n[a](x.md)\n```\n": "",
	"[^1]: Footnote.\n":                    "",
}

func TestRebase(t *testing.T) {
	for text, want := range rebaseCases {
		if want == "" {
			want = text
		}
		if got := rebased(text, "a/b/from.md", "c/to.md"); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

// FuzzRebase checks that moved text links to the same files, and is otherwise the same.
func FuzzRebase(f *testing.F) {
	for text := range rebaseCases {
		f.Add(text, "a/b", "c")
		f.Add(text, "a (1)/#b", ".")
	}
	read := func(text, in string) (meaning []string) {
		links, _ := segment.RelativeLinks([]byte(text))
		done := 0
		for _, l := range links {
			meaning, done = append(meaning, text[done:l.Start], l.Target(in)), l.End
		}
		return append(meaning, text[done:])
	}
	f.Fuzz(func(t *testing.T, text, fromDir, toDir string) {
		if !fs.ValidPath(fromDir) || !fs.ValidPath(toDir) || strings.ContainsFunc(fromDir+toDir, unicode.IsControl) {
			t.Skip()
		}
		from, to := strings.TrimPrefix(fromDir+"/from.md", "./"), strings.TrimPrefix(toDir+"/to.md", "./")
		moved := rebased(text, from, to)
		if before, after := read(text, from), read(moved, to); !slices.Equal(before, after) {
			t.Errorf("%q became %q: %q, want %q", text, moved, after, before)
		}
	})
}
