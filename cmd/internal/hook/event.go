package hook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"dedupe/cmd/internal/textfile"
)

// maxEventBytes has room for an event that holds a whole file before and after.
const maxEventBytes = 32 << 20

// An Event says which files an agent has just written.
type Event struct {
	// Dir is where the agent runs commands. Empty means the working directory.
	Dir string
	// Paths are absolute, or relative to the working directory.
	Paths []string
	// Session tells one conversation from another, if the agent says.
	Session string
}

// ReadEvent reads any agent's event, since some agents also run the hooks of others.
func ReadEvent(r io.Reader) (Event, error) {
	data, err := textfile.ReadAll(r, maxEventBytes)
	if err != nil {
		return Event{}, err
	}
	var sent struct {
		Cwd       string          `json:"cwd"`
		Session   string          `json:"session_id"`
		InCopilot string          `json:"sessionId"`
		InCursor  string          `json:"conversation_id"`
		Roots     []string        `json:"workspace_roots"` // Cursor
		FilePath  string          `json:"file_path"`       // Cursor's afterFileEdit
		ToolInput json.RawMessage `json:"tool_input"`
		ToolArgs  json.RawMessage `json:"toolArgs"` // Copilot
	}
	// Cursor on Windows has been seen to send two byte order marks.
	if err := json.Unmarshal(bytes.TrimLeft(data, textfile.Mark), &sent); err != nil {
		return Event{}, err
	}
	event := Event{Dir: sent.Cwd, Session: cmp.Or(sent.Session, sent.InCopilot, sent.InCursor)}
	if event.Dir == "" && len(sent.Roots) > 0 {
		event.Dir = sent.Roots[0]
	}
	for _, path := range slices.Concat(pathsIn(sent.ToolInput), pathsIn(sent.ToolArgs), []string{sent.FilePath}) {
		if path == "" {
			continue
		}
		if !filepath.IsAbs(path) {
			path = filepath.Join(event.Dir, path)
		}
		event.Paths = append(event.Paths, path)
	}
	slices.Sort(event.Paths)
	event.Paths = slices.Compact(event.Paths)
	return event, nil
}

// pathsIn reads a tool's arguments: an object, or a string that holds one or a patch.
func pathsIn(arguments json.RawMessage) []string {
	var text string
	if json.Unmarshal(arguments, &text) == nil {
		arguments = json.RawMessage(text)
	}
	var named struct {
		FilePath string `json:"file_path"`
		InEditor string `json:"filePath"` // VS Code's
		Path     string `json:"path"`
		Command  string `json:"command"` // Codex's patch
	}
	if json.Unmarshal(arguments, &named) != nil {
		return patchedPaths(text)
	}
	return append(patchedPaths(named.Command), cmp.Or(named.FilePath, named.InEditor, named.Path))
}

// patchedPaths lists the files that a patch in the apply_patch format writes.
func patchedPaths(patch string) (paths []string) {
	for line := range strings.Lines(patch) {
		switch header, path, _ := strings.Cut(line, ": "); header {
		case "*** Add File", "*** Update File", "*** Move to":
			paths = append(paths, strings.TrimSpace(path))
		}
	}
	return paths
}
