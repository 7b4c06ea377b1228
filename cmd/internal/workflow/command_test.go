package workflow

import (
	"os/exec"
	"testing"

	"dedupe/journal/advice"
	"dedupe/segment/prose"
)

func TestAQuotedWordSurvivesPrintingAndTheShell(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("needs bash")
	}
	for _, word := range []string{"", "plain/é.md", "a b", "it's", "'", "$HOME`id`", `back\slash`, "~", "#x", "*", "{a,b}", "tab\t1", "line\nfeed's", "\x1b[31m", "\u202ex", "\xff7"} {
		printed := prose.Printable(advice.Quote(word))
		if got, err := exec.Command("bash", "-c", "printf '[%s]' x "+printed).Output(); err != nil || string(got) != "[x]["+word+"]" {
			t.Errorf("%q was printed as %s and read as %q: %v", word, printed, got, err)
		}
	}
}
