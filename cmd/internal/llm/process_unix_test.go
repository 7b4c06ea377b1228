//go:build unix

package llm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// withTools returns a config whose PATH is a new folder, also known as $BIN,
// that holds a few standard tools and nothing else.
func withTools(t *testing.T, spec string) (cfg Config, bin string) {
	bin = t.TempDir()
	for _, tool := range []string{"cat", "ls", "sleep", "yes"} {
		path, err := exec.LookPath(tool)
		must(t, err)
		must(t, os.Symlink(path, filepath.Join(bin, tool)))
	}
	env := map[string]string{"PATH": bin, "BIN": bin}
	maps.Copy(env, allKeys)
	return isolated(t, spec, env), bin
}

func TestCommandGetsThePromptOnStdin(t *testing.T) {
	cfg, _ := withTools(t, `cmd:echo noise >&2; cat; printf '\377%s' "$OPENAI_API_KEY"`)
	c := open(t, cfg)
	want := "Judge the pair.\n\nRead @notes.md first.\uFFFD[key]"
	wantReply(t, c, question("ab"), want)
	wantReply(t, open(t, cfg), question("ab"), want)
	if !c.Usage().Estimated {
		t.Errorf("usage %+v", c.Usage())
	}
	if cfg.Spec = "cmd:cat"; open(t, cfg).Cached(question("ab")) {
		t.Error("another command has the reply")
	}
}

func TestCommandNeedNotReadItsInput(t *testing.T) {
	cfg, _ := withTools(t, "cmd:printf ok # hunter2")
	wantReply(t, open(t, cfg), Request{Key: "ab", User: strings.Repeat("x", 1<<20)}, "ok")
	if cache := fmt.Sprint(filesIn(t, cfg.CacheDir)); strings.Contains(cache, "hunter2") {
		t.Errorf("the cache holds the command line: %s", cache)
	}
}

func TestCommandFailuresAreNotRetried(t *testing.T) {
	tests := []struct {
		line  string
		kind  error
		words string
	}{
		{"exit 1", nil, "cmd: the command exited with status 1"},
		{`echo {}; echo "bad $DEDUPE_API_KEY" >&2; exit 3`, nil, "status 3: bad [key]"},
		{`echo "bad $DEDUPE_EMBED_API_KEY" >&2; exit 3`, nil, "status 3: bad [key]"},
		{"kill -9 $$", nil, "killed by a signal"},
		{"no-such-program", ErrPermanent, "installed"},
		{"true", ErrEmpty, "empty"},
		{"yes", ErrDeclined, oversized},
	}
	for _, tt := range tests {
		cfg, bin := withTools(t, `cmd:echo ran >> "$BIN/runs"; `+tt.line)
		wantFailure(t, cfg, tt.kind, tt.words)
		if runs, _ := os.ReadFile(filepath.Join(bin, "runs")); string(runs) != "ran\n" {
			t.Errorf("%s: %q", tt.line, runs)
		}
	}
}

func TestCommandTimeout(t *testing.T) {
	cfg, _ := withTools(t, "cmd:sleep 600")
	cfg.Timeout = 30 * time.Millisecond
	wantFailure(t, cfg, nil, "no reply within")
}

func TestStoppingACommandKillsItsChildren(t *testing.T) {
	cfg, bin := withTools(t, `cmd:(sleep 20; echo survived) > "$BIN/pipe" & wait`)
	must(t, syscall.Mkfifo(filepath.Join(bin, "pipe"), 0o600))
	ctx, cancel := context.WithCancel(t.Context())
	said := make(chan string)
	go func() {
		// Opening waits for the child to start, and reading for it to end.
		pipe, _ := os.Open(filepath.Join(bin, "pipe"))
		defer pipe.Close()
		cancel()
		data, _ := io.ReadAll(pipe)
		said <- string(data)
	}()
	if _, err := open(t, cfg).Ask(ctx, question("ab")); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	if got := <-said; got != "" {
		t.Errorf("the child %s", got)
	}
}

func TestACommandLeavesNoChildBehind(t *testing.T) {
	cfg, bin := withTools(t, `cmd:exec 3> "$BIN/pipe"; (sleep 20; echo survived >&3) > /dev/null 2>&1 & printf ok`)
	must(t, syscall.Mkfifo(filepath.Join(bin, "pipe"), 0o600))
	said := make(chan []byte)
	go func() {
		data, _ := os.ReadFile(filepath.Join(bin, "pipe"))
		said <- data
	}()
	wantReply(t, open(t, cfg), question("ab"), "ok")
	if got := <-said; len(got) > 0 {
		t.Errorf("the child %s", got)
	}
}
