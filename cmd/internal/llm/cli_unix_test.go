//go:build unix

package llm

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Each stand-in knows the documented options and fails on any other. It also
// fails unless it has been cut off from everything that the real one would load.
const standInStart = `#!/bin/sh
fail() { echo "$*" >&2; exit 2; }
[ -z "$(ls -A)" ] || fail the folder is not empty
[ -z "$DEDUPE_API_KEY" ] || fail got the key for a base URL
[ -z "$DEDUPE_EMBED_API_KEY" ] || fail got the key for embeddings
pwd > "$BIN/folder"
cat > "$BIN/stdin"
`

var standIns = map[string]string{
	"claude": `
tools=all
while [ $# -gt 0 ]; do
	case $1 in
	--strict-mcp-config) fail "You cannot use $1 when an enterprise MCP config is present" ;;
	-p|--safe-mode|--disable-slash-commands|--no-session-persistence) on="$on $1" ;;
	--output-format) format=$2; shift ;;
	--tools) tools=$2; shift ;;
	--json-schema) printf %s "$2" > "$BIN/schema"; shift ;;
	--system-prompt-file) cat "$2" > "$BIN/system" || fail no system prompt; shift ;;
	--model) printf %s "$2" > "$BIN/model"; shift ;;
	*) fail "error: unknown option '$1'" ;;
	esac
	shift
done
need="-p --safe-mode --disable-slash-commands --no-session-persistence"
[ "$format" = json ] && [ -z "$tools" ] || fail wrong format, or tools are on
[ "$CLAUDE_CODE_DISABLE_ATTACHMENTS$CLAUDE_CODE_DISABLE_CLAUDE_MDS" = 11 ] || fail files would be read
[ -z "$OPENAI_API_KEY" ] || fail got the key of another vendor
printf %s "$ANTHROPIC_API_KEY" > "$BIN/key"
`,
	"codex": `
[ "$1" = exec ] || fail needs a terminal
shift
while [ $# -gt 0 ]; do
	case $1 in
	-|--json|--ephemeral|--skip-git-repo-check|--ignore-rules) on="$on $1" ;;
	--ignore-user-config) fail "the provider and the keyring login are lost" ;;
	--config|--sandbox) on="$on $2"; printf '%s\n' "$2" >> "$BIN/settings"; shift ;;
	--cd) [ "$2" -ef . ] || fail another folder; shift ;;
	--output-schema) cat "$2" > "$BIN/schema" || fail the schema is not a file; shift ;;
	--model) printf %s "$2" > "$BIN/model"; shift ;;
	*) fail "error: unexpected argument '$1' found" ;;
	esac
	shift
done
need="- --json --ephemeral --skip-git-repo-check --ignore-rules read-only
	project_doc_max_bytes=0 features.shell_tool=false features.hooks=false web_search=disabled
	features.image_generation=false skills.include_instructions=false skills.bundled.enabled=false notify=[]"
[ -z "$ANTHROPIC_API_KEY" ] || fail got the key of another vendor
`,
}

const standInEnd = `
for option in $need; do
	case "$on " in *" $option "*) ;; *) fail "missing $option" ;; esac
done
cat "$BIN/stdout"
`

// withStandIn installs a program that prints stdout and then runs the shell line last.
func withStandIn(t *testing.T, spec, stdout, last string) (cfg Config, bin string) {
	cfg, bin = withTools(t, spec)
	name, _, _ := strings.Cut(spec, ":")
	must(t, os.WriteFile(filepath.Join(bin, name), []byte(standInStart+standIns[name]+standInEnd+last+"\n"), 0o700))
	must(t, os.WriteFile(filepath.Join(bin, "stdout"), []byte(stdout), 0o600))
	return cfg, bin
}

const claudeSuccess = `{"type":"result","subtype":"success","is_error":false,"api_error_status":null,"result":"Done.","structured_output":` + goodReply +
	`,"usage":{"input_tokens":10,"cache_creation_input_tokens":20,"cache_read_input_tokens":40,"output_tokens":9}}`

var codexSuccess = `{"type":"error","message":"Reconnecting... 1/5"}
{"type":"item.completed","item":{"type":"agent_message","text":"One moment."}}
{"type":"item.completed","item":{"type":"agent_message","text":` + asJSON(goodReply) + `}}
{"type":"item.completed","item":{"type":"reasoning","text":"{no}"}}
{"type":"turn.completed","usage":{"input_tokens":70,"cached_input_tokens":40,"output_tokens":9}}
`

