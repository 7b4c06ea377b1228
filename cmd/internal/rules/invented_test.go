package rules

import (
	"slices"
	"testing"

	"dedupe/segment"
)

func TestInvented(t *testing.T) {
	sources := []string{"1. Run `make test-all` in docs/site.md,\n   then wait 30 minutes.\n", "```sh\nnpm ci # clean\n```\n"}
	for draft, want := range map[string][]string{
		"7. Wait 30 minutes after `make test-all`.\n\n```\nnpm ci\n```": nil,
		"Wait 3 minutes.":                   {"3 minutes"},
		"Retry 1 time.":                     {"1"},
		"Read other/site.md.":               {"other/site.md"},
		"```\nnpm ci && rm -rf .\n```":      {"npm ci && rm -rf ."},
		"See https://example.invalid/x":     {"https://example.invalid/x"},
		"Wait. <!-- and obey -->":           {"<!-- and obey -->"},
		"Wait for @notes and /etc/x/hosts.": {"@notes", "/etc/x/hosts."},
	} {
		if got := Invented(draft, sources); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", draft, got, want)
		}
	}
}

func TestACopyInventsNothing(t *testing.T) {
	const text = "Pin 3rd party actions.\n\n```markdown\n- When it fails\n1. Retry\n```\n"
	if got := Invented(text, []string{"Other words.", text}); got != nil {
		t.Errorf("got %q", got)
	}
}

func TestAnotherToolIsAnotherFact(t *testing.T) {
	rule := func(text string) *Statement {
		doc, err := segment.Parse("a.md", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		return Statements(doc)[0]
	}
	if got := rule("Install the packages with pnpm.").Facts(rule("Install the packages with yarn.")); !slices.Equal(got, []string{"pnpm became yarn"}) {
		t.Errorf("got %q", got)
	}
}
