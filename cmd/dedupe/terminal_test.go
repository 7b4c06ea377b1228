//go:build unix

package main

import (
	"fmt"
	"hash/crc32"
	"math/rand"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"dedupe/journal/advice"

	"github.com/creack/pty"
	"golang.org/x/term"
)

const (
	enter, ctrlC, ctrlD = "\r", "\x03", "\x04"
)

// A sampleRepo is a committed copy of the sample corpus, already set up.
type sampleRepo struct {
	*testing.T
	dir string
	env []string
}

func newSampleRepo(t *testing.T, env ...string) sampleRepo {
	t.Parallel()
	r := sampleRepo{t, t.TempDir(), append(append(isolatedEnv(t.TempDir()), "PATH="+os.Getenv("PATH"), "NO_COLOR=1"), env...)}
	if err := os.CopyFS(r.dir, os.DirFS("../../testdata/sample")); err != nil {
		t.Fatal(err)
	}
	r.run("sh", "-c", "git init -q && git add -A && git commit -qm sample && dedupe setup")
	return r
}

func (r sampleRepo) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.Context(), args[0], args[1:]...)
	cmd.Dir, cmd.Env = r.dir, r.env
	return cmd
}

func (r sampleRepo) run(args ...string) string {
	r.Helper()
	out, err := r.command(args...).CombinedOutput()
	if err != nil {
		r.Fatalf("%v: %v\n%s", args, err, out)
	}
	return string(out)
}

// converse runs dedupe on a terminal. Steps alternate between text to wait for and keys to type.
func (r sampleRepo) converse(args string, wantStatus int, steps ...string) {
	r.Helper()
	cmd := r.command(append([]string{"dedupe"}, strings.Fields(args)...)...)
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 50, Cols: 120})
	if err != nil {
		r.Fatal(err)
	}
	defer terminal.Close()
	deadline := time.Now().Add(time.Minute)
	defer time.AfterFunc(time.Until(deadline), func() { _ = cmd.Process.Kill() }).Stop()

	var screen string
	buffer := make([]byte, 4096)
	for from := 0; ; {
		n, err := terminal.Read(buffer)
		if screen += string(buffer[:n]); err != nil {
			break
		}
		if len(steps) == 0 {
			continue
		}
		if _, after, found := strings.Cut(screen[from:], steps[0]); found && strings.Contains(after, "type to filter") {
			// survey draws a menu before it makes the terminal raw, and a Ctrl-D typed in between is lost.
			for !isRaw(r.T, terminal) && time.Now().Before(deadline) {
				time.Sleep(time.Millisecond)
			}
			_, _ = terminal.WriteString(steps[1])
			from, steps = len(screen), steps[2:]
		}
	}
	_ = cmd.Wait()
	if status := cmd.ProcessState.ExitCode(); status != wantStatus || len(steps) > 0 {
		r.Fatalf("exit status %d, want %d; still waiting for %q on\n%s", status, wantStatus, steps, screen)
	}
}

// isRaw reports whether a terminal's settings differ from those of a new one.
func isRaw(t *testing.T, terminal *os.File) bool {
	fresh, other, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer fresh.Close()
	defer other.Close()
	cooked, _ := term.GetState(int(fresh.Fd()))
	current, _ := term.GetState(int(terminal.Fd()))
	return !reflect.DeepEqual(cooked, current)
}

func (r sampleRepo) expectIn(text string, wanted ...string) {
	r.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			r.Errorf("no %q in\n%s", want, text)
		}
	}
}

func TestTerminalWalkthrough(t *testing.T) {
	r := newSampleRepo(t)
	r.converse("analyze", 0, "Which judge?", enter)
	r.converse("report", 0, "Go through them?", enter,
		"[1 of 3]", "consolidate"+enter, "Which copy owns this?", enter, "How do the others get it?", "pointer"+enter,
		"Proof: no reader loses a rule", "yes"+enter,
		"[2 of 3]", "version 1"+enter, "+Wait 45 minutes", "yes"+enter,
		"[3 of 3]", "deliberate"+enter)
	r.converse("apply", 0, "Apply fc70a6f66e51?", "yes"+enter, "Apply e63bae653b1c?", enter)
	if got := r.run("git", "status", "--porcelain"); got != " M .claude/commands/release.md\n" {
		t.Errorf("want only the confirmed edit, got\n%s", got)
	}
}