func TestCLIsRunIsolated(t *testing.T) {
	r := question("ab")
	tests := []struct{ spec, stdout, model, system, stdin string }{
		{"claude", claudeSuccess, "", r.System, r.User},
		{"claude:haiku", `[{"type":"system","result":7},` + claudeSuccess + `]`, "haiku", r.System, r.User},
		{"codex", codexSuccess, "", "", r.prompt()},
		{"codex:m", codexSuccess, "m", "", r.prompt()},
	}
	for _, tt := range tests {
		t.Run(tt.spec, func(t *testing.T) {
			cfg, bin := withStandIn(t, tt.spec, tt.stdout, "")
			c := open(t, cfg)
			wantReply(t, c, r, goodReply)
			if u := c.Usage(); u != (Usage{Calls: 1, InputTokens: 70, OutputTokens: 9}) || c.Name() != tt.spec {
				t.Errorf("%s used %+v", c.Name(), u)
			}
			for name, want := range map[string]string{"schema": testSchema, "model": tt.model, "system": tt.system, "stdin": tt.stdin, "key": ""} {
				if got, _ := os.ReadFile(filepath.Join(bin, name)); string(got) != want {
					t.Errorf("%s is %q, want %q", name, got, want)
				}
			}
			folder, err := os.ReadFile(filepath.Join(bin, "folder"))
			must(t, err)
			if _, err := os.Stat(filepath.Dir(string(folder))); err == nil {
				t.Errorf("%s was left behind", folder)
			}
		})
	}
}

func TestCLIFailures(t *testing.T) {
	result := func(fields string) string { return `{"type":"result","subtype":"success",` + fields + `}` }
	failed := func(message string) string { return `{"type":"turn.failed","error":{"message":"` + message + `"}}` }
	tests := []struct {
		spec, stdout, last string
		kind               error
		words              string
	}{
		{"claude", result(`"is_error":true,"result":"Not logged in · Please run /login"`), "exit 1", ErrPermanent, "claude auth login"},
		{"claude", result(`"is_error":true,"result":"no ` + anthropicKey + `","api_error_status":401`), "exit 1", ErrPermanent, "no [key]"},
		{"claude", result(`"is_error":true,"result":"You've hit your limit"`), "exit 1", ErrPermanent, "limit resets"},
		{"claude", result(`"is_error":true,"api_error_status":404`), "exit 1", ErrPermanent, "model name"},
		{"claude", result(`"is_error":true,"result":"Prompt is too long"`), "exit 1", ErrTooLong, "Prompt is too long"},
		{"claude", result(`"is_error":true,"result":"Overloaded"`), "", nil, "Overloaded"},
		{"claude", result(`"is_error":true,"stop_reason":"refusal"`), "exit 1", ErrDeclined, refused},
		{"claude", result(`"is_error":true,"api_error_status":429,"result":"API Error: Server is temporarily limiting requests (not your usage limit)"`), "exit 1", nil, "temporarily"},
		{"claude", result(`"is_error":true,"result":"API Error: this request appears to violate our Usage Policy."`), "exit 1", ErrDeclined, refused},
		{"claude", result(`"is_error":true,"api_error_status":400,"result":"API Error: Output blocked by content filtering policy"`), "exit 1", ErrDeclined, refused},
		{"claude", result(`"result":""`), "", ErrEmpty, "empty"},
		{"claude", result(`"stop_reason":"max_tokens"`), "", ErrDeclined, cutOff},
		{"claude", `{"type":"result","subtype":"error_max_structured_output_retries"}`, "exit 1", ErrDeclined, offSchema},
		{"claude", `{"type":"result","subtype":"error_during_execution","errors":["it broke"]}`, "exit 1", nil, "it broke"},
		{"claude", "", `fail "error: unknown option '--safe-mode'"`, ErrPermanent, "update claude"},
		{"claude", "chatter", "", nil, "no result"},
		{"codex", failed("unexpected status 401 Unauthorized"), "exit 1", ErrPermanent, "codex login"},
		{"codex", failed("You've hit your usage limit."), "exit 1", ErrPermanent, "limit resets"},
		{"codex", failed("The 'm' model is not supported"), "exit 1", ErrPermanent, "model name"},
		{"codex", failed("Your input exceeds the context window"), "exit 1", ErrTooLong, "context window"},
		{"codex", failed("Incomplete response, reason: max_output_tokens"), "exit 1", ErrDeclined, cutOff},
		{"codex", failed("Invalid prompt: your prompt was flagged"), "exit 1", ErrDeclined, refused},
		{"codex", failed("stream disconnected"), "", nil, "stream disconnected"},
		{"codex", "", `fail 'Error: legacy profile = "work" config is no longer supported'`, ErrPermanent, "mend the settings"},
		{"codex", "", `fail "error: unexpected argument '--ephemeral' found"`, ErrPermanent, "update codex"},
	}
	for _, tt := range tests {
		t.Run(tt.spec+" "+tt.words, func(t *testing.T) {
			cfg, _ := withStandIn(t, tt.spec, tt.stdout, tt.last)
			wantFailure(t, cfg, tt.kind, tt.words)
		})
	}
}

