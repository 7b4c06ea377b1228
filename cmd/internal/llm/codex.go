package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
)

// codex asks the Codex CLI, under the user's own login. It loads their
// config.toml, which says where text may be sent and how they sign in.
type codex struct {
	cli
	settings []string
}

func newCodex(cfg Config, model string) (codex, error) {
	c, err := findCLI(cfg, "codex", model, "`codex login`")
	if err != nil {
		return codex{}, err
	}
	config, err := readCodexConfig(cfg)
	return codex{c, config.overrides()}, err
}

// Codex adds the installed skill called name to any prompt that holds $name, and
// no setting stops it. A word joiner, which shows as nothing, breaks the mention.
const inertDollar = "$\u2060"

func (c codex) ask(ctx context.Context, r Request) (reply, error) {
	dir, err := newScratch(map[string]string{"schema.json": string(r.Schema)})
	if err != nil {
		return reply{}, err
	}
	defer dir.remove()
	args := []string{
		"exec", "--json", "--ephemeral", "--sandbox", "read-only",
		"--cd", dir.workDir(), "--skip-git-repo-check",
		"--ignore-rules",
	}
	for _, setting := range c.settings {
		args = append(args, "--config", setting)
	}
	if len(r.Schema) > 0 {
		args = append(args, "--output-schema", dir.file("schema.json"))
	}
	if c.model != "" {
		args = append(args, "--model", c.model)
	}
	out, err := c.run(ctx, dir, strings.ReplaceAll(r.prompt(), "$", inertDollar), append(args, "-"))
	if err != nil {
		return reply{}, err
	}
	return c.read(out)
}

type codexEvent struct {
	Type    string
	Message string
	Error   struct{ Message string }
	Item    struct{ Type, Text string }
	Usage   struct {
		Input  int `json:"input_tokens"`
		Output int `json:"output_tokens"`
	}
}

func (c codex) read(out outcome) (reply, error) {
	var got reply
	var problem string
	completed := false
	for line := range strings.Lines(out.stdout) {
		var event codexEvent
		if json.Unmarshal([]byte(line), &event) != nil {
			continue
		}
		switch event.Type {
		case "item.completed":
			if event.Item.Type == "agent_message" {
				got.Text = strings.ReplaceAll(event.Item.Text, inertDollar, "$")
			}
		case "turn.completed":
			completed, got.inputTokens, got.outputTokens = true, event.Usage.Input, event.Usage.Output
		case "error", "turn.failed":
			// An error is not yet a failure: it also announces each reconnection.
			problem = cmp.Or(event.Error.Message, event.Message)
		}
	}
	switch {
	case completed && out.status == 0:
		return got, nil
	case strings.Contains(problem, "max_output_tokens"):
		return reply{Declined: cutOff}, nil
	}
	return reply{}, c.failure(cmp.Or(problem, fmt.Sprintf("no result, exit status %d: %s", out.status, out.stderr)), 0)
}
