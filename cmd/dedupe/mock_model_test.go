package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// A mockModel answers a real agent in Gemini's, the Responses or the Chat Completions protocol.
type mockModel struct {
	*httptest.Server

	mu   sync.Mutex
	edit *mockEdit // asked for in the next reply
	last []byte    // request
}

// A mockEdit replaces one line of a file.
type mockEdit struct{ path, old, new string }

func newMockModel(t *testing.T, edit *mockEdit) *mockModel {
	m := &mockModel{edit: edit}
	m.Server = httptest.NewServer(m)
	t.Cleanup(m.Close)
	return m
}

func (m *mockModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.last, _ = io.ReadAll(r.Body)
	reply := geminiReply
	if strings.HasSuffix(r.URL.Path, "/responses") {
		reply = responsesReply
	} else if strings.HasSuffix(r.URL.Path, "/completions") {
		reply = chatReply
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range reply(m.edit) {
		fmt.Fprintf(w, "data: %s\n\n", event)
	}
	m.edit = nil
}

// told returns the last request, with the line ends in its strings as spaces.
func (m *mockModel) told() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return strings.ReplaceAll(string(m.last), `\n`, " ")
}

func quoted(text string) []byte {
	data, _ := json.Marshal(text)
	return data
}

func geminiReply(e *mockEdit) []string {
	part := `{"text": "Done."}`
	if e != nil {
		part = fmt.Sprintf(`{"functionCall": {"name": "replace", "args": {"file_path": %q, "old_string": %q, "new_string": %q, "instruction": "Edit."}}}`,
			e.path, e.old, e.new)
	}
	return []string{`{"candidates": [{"finishReason": "STOP", "content": {"role": "model", "parts": [` + part + `]}}]}`}
}

func responsesReply(e *mockEdit) []string {
	item := `{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}`
	if e != nil {
		patch := fmt.Sprintf("*** Begin Patch\n*** Update File: %s\n@@\n-%s\n+%s\n*** End Patch\n", e.path, e.old, e.new)
		item = fmt.Sprintf(`{"type": "custom_tool_call", "call_id": "1", "name": "apply_patch", "input": %s}`, quoted(patch))
	}
	return []string{`{"type": "response.output_item.done", "item": ` + item + `}`, `{"type": "response.completed", "response": {"id": "1"}}`}
}

func chatReply(e *mockEdit) []string {
	choice := `"finish_reason": "stop", "delta": {"role": "assistant", "content": "Done."}`
	if e != nil {
		arguments := quoted(fmt.Sprintf(`{"path": %q, "old_str": %q, "new_str": %q}`, e.path, e.old, e.new))
		call := fmt.Sprintf(`{"index": 0, "id": "1", "type": "function", "function": {"name": "edit", "arguments": %s}}`, arguments)
		choice = `"finish_reason": "tool_calls", "delta": {"role": "assistant", "tool_calls": [` + call + `]}`
	}
	return []string{`{"id": "1", "object": "chat.completion.chunk", "model": "mock", "choices": [{"index": 0, ` + choice + `}]}`, "[DONE]"}
}
