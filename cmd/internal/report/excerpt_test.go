package report

import (
	"flag"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"dedupe/segment/prose"
)

func TestSnippet(t *testing.T) {
	long := strings.Repeat("word ", 40)
	for _, test := range []struct{ name, a, b, want string }{
		{"number", "wait 30 minutes\n", "wait 45 minutes\n", "wait [-30-]{+45+} minutes"},
		{"version", "use 1.2.3.\n", "use 1.2.4.\n", "use [-1.2.3-]{+1.2.4+}."},
		{"negation", "do push\n", "do not push\n", "do {+not+} push"},
		{"removed aside", "size (in bytes), then\n", "size, then\n", "size [-(in bytes)-], then"},
		{"rewrapped", "one two\nthree 30\n", "one\ntwo three 45\n", "two three [-30-]{+45+}"},
		{"missing item", "- a\n- b\n- c\n", "- a\n- c\n", "lacks: - b"},
		{"extra item", "- a\n- c\n", "- a\n- b\n- c\n", "also has: - b"},
		{"words before punctuation", "a, b c d e f g 30\n", "a; b c d e f g 45\n", "…b c d e f g [-30-]{+45+}"},
		{"two on a line", "1 up to 3\n", "2 up to 4\n", "[-1-]{+2+} up to [-3-]{+4+}"},
		{"words before numbering", "1. Wait for 30\n", "2. Wait for 45\n", "…. Wait for [-30-]{+45+}"},
		{"Chinese", "发布前等待三十分钟。\n", "发布前等待五十分钟。\n", "发布前等待[-三-]{+五+}十分钟。"},
		{"Thai", "รอสามนาที\n", "รอสิบนาที\n", "รอ[-สาม-]{+สิบ+}นาที"},
		{"Cyrillic", "ждите тридцать минут\n", "ждите сорок минут\n", "ждите [-тридцать-]{+сорок+} минут"},
		{"indentation", "a:\n  b\n", "a:\n\tb\n", "[-··b¶-]{+→b¶+}"},
		{"far into a line", long + "30 " + long, long + "45 " + long, "…rd word word [-30-]{+45+} word word wo…"},
	} {
		t.Run(test.name, func(t *testing.T) {
			lines, _ := snippets(prose.Compare(test.a, test.b), 40, 1)
			if len(lines) != 1 || unstyled(lines[0]) != test.want {
				t.Errorf("got %q, want %q", each(lines, unstyled), test.want)
			}
		})
	}
}

func TestWordDiffLosesNothingAndFits(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1")
	}
	text := rapid.Custom(func(t *rapid.T) string {
		words := []string{"a", "b", "long-word", "é", "等", "👩‍💻", " ", " ", "\n", "\n\n", "\t", "- ", ".", "-]", "`"}
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom(words), 0, 120).Draw(t, "words"), "") + "\n"
	})
	rapid.Check(t, func(t *rapid.T) {
		a, b := text.Draw(t, "a"), text.Draw(t, "b")
		rows := prose.Compare(a, b)
		var gotA, gotB string
		for _, r := range rows {
			for _, p := range r {
				gotA, gotB = gotA+p.Old, gotB+p.New
			}
		}
		if gotA != a || gotB != b {
			t.Fatalf("the pieces add up to %q and %q", gotA, gotB)
		}
		lines, _ := snippets(rows, 60, 5)
		if (len(lines) == 0) != (a == b) {
			t.Fatalf("%d changes shown", len(lines))
		}
		for _, line := range lines {
			if s := unstyled(line); widthOf(line) > 60 || strings.Contains(s, "\n") || !utf8.ValidString(s) {
				t.Fatalf("%q is not one line of 60 columns", s)
			}
		}
	})
}

// steps returns n lines; those at a multiple of every hold the word given.
func steps(n, every int, word string) string {
	var text strings.Builder
	for i := range n {
		if i%every == 0 {
			fmt.Fprintf(&text, "%s ", word)
		}
		fmt.Fprintf(&text, "step %d of the release\n", i)
	}
	return text.String()
}

func TestManyScatteredChangesStayApart(t *testing.T) {
	if _, more := snippets(prose.Compare(steps(900, 3, "old"), steps(900, 3, "new")), 80, 0); more != 300 {
		t.Errorf("got %d changes, want 300", more)
	}
}

func BenchmarkWordDiffOfHugeSite(b *testing.B) {
	old, changed := steps(50000, 2, "old"), steps(50000, 2, "new")
	for b.Loop() {
		prose.Compare(old, changed)
	}
}
