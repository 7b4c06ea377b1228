package llm

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
)

// The context that Ollama is asked to load, in tokens. It uses the model's own
// limit if that is lower.
const (
	smallestOllamaContext = 8 << 10
	largestOllamaContext  = 128 << 10
)

// ollama speaks the native API, the only one of Ollama's that can size the
// context and forbid cutting the prompt.
type ollama struct {
	*server

	// thinks is set for a model whose thinking cannot be turned off.
	thinks atomic.Bool

	mu     sync.Mutex
	window int
}

func newOllama(cfg Config, at endpoint) *ollama {
	o := &ollama{server: newServer(cfg, at), window: smallestOllamaContext}
	o.thinks.Store(strings.Contains(strings.ToLower(at.model), "gpt-oss"))
	return o
}

type ollamaMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type ollamaChat struct {
	Model    string          `json:"model"`
	Messages []ollamaMessage `json:"messages"`
	Format   json.RawMessage `json:"format,omitempty"`
	// Left out, each of these four may default to true.
	Stream   bool            `json:"stream"`
	Think    json.RawMessage `json:"think"` // false or a level
	Truncate bool            `json:"truncate"`
	Shift    bool            `json:"shift"`
	Options  struct {
		Temperature int `json:"temperature"`
		Context     int `json:"num_ctx"`
		Output      int `json:"num_predict"`
	} `json:"options"`
}

// windowFor returns a context that should hold r and its reply. It only grows,
// and by doubling, because every change makes Ollama load the model again.
func (o *ollama) windowFor(r Request) int {
	need := len(r.prompt())/3 + localOutputTokens
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.window < min(need, largestOllamaContext) {
		o.window *= 2
	}
	return o.window
}

// ask turns thinking off. A model that takes only levels, as gpt-oss does under
// whatever name, then writes nothing, and is asked again at the lowest.
func (o *ollama) ask(ctx context.Context, r Request) (reply, error) {
	const off, lowest = `false`, `"low"`
	if o.thinks.Load() {
		return o.chat(ctx, r, lowest)
	}
	got, err := o.chat(ctx, r, off)
	if err != nil || !got.empty() {
		return got, err
	}
	// A model that cannot think rejects the level; its fault is still the empty reply.
	if again, err := o.chat(ctx, r, lowest); err == nil && !again.empty() {
		o.thinks.Store(true)
		got = again
	}
	return got, nil
}

func (o *ollama) chat(ctx context.Context, r Request, think string) (reply, error) {
	chat := ollamaChat{Model: o.model, Format: r.Schema, Think: json.RawMessage(think), Messages: []ollamaMessage{{"system", r.System}, {"user", r.User}}}
	chat.Options.Context, chat.Options.Output = o.windowFor(r), localOutputTokens
	var resp struct {
		Message      ollamaMessage `json:"message"`
		Done         bool          `json:"done"`
		Reason       string        `json:"done_reason"`
		InputTokens  int           `json:"prompt_eval_count"`
		OutputTokens int           `json:"eval_count"`
	}
	if err := o.post(ctx, "/api/chat", chat, &resp); err != nil {
		return reply{}, err
	}
	got := reply{Text: resp.Message.Content, inputTokens: resp.InputTokens, outputTokens: resp.OutputTokens}
	switch {
	case resp.Message.Role == "":
		return reply{}, o.unreadable("it has no message")
	case resp.InputTokens >= chat.Options.Context:
		// A release from before the truncate field cuts the prompt to fit.
		return reply{}, tooLong(fmt.Sprintf("the prompt filled all %d tokens", chat.Options.Context))
	case !resp.Done || resp.Reason == "length":
		got.Declined = cutOff
	}
	return got, nil
}

func (o *ollama) embed(ctx context.Context, texts []string) ([][]float32, int, error) {
	req := struct {
		Model    string   `json:"model"`
		Input    []string `json:"input"`
		Truncate bool     `json:"truncate"`
	}{o.model, texts, true}
	var resp struct {
		Vectors [][]float32 `json:"embeddings"`
		Tokens  int         `json:"prompt_eval_count"`
	}
	err := o.post(ctx, "/api/embed", req, &resp)
	return resp.Vectors, resp.Tokens, err
}

func (o *ollama) post(ctx context.Context, path string, in, out any) error {
	body, err := json.Marshal(in)
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, o.base+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	if o.key != "" {
		req.Header.Set("Authorization", "Bearer "+o.key)
	}
	resp, err := o.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if err := json.NewDecoder(resp.Body).Decode(out); err != nil {
		return o.unreadable(err.Error())
	}
	return nil
}
