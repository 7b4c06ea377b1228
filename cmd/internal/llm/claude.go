package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
)

// claude asks Claude Code, under the user's own login.
type claude struct{ cli }

func newClaude(cfg Config, model string) (claude, error) {
	c, err := findCLI(cfg, "claude", model, "`claude auth login`; to pay with ANTHROPIC_API_KEY, use anthropic:MODEL")
	// Without the second, an @path in the judged text would pull in that file.
	c.env = append(c.env, "CLAUDE_CODE_DISABLE_CLAUDE_MDS=1", "CLAUDE_CODE_DISABLE_ATTACHMENTS=1")
	return claude{c}, err
}

type claudeResult struct {
	Type       string          `json:"type"`
	Subtype    string          `json:"subtype"`
	IsError    bool            `json:"is_error"`
	Result     string          `json:"result"`
	Structured json.RawMessage `json:"structured_output"`
	StopReason string          `json:"stop_reason"`
	APIStatus  int             `json:"api_error_status"`
	Errors     []string        `json:"errors"`
	Usage      struct {
		Input      int `json:"input_tokens"`
		CacheWrite int `json:"cache_creation_input_tokens"`
		CacheRead  int `json:"cache_read_input_tokens"`
		Output     int `json:"output_tokens"`
	} `json:"usage"`
}

func (c claude) ask(ctx context.Context, r Request) (reply, error) {
	dir, err := newScratch(map[string]string{"system.txt": r.System})
	if err != nil {
		return reply{}, err
	}
	defer dir.remove()
	args := []string{
		"-p", "--output-format", "json",
		// No hooks, plugins, MCP servers or CLAUDE.md. --bare would also drop the
		// login, and --strict-mcp-config is fatal where MCP servers are managed.
		"--safe-mode", "--tools", "",
		"--disable-slash-commands", "--no-session-persistence",
		"--system-prompt-file", dir.file("system.txt"),
	}
	if len(r.Schema) > 0 {
		// One line, since an argument with line breaks does not survive a Windows .cmd shim.
		schema, err := json.Marshal(r.Schema)
		if err != nil {
			return reply{}, err
		}
		args = append(args, "--json-schema", string(schema))
	}
	if c.model != "" {
		args = append(args, "--model", c.model)
	}
	out, err := c.run(ctx, dir, r.User, args)
	if err != nil {
		return reply{}, err
	}
	return c.read(out)
}

func (c claude) read(out outcome) (reply, error) {
	res, ok := findClaudeResult(out.stdout)
	if !ok {
		return reply{}, c.failure(fmt.Sprintf("no result, exit status %d: %s %s", out.status, out.stderr, out.stdout), 0)
	}
	got := reply{inputTokens: res.Usage.Input + res.Usage.CacheWrite + res.Usage.CacheRead, outputTokens: res.Usage.Output}
	switch {
	case res.StopReason == "refusal":
		got.Declined = refused
	case res.StopReason == "max_tokens":
		got.Declined = cutOff
	case res.Subtype == "error_max_structured_output_retries":
		got.Declined = offSchema
	case res.IsError || res.Subtype != "success" || out.status != 0:
		return reply{}, c.failure(cmp.Or(res.Result, strings.Join(res.Errors, "; "), res.Subtype), res.APIStatus)
	case present(res.Structured):
		got.Text = string(res.Structured)
	default:
		// If a schema was given, the caller's validation decides what this is worth.
		got.Text = res.Result
	}
	return got, nil
}

// findClaudeResult reads the one result object, or the last of the list that
// the user's verbose setting turns the output into.
func findClaudeResult(stdout string) (claudeResult, bool) {
	last := json.RawMessage(stdout)
	var list []json.RawMessage
	if json.Unmarshal(last, &list) == nil && len(list) > 0 {
		last = list[len(list)-1]
	}
	var res claudeResult
	err := json.Unmarshal(last, &res)
	return res, err == nil && res.Type == "result"
}