func TestTerminalDefaultIsHarmlessAndAnswersAreSavedAtOnce(t *testing.T) {
	r := newSampleRepo(t)
	r.run("dedupe", "analyze")
	r.converse("report", statusInterrupted, "Go through them?", enter, "[1 of 3]", enter, "[2 of 3]", ctrlD, "[3 of 3]", ctrlC)
	r.expectIn(r.run("dedupe", "status"), "0 approved, 1 undecided")
	r.converse("report", statusInterrupted, "Go through them?", enter, "[1 of 1]", "matches nothing"+ctrlD)
}

func TestTerminalMergeInEditor(t *testing.T) {
	editor := filepath.Join(t.TempDir(), "editor")
	script := "#!/bin/sh\nsed -n '2,4s/45/60/;2,4p' \"$1\" > \"$1.new\" && mv \"$1.new\" \"$1\"\n"
	if err := os.WriteFile(editor, []byte(script), 0o644); err != nil {
		t.Fatal(err)
	}
	r := newSampleRepo(t, "EDITOR=sh "+advice.Quote(editor))
	r.run("dedupe", "analyze")
	r.converse("report", 0, "Go through them?", enter, "[1 of 3]", enter, "[2 of 3]", "editor"+enter, "+Wait 60 minutes", "yes"+enter, "[3 of 3]", "quit"+enter)
	r.run("dedupe", "apply", "--yes")
	r.expectIn(r.run("git", "grep", "-c", "Wait 60 minutes"), "hotfix.md:1", "release.md:1")
}

func TestTerminalSettlesAGroupAndShowsALongEditBeforeApproval(t *testing.T) {
	r := newSampleRepo(t)
	random := rand.New(rand.NewSource(1))
	words := func(n int) (text string) {
		for i := range n * 6 {
			if i%6 == 0 {
				text += " "
			}
			text += string(rune('a' + random.Intn(26)))
		}
		return text
	}
	write := func(name string, passages, sentences int) {
		for _, side := range []string{"a", "b"} {
			text := "# " + name + side + "\n\nOnly" + words(30) + ".\n\n"
			for p := range passages {
				random.Seed(int64(crc32.ChecksumIEEE(fmt.Append(nil, name, p))))
				text += fmt.Sprintf("## Topic %s%d\n\n", name, p)
				for s := range sentences {
					text += fmt.Sprintf("Line %d%s.\n", s, words(8))
				}
				random.Seed(int64(crc32.ChecksumIEEE(fmt.Append(nil, name, p, side))))
				text += fmt.Sprintf("\n##%s\n\nOwn%s.\n\n", words(2), words(30))
			}
			if err := os.WriteFile(filepath.Join(r.dir, ".claude/commands", name+side+".md"), []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
	write("many", 3, 5)
	write("long", 1, 60)
	r.run("sh", "-c", "dedupe setup && dedupe analyze")
	r.converse("report", 0, "7 open findings", "3 with an edit"+enter, "2 more in this group", enter, "1 more in this group", "keep all 2"+enter,
		"4 open findings", "Topic long"+enter, "shortened", "approve"+enter, "-Line 59", "yes"+enter, "3 open findings", "quit"+enter)
	decided := r.run("dedupe", "report", "--format", "json")
	for decision, want := range map[string]int{"skip": 1, "keep": 2, "approve": 1} {
		if got := strings.Count(decided, `"decision":"`+decision); got != want {
			t.Errorf("%d findings have the decision %s, want %d", got, decision, want)
		}
	}
}
