package carry

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"pgregory.net/rapid"
)

func (g *generator) sentence() string { return strings.Join(g.words(4, 9), " ") + "." }

// block returns the lines of a paragraph, list, table or fence.
func (g *generator) block() (lines []string) {
	form := []string{"%[2]s", "- %[2]s", "%d. %s", "| %d | %s |", "> %[2]s", "code"}[g.number(0, 5)]
	if form == "code" {
		return []string{"```yaml", g.words(1, 1)[0] + ":", "  " + strings.Join(g.words(2, 2), ": "), "  " + strings.Join(g.words(2, 2), ": "), "```"}
	}
	for n := range g.number(3, 5) {
		lines = append(lines, fmt.Sprintf(form, n+1, g.sentence()))
	}
	return lines
}

// reshape makes an edit to a block that a person might, to its words or to its layout.
func (g *generator) reshape(lines []string) []string {
	lines = slices.Clone(lines)
	inner, at := lines, g.number(1, len(lines)-2)
	if lines[0] == "```yaml" {
		inner = lines[1 : len(lines)-1]
	}
	switch last := strings.LastIndexByte(lines[at], ' ') + 1; g.number(0, 8) {
	case 0:
		lines = slices.Insert(lines, at, "")
	case 1:
		slices.Reverse(inner)
	case 2:
		for n := range inner {
			inner[n] = "  " + inner[n]
		}
	case 3:
		lines = slices.Replace(lines, at, at+1, strings.TrimRight(lines[at][:last], " "), lines[at][last:])
	case 4:
		lines[at] = lines[at][:last] + g.sentence()
	case 5:
		lines = slices.Insert(lines, at, lines[at][:min(last, strings.IndexAny(lines[at], "wéс"))]+g.sentence())
	case 6:
		lines = slices.Delete(lines, at, at+1)
	case 7:
		lines[at], lines[at-1] = lines[at-1], lines[at]
	case 8:
		return nil
	}
	for n, count := 0, 0; n < len(lines); n++ {
		if _, rest, numbered := strings.Cut(lines[n], ". "); numbered && len(lines[n])-len(rest) == 3 {
			count++
			lines[n] = fmt.Sprint(count, ". ", rest)
		}
	}
	return lines
}

func TestAnIdenticalCopyEndsIdenticalOrIsNamed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := &generator{T: t}
		var old, new string
		for n := range 5 {
			lines := g.block()
			if old += strings.Join(lines, "\n") + "\n\n"; n%2 == 1 && (n == 1 || g.number(0, 1) == 0) {
				lines = g.reshape(lines)
			}
			if lines != nil {
				new += strings.Join(lines, "\n") + "\n\n"
			}
		}
		lineEnd := []string{"\n", "\r\n"}[g.number(0, 1)]
		copyOf := func(text string) string { return withLineEnds("# Copy\n\n"+text, lineEnd) }
		before := files{"a.md": "# First\n\n" + old, "b.md": copyOf(old)}
		now := before.with(files{"a.md": "# First\n\n" + new})
		got, _ := synced(t, before, now, Options{})
		named := slices.ContainsFunc(plan(before, now, Options{}).Edits, func(e *Edit) bool {
			return len(e.Similar) > 0 || e.Has(Conflict) || e.Has(Skipped)
		})
		if identical := got["b.md"] == copyOf(new); identical == named {
			t.Fatalf("named is %v; the edit is\n%s\nand the copy is off by\n%s", named, udiff.Unified("", "", old, new), udiff.Unified("", "", copyOf(new), got["b.md"]))
		}
	})
}
