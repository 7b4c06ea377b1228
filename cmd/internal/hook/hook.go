// Package hook speaks each coding agent's after-edit hook: the event that the
// agent sends, the reply that reaches its model, and the entry in its settings.
// It writes no file.
package hook

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// An Agent is one vendor's way of running a hook.
type Agent struct {
	Name string
	// Settings is the project's file that lists its hooks, with slashes.
	Settings string
	// Next is what the user must still do once the hook is installed.
	Next string

	event     string // the key under "hooks"
	entry     string // JSON, with %q for the command
	versioned bool   // the file must say "version": 1
	comments  bool   // the agent allows comments in the file
	reply     string // JSON, with %s for the message
}

const (
	nestedContext = `"hookSpecificOutput":{"hookEventName":"PostToolUse","additionalContext":%[1]s}`
	nestedReply   = `{` + nestedContext + `}`
	// Copilot's CLI reads only the flat key and VS Code the nested one, and both run this file.
	doubleReply = `{"additionalContext":%[1]s,` + nestedContext + `}`

	onlyAtRoot = "It runs only in a session that starts in this folder."
)

// Agents lists those that have a hook. The first is the default.
var Agents = []Agent{
	{
		Name: "claude", Settings: ".claude/settings.json", event: "PostToolUse", reply: nestedReply, Next: onlyAtRoot + " Copilot needs its own hook.",
		entry: `{"matcher":"Edit|Write","hooks":[{"type":"command","command":%q,"timeout":30}]}`,
	},
	{
		Name: "codex", Settings: ".codex/hooks.json", event: "PostToolUse", reply: nestedReply,
		entry: `{"matcher":"Edit|Write","hooks":[{"type":"command","command":%q,"timeout":30}]}`,
		Next:  "Codex skips a new hook until you trust it in /hooks.",
	},
	{
		Name: "cursor", Settings: ".cursor/hooks.json", event: "postToolUse", reply: `{"additional_context":%s}`,
		entry: `{"matcher":"Write","command":%q,"timeout":30}`, versioned: true,
		Next: "Cursor also runs Claude Code's hooks, so with both installed it may be told twice.",
	},
	{
		Name: "gemini", Settings: ".gemini/settings.json", event: "AfterTool", comments: true, Next: onlyAtRoot,
		reply: `{"hookSpecificOutput":{"hookEventName":"AfterTool","additionalContext":%s}}`,
		// Gemini CLI counts in milliseconds.
		entry: `{"matcher":"write_file|replace","hooks":[{"type":"command","command":%q,"timeout":30000}]}`,
	},
	{
		Name: "copilot", Settings: ".github/hooks/dedupe.json", event: "postToolUse", reply: doubleReply,
		Next:  "Copilot runs no hook until you trust this folder.",
		entry: `{"type":"command","matcher":"edit|create|apply_patch","bash":%[1]q,"powershell":%[1]q,"timeoutSec":30}`, versioned: true,
	},
}

// Names returns the name of each of [Agents].
func Names() []string {
	names := make([]string, len(Agents))
	for i, agent := range Agents {
		names[i] = agent.Name
	}
	return names
}

// Find returns the agent of that name, in any letter case.
func Find(name string) (Agent, error) {
	at := slices.Index(Names(), strings.ToLower(name))
	if at < 0 {
		return Agent{}, fmt.Errorf("no hook for %q; choose from %s", name, strings.Join(Names(), ", "))
	}
	return Agents[at], nil
}

// Reply returns the line of output that adds message to what the agent's model
// knows. It never blocks the edit.
func (a Agent) Reply(message string) []byte {
	quoted, _ := json.Marshal(message) // a string always encodes
	return fmt.Appendf(nil, a.reply+"\n", quoted)
}
