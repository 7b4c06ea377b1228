//go:build unix

package main

import (
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"
)

func TestNoJudgeOutlivesDedupe(t *testing.T) {
	// A child inherits a signal that is ignored, as under nohup, but not one that is handled.
	handled := make(chan os.Signal, 1)
	signal.Notify(handled, syscall.SIGHUP, syscall.SIGQUIT)
	t.Cleanup(func() { signal.Stop(handled) }) // the subtests are parallel, and outlast a defer
	for _, sent := range []syscall.Signal{syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGKILL} {
		t.Run(sent.String(), func(t *testing.T) {
			pipe := filepath.Join(t.TempDir(), "pipe")
			r := newSampleRepo(t, "PIPE="+pipe)
			if err := syscall.Mkfifo(pipe, 0o600); err != nil {
				t.Fatal(err)
			}
			cmd := r.command("dedupe", "analyze", "--jobs", "1", "--judge", `cmd:trap '' HUP TERM; cat > /dev/null; (sleep 20; echo survived) > "$PIPE" & wait`)
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			// Opening waits for the judge's child to start, and reading for it to end.
			child, err := os.Open(pipe)
			if err != nil {
				t.Fatal(err)
			}
			defer child.Close()
			if err := cmd.Process.Signal(sent); err != nil {
				t.Fatal(err)
			}
			said, err := io.ReadAll(child)
			if ended := cmd.Wait(); ended == nil || err != nil || len(said) > 0 {
				t.Errorf("dedupe ended with %v, and the judge's child said %q, %v", ended, said, err)
			}
		})
	}
}
