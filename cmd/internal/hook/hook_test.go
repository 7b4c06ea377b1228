package hook

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tailscale/hujson"
	"pgregory.net/rapid"
)

func find(t *testing.T, name string) Agent {
	t.Helper()
	agent, err := Find(name)
	if err != nil {
		t.Fatal(err)
	}
	return agent
}

func TestEachAgentsEventNamesItsFiles(t *testing.T) {
	const patch = `*** Begin Patch\n*** Update File: a.md\n@@\n-30\n+*** Add File: quoted.md\n*** Delete File: gone.md\n*** Add File: b c.md\r\n+new\n*** End Patch`
	for name, test := range map[string]struct{ event, want string }{
		"claude":            {`{"hook_event_name":"PostToolUse","cwd":"DIR","tool_name":"Edit","tool_input":{"file_path":"DIR/a.md","old_string":"30"},"tool_response":{}}`, "a.md"},
		"codex":             {`{"hook_event_name":"PostToolUse","cwd":"DIR","tool_name":"apply_patch","tool_input":{"command":"` + patch + `"}}`, "a.md,b c.md"},
		"codex, a move":     {`{"cwd":"DIR","tool_input":{"command":"*** Update File: a.md\n*** Move to: z.md\n"}}`, "a.md,z.md"},
		"cursor":            {`{"hook_event_name":"postToolUse","workspace_roots":["DIR"],"tool_name":"Write","tool_input":{"path":"a.md"},"tool_output":"{}"}`, "a.md"},
		"cursor, file edit": {`{"hook_event_name":"afterFileEdit","workspace_roots":["DIR"],"file_path":"DIR/a.md","edits":[]}`, "a.md"},
		"gemini":            {`{"hook_event_name":"AfterTool","cwd":"DIR","tool_name":"replace","tool_input":{"file_path":"a.md"}}`, "a.md"},
		"copilot":           {`{"cwd":"DIR","toolName":"edit","toolArgs":"{\"path\":\"DIR/a.md\",\"old_str\":\"30\"}"}`, "a.md"},
		"copilot, object":   {`{"cwd":"DIR","toolName":"create","toolArgs":{"path":"a.md"}}`, "a.md"},
		"copilot, patch":    {`{"cwd":"DIR","toolName":"apply_patch","toolArgs":"` + patch + `"}`, "a.md,b c.md"},
		"after a mark":      {"\ufeff" + `{"cwd":"DIR","tool_input":{"file_path":"a.md"}}`, "a.md"},
		"a shell command":   {`{"cwd":"DIR","tool_name":"Bash","tool_input":{"command":"ls"}}`, ""},
	} {
		dir := t.TempDir()
		event, err := ReadEvent(strings.NewReader(strings.ReplaceAll(test.event, "DIR", filepath.ToSlash(dir))))
		var got []string
		for _, path := range event.Paths {
			relative, _ := filepath.Rel(dir, path)
			got = append(got, relative)
		}
		if err != nil || strings.Join(got, ",") != test.want || filepath.Clean(event.Dir) != dir {
			t.Errorf("%s: got %+v, %v", name, event, err)
		}
	}
}

