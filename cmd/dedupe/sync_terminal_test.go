//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTerminalSync(t *testing.T) {
	const (
		first  = "Stop the queue workers and let the running jobs drain, then take a snapshot and keep it for 14 days in the vault.\n"
		second = "Rebuild the search index once the migration has finished, and watch the log for 5 minutes while it catches up again.\n"
	)
	r := newSampleRepo(t)
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(r.dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	write("a.md", first+"\n# Own\n\n"+second)
	write("b.md", first)
	write("c.md", first)
	write("d.md", second)
	r.run("sh", "-c", "git add -A && git commit -qm copies")
	write("a.md", strings.NewReplacer("14", "30", "5", "9").Replace(first+"\n# Own\n\n"+second))

	r.converse("sync", 0, "[1 of 2]", enter, "[2 of 2]", ctrlD)
	r.converse("sync", statusInterrupted, "[1 of 2]", "yes"+enter, "[2 of 2]", ctrlC)
	if got := r.run("git", "status", "--porcelain"); got != " M a.md\n" {
		t.Fatalf("the default and Ctrl-C must change nothing, got\n%s", got)
	}
	r.converse("sync", 0, "[1 of 2]", "diff"+enter, "+++ b/c.md", "choose"+enter, "Which copies", " "+enter,
		"the rest differ", "yes"+enter, "[2 of 2]", "own file"+enter)
	if got := r.run("git", "status", "--porcelain"); got != " M a.md\n M b.md\n?? .dedupe-baseline.json\n" {
		t.Errorf("want one copy updated and one edit accepted, got\n%s", got)
	}
	r.converse("sync --check", 0)

	write("e.md", "Always run `make lint-all` first.\n")
	write("f.md", "After lunch, try `make lint-all`.\n")
	r.run("sh", "-c", "git add -A && git commit -qm names")
	write("e.md", "Always run `make verify-all` first.\n")
	r.converse("sync", 0, "Which similar places", " "+enter)
	if got := r.run("cat", "f.md"); !strings.Contains(got, "verify-all") {
		t.Errorf("the similar place that was ticked is %q", got)
	}
}
