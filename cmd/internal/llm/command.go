package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

// A command is the user's own shell command. It is never retried: only the
// user knows whether that would help.
type command struct {
	line    string
	env     []string
	secrets secrets
}

func newCommand(cfg Config, line string) *command {
	return &command{line, cfg.environ(), findSecrets(cfg.Getenv)}
}

func (c *command) ask(ctx context.Context, r Request) (reply, error) {
	out, err := run(ctx, r.prompt(), func(ctx context.Context) *exec.Cmd {
		cmd := ShellCommand(ctx, c.line)
		cmd.Env = c.env
		return cmd
	})
	if err != nil || out.status == 0 {
		return reply{Text: out.stdout}, err
	}
	said := strings.ReplaceAll(cmp.Or(strings.TrimSpace(out.stderr), out.stdout), c.line, "[command]")
	cause := fmt.Sprintf("the command exited with status %d", out.status)
	if out.status < 0 {
		cause = "the command was killed by a signal"
	}
	if said = c.secrets.quote(said); said != "" {
		cause += ": " + said
	}
	if slices.Contains(cannotRunStatuses, out.status) {
		return reply{}, permanentError{cause, "check that the program is installed, executable and on PATH"}
	}
	return reply{}, errors.New(cause)
}