// setEnv adds to the environment that cfg sees and hands on.
func setEnv(cfg *Config, name, value string) {
	getenv, environ := cfg.Getenv, cfg.environ
	cfg.Getenv = func(wanted string) string { return cmp.Or(map[string]string{name: value}[wanted], getenv(wanted)) }
	cfg.environ = func() []string { return append(environ(), name+"="+value) }
}

func TestClaudeKeepsTheKeyOfAGateway(t *testing.T) {
	cfg, bin := withStandIn(t, "claude", claudeSuccess, "")
	setEnv(&cfg, "ANTHROPIC_BASE_URL", "https://gateway.example")
	wantReply(t, open(t, cfg), question("ab"), goodReply)
	if key, _ := os.ReadFile(filepath.Join(bin, "key")); string(key) != anthropicKey {
		t.Errorf("got the key %q", key)
	}
}

func TestCodexKeepsTheUsersProviderAndLosesTheirTools(t *testing.T) {
	cfg, bin := withStandIn(t, "codex", codexSuccess, "")
	setEnv(&cfg, "CODEX_HOME", bin)
	config := filepath.Join(bin, "config.toml")
	must(t, os.WriteFile(config, []byte(`model_provider = "private"
[model_providers.private]
http_headers = { X-Token = "hunter2" }
[mcp_servers.tracker]
command = "tracker-mcp"
[mcp_servers."docs.internal"]
url = "https://docs.example/mcp"
`), 0o600))
	wantReply(t, open(t, cfg), question("ab"), goodReply)
	settings, err := os.ReadFile(filepath.Join(bin, "settings"))
	must(t, err)
	for _, want := range []string{`mcp_servers={"docs.internal"={enabled=false},"tracker"={enabled=false}}`, "agents.enabled=false"} {
		if !strings.Contains(string(settings), want+"\n") || strings.Contains(string(settings), "hunter2") {
			t.Errorf("want %s and no secret in:\n%s", want, settings)
		}
	}

	must(t, os.WriteFile(config, []byte("[mcp_servers"), 0o600))
	_, err = Open(cfg)
	wantError(t, err, nil, config+": ")
}

func TestCodexSeesNoMentionOfASkill(t *testing.T) {
	const text = "Run $deploy, then [$tidy](skill://tidy/SKILL.md)."
	echo := `printf '{"type":"item.completed","item":{"type":"agent_message","text":"%s"}}\n{"type":"turn.completed"}' "$({ read -r _; read -r _; cat; } < "$BIN/stdin")"`
	cfg, bin := withStandIn(t, "codex", "", echo)
	wantReply(t, open(t, cfg), Request{Key: "ab", User: text}, text)
	if stdin, _ := os.ReadFile(filepath.Join(bin, "stdin")); regexp.MustCompile(`\$\w`).Match(stdin) {
		t.Errorf("Codex was sent %q", stdin)
	}
}

func TestCLIIsNotTakenFromTheCurrentFolder(t *testing.T) {
	_, bin := withStandIn(t, "claude", claudeSuccess, "")
	t.Chdir(filepath.Dir(bin))
	_, err := Open(isolated(t, "claude", map[string]string{"PATH": ":.:" + filepath.Base(bin)}))
	wantError(t, err, nil, "not on PATH")
}
