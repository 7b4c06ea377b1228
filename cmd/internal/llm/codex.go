package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
)

// codex asks the Codex CLI, under the user's own login.
type codex struct{ cli }

func newCodex(cfg Config, model string) (codex, error) {
	c, err := findCLI(cfg, "codex", model, "codex login")
	return codex{c}, err
}

// Codex has no switch for all tools, so each is named. A feature that a release
// does not know costs only a warning.
var codexSettings = []string{
	"project_doc_max_bytes=0",
	"web_search=disabled",
	"features.shell_tool=false",
	"features.unified_exec=false",
	"features.view_image=false",
	"features.multi_agent=false",
	"features.apps=false",
	"features.plugins=false",
	"features.hooks=false",
}

func (c codex) ask(ctx context.Context, r Request) (reply, error) {
	dir, err := newScratch(map[string]string{"schema.json": string(r.Schema)})
	if err != nil {
		return reply{}, err
	}
	defer dir.remove()
	args := []string{
		"exec", "--json", "--ephemeral", "--sandbox", "read-only",
		"--cd", dir.workDir(), "--skip-git-repo-check",
		"--ignore-user-config", "--ignore-rules",
	}
	for _, setting := range codexSettings {
		args = append(args, "-c", setting)
	}
	if len(r.Schema) > 0 {
		args = append(args, "--output-schema", dir.file("schema.json"))
	}
	if c.model != "" {
		args = append(args, "--model", c.model)
	}
	out, err := c.run(ctx, dir, r.prompt(), append(args, "-"))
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
				got.Text = event.Item.Text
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