func TestEachAgentsReply(t *testing.T) {
	for name, want := range map[string]string{
		"claude":  `{"hookSpecificOutput":{"hookEventName":"PostToolUse","additionalContext":"100%\n\"so\""}}`,
		"codex":   `{"hookSpecificOutput":{"hookEventName":"PostToolUse","additionalContext":"100%\n\"so\""}}`,
		"cursor":  `{"additional_context":"100%\n\"so\""}`,
		"gemini":  `{"hookSpecificOutput":{"hookEventName":"AfterTool","additionalContext":"100%\n\"so\""}}`,
		"copilot": `{"additionalContext":"100%\n\"so\"","hookSpecificOutput":{"hookEventName":"PostToolUse","additionalContext":"100%\n\"so\""}}`,
	} {
		if got := string(find(t, name).Reply("100%\n\"so\"")); got != want+"\n" {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestEachAgentsNewSettings(t *testing.T) {
	for name, want := range map[string]string{
		"claude":  `{"hooks":{"PostToolUse":[{"matcher":"Edit|Write","hooks":[{"type":"command","command":"dedupe hook --agent claude","timeout":30}]}]}}`,
		"codex":   `{"hooks":{"PostToolUse":[{"matcher":"Edit|Write","hooks":[{"type":"command","command":"dedupe hook --agent codex","timeout":30}]}]}}`,
		"cursor":  `{"version":1,"hooks":{"postToolUse":[{"command":"dedupe hook --agent cursor","matcher":"Write","timeout":30}]}}`,
		"gemini":  `{"hooks":{"AfterTool":[{"matcher":"write_file|replace","hooks":[{"type":"command","command":"dedupe hook --agent gemini","timeout":30000}]}]}}`,
		"copilot": `{"version":1,"hooks":{"postToolUse":[{"type":"command","matcher":"edit|create|apply_patch","bash":"dedupe hook --agent copilot","powershell":"dedupe hook --agent copilot","timeoutSec":30}]}}`,
	} {
		root, agent := t.TempDir(), find(t, name)
		settings, err := agent.Install(root)
		var got, wanted any
		if err != nil || json.Unmarshal(settings, &got) != nil || json.Unmarshal([]byte(want), &wanted) != nil || !reflect.DeepEqual(got, wanted) {
			t.Errorf("%s: got %s, %v", name, settings, err)
		}
		before, path := Installed(root), filepath.Join(root, agent.Settings)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, settings, 0o600); err != nil {
			t.Fatal(err)
		}
		if after := Installed(root); before != nil || !slices.Equal(after, []string{name}) {
			t.Errorf("%s: installed were %v, then %v", name, before, after)
		}
	}
}

func TestInstallTakesTheFilesOwnStyle(t *testing.T) {
	agent := Agent{Name: "a", event: "After", entry: `{"run":%q}`, comments: true}
	const run = `"run": "dedupe hook --agent a"`
	for old, want := range map[string]string{
		"\ufeff{\r\n\t\"hooks\": {\r\n\t\t\"After\": []\r\n\t}\r\n}": "\ufeff{\r\n\t\"hooks\": {\r\n\t\t\"After\": [\r\n\t\t\t{\r\n\t\t\t\t" + run + "\r\n\t\t\t}\r\n\t\t]\r\n\t}\r\n}",
		"{\n \"hooks\": {\n  \"Z\": 1.0 // why\n },\n \"a\": 1\n}\n": "{\n \"hooks\": {\n  \"Z\": 1.0, // why\n  \"After\": [\n   {\n    " + run + "\n   }\n  ]\n },\n \"a\": 1\n}\n",
	} {
		if got, err := agent.withHook([]byte(old)); string(got) != want || err != nil {
			t.Errorf("got %v and\n%s\nwant\n%s", err, got, want)
		}
	}
}

func TestInstallKnowsAnEntryWrittenByHand(t *testing.T) {
	for handler, installed := range map[string]bool{
		`{"command":"dedupe hook"}`:                      true,
		`{"command":"\"$HOME/go/bin/dedupe\" hook"}`:     true,
		`{"command":"dedupe","args":["hook"]}`:           true,
		`{"command":"dedupe scan"}`:                      false,
		`{"command":"photo-dedupe hook","timeout":null}`: false,
	} {
		got, err := Agents[0].withHook([]byte(`{"hooks":{"PostToolUse":[{"hooks":[` + handler + `]}]}}`))
		if err != nil || (got == nil) != installed {
			t.Errorf("%s: got %s, %v", handler, got, err)
		}
	}
}

func TestInstallRefusesWhatItCannotParse(t *testing.T) {
	for old, words := range map[string]string{
		`{"model": `:                   "not JSON: line 1",
		`{"model": "x",}`:              "trailing comma",
		`[]`:                           "not a JSON object",
		`{"hooks": []}`:                "hooks is not an object",
		`{"hooks":{"PostToolUse": 1}}`: "hooks.PostToolUse is not a list",
		"\xff\xfe{\x00}\x00":           "not UTF-8",
	} {
		if got, err := Agents[0].withHook([]byte(old)); got != nil || err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%s: got %s, %v", old, got, err)
		}
	}
}

func TestInstallOnlyInsertsAndOnlyOnce(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1")
	}
	rapid.Check(t, func(t *rapid.T) {
		agent := rapid.SampledFrom(Agents).Draw(t, "agent")
		gaps := []string{"", "", " ", "\n", "\r\n\t"}
		if agent.comments {
			gaps = append(gaps, " // ]}\n", "/* , */")
		}
		shape := rapid.SampledFrom([]string{
			`{ }`, `{ "a" : [ 1 ] }`, `{ "hooks" : { } , "version" : 1 }`, `{ "hooks" : { "x" : [ ] } }`,
			`{ "hooks" : { "EVENT" : [ ] } }`, `{ "hooks" : 1 , "hooks" : { "EVENT" : [ { "command" : "lint" } ] } }`,
		}).Draw(t, "shape")
		var old string
		for word := range strings.FieldsSeq(strings.ReplaceAll(shape, "EVENT", agent.event)) {
			old += word + rapid.SampledFrom(gaps).Draw(t, "gap")
		}
		got, err := agent.withHook([]byte(old))
		if err != nil {
			t.Fatal(err)
		}
		if parsed, err := hujson.Parse(got); err != nil || !agent.comments && !parsed.IsStandard() {
			t.Fatalf("%v in\n%s", err, got)
		}
		rest := string(got)
		for _, r := range old {
			var found bool
			if _, rest, found = strings.Cut(rest, string(r)); !found {
				t.Fatalf("%q lost a %q:\n%s", old, r, got)
			}
		}
		if again, err := agent.withHook(got); again != nil || err != nil {
			t.Fatalf("a second time gives %s, %v", again, err)
		}
	})
}
