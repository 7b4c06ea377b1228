package llm

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
)

func openAIBody(content, finish string) string {
	return fmt.Sprintf(`{"choices":[{"message":{"role":"assistant","content":%s,"reasoning":"{no}"},"finish_reason":%q}],"usage":{"prompt_tokens":70,"completion_tokens":9}}`, asJSON(content), finish)
}

func anthropicBody(text, stop string) string {
	return fmt.Sprintf(`{"type":"message","role":"assistant","content":[{"type":"thinking","thinking":"{no}","signature":"s"},{"type":"text","text":%s}],"stop_reason":%q,"usage":{"input_tokens":10,"cache_creation_input_tokens":20,"cache_read_input_tokens":40,"output_tokens":9}}`, asJSON(text), stop)
}

func ollamaBody(content, reason string) string {
	return fmt.Sprintf(`{"message":{"role":"assistant","content":%s},"done":true,"done_reason":%q,"prompt_eval_count":70,"eval_count":9}`, asJSON(content), reason)
}

// A contract is what an API documents about a request.
type contract struct {
	path      string
	header    map[string]string
	required  map[string]string // field to its JSON; empty for any value
	forbidden []string
	success   string
}

// serve rejects any request that breaks the contract.
func (c contract) serve(w http.ResponseWriter, r *http.Request) {
	var fields map[string]json.RawMessage
	var faults []string
	if err := json.NewDecoder(r.Body).Decode(&fields); err != nil || r.Method != http.MethodPost || r.URL.Path != c.path {
		faults = append(faults, fmt.Sprint(r.Method, r.URL.Path, err))
	}
	for name, want := range c.header {
		if r.Header.Get(name) != want {
			faults = append(faults, "header "+name)
		}
	}
	for name, want := range c.required {
		if got := string(fields[name]); got == "" || want != "" && got != want {
			faults = append(faults, name+" is "+got)
		}
	}
	for name := range fields {
		if slices.Contains(c.forbidden, name) {
			faults = append(faults, name+" is not allowed")
		}
	}
	if faults != nil {
		respond(400, `{"error":{"message":`+asJSON(strings.Join(faults, "; "))+`}}`)(w, r)
		return
	}
	respond(200, c.success)(w, r)
}

const (
	chatMessages   = `[{"role":"system","content":"Judge the pair."},{"role":"user","content":"Read @notes.md first."}]`
	responseFormat = `{"type":"json_schema","json_schema":{"name":"reply","schema":` + testSchema + `,"strict":true}}`
)

var (
	openAIContract = contract{
		path:      "/v1/chat/completions",
		required:  map[string]string{"messages": chatMessages, "response_format": responseFormat, "max_completion_tokens": ""},
		forbidden: []string{"max_tokens", "temperature", "top_p", "provider", "plugins"},
		success:   openAIBody(goodReply, "stop"),
	}
	compatibleContract = contract{
		path:      "/v1/chat/completions",
		required:  map[string]string{"model": `"m"`, "messages": chatMessages, "response_format": responseFormat, "max_tokens": "", "temperature": "0"},
		forbidden: []string{"max_completion_tokens", "provider", "plugins"},
		success:   openAIBody(goodReply, "stop"),
	}
	anthropicContract = contract{
		path:   "/v1/messages",
		header: map[string]string{"Anthropic-Version": "2026-10-21"},
		required: map[string]string{
			"model": `"m"`, "max_tokens": "",
			"system":        `[{"text":"Judge the pair.","cache_control":{"type":"ephemeral"},"type":"text"}]`,
			"messages":      `[{"content":[{"text":"Read @notes.md first.","type":"text"}],"role":"user"}]`,
			"output_config": `{"format":{"type":"json_schema","schema":` + testSchema + `}}`,
		},
		forbidden: []string{"temperature", "top_p", "top_k", "thinking", "tool_choice", "output_format"},
		success:   anthropicBody(goodReply, "end_turn"),
	}
	ollamaContract = contract{
		path: "/api/chat",
		required: map[string]string{
			"model": `"m:8b"`, "messages": chatMessages, "format": testSchema,
			"stream": "false", "think": "false", "truncate": "false", "shift": "false",
			"options": `{"temperature":0,"num_ctx":8192,"num_predict":4096}`,
		},
		success: ollamaBody(goodReply, "stop"),
	}
)

// serverSpecs has one spec for each HTTP back end.
var serverSpecs = map[string]contract{"openai:m": compatibleContract, "anthropic:m": anthropicContract, "ollama:m:8b": ollamaContract}

func eachServer(t *testing.T, test func(t *testing.T, spec string, c contract)) {
	for spec, c := range serverSpecs {
		t.Run(spec, func(t *testing.T) { test(t, spec, c) })
	}
}

func TestRequestsMeetEachContract(t *testing.T) {
	eachServer(t, func(t *testing.T, spec string, api contract) {
		cfg, _ := onLoopback(t, spec, api.serve)
		c := open(t, cfg)
		wantReply(t, c, question("ab"), goodReply)
		if got, want := c.Usage(), (Usage{Calls: 1, InputTokens: 70, OutputTokens: 9}); got != want {
			t.Errorf("usage %+v, want %+v", got, want)
		}
	})
}

func TestOpenAIModelsBehindAGateway(t *testing.T) {
	for _, model := range []string{"gpt-6-sol", "gpt-5.4-mini", "o3", "openai/gpt-6-sol", "azure/eu/o4-mini", "openai.gpt-5.5", "openai/gpt-5.4:floor"} {
		cfg, _ := onLoopback(t, "openai:"+model, openAIContract.serve)
		wantReply(t, open(t, cfg), question("ab"), goodReply)
	}
}

func TestOtherModelsBehindAGateway(t *testing.T) {
	api := compatibleContract
	api.required = map[string]string{"max_tokens": "", "temperature": "0"}
	for _, model := range []string{"openai/gpt-oss-20b", "labs/marco-o1", "allenai/olmo3"} {
		cfg, _ := onLoopback(t, "openai:"+model, api.serve)
		wantReply(t, open(t, cfg), question("ab"), goodReply)
	}
}

func TestOllamaModelThatTakesOnlyLevelsOfThinking(t *testing.T) {
	levelsOnly := func(w http.ResponseWriter, r *http.Request) {
		var chat ollamaChat
		_ = json.NewDecoder(r.Body).Decode(&chat)
		respond(200, ollamaBody(map[string]string{`"low"`: goodReply}[string(chat.Think)], "stop"))(w, r)
	}
	for model, requests := range map[string]int{"gpt-oss:20b": 2, "renamed": 3} {
		cfg, m := onLoopback(t, "ollama:"+model, levelsOnly)
		c := open(t, cfg)
		wantReply(t, c, question("01"), goodReply)
		wantReply(t, c, question("02"), goodReply)
		if n := len(m.requests()); n != requests {
			t.Errorf("%s: %d requests, want %d", model, n, requests)
		}
	}
}

func TestEmptyReplyIsCountedAndNotCached(t *testing.T) {
	for spec, handler := range map[string]http.HandlerFunc{
		"openai:m":    respond(200, openAIBody(" \n", "stop")),
		"anthropic:m": respond(200, anthropicBody("", "end_turn")),
		"ollama:m":    inTurn(respond(200, ollamaBody("", "stop")), respond(400, `{"error":"\"m\" does not support thinking"}`)),
	} {
		cfg, _ := onLoopback(t, spec, handler)
		c := open(t, cfg)
		_, err := c.Ask(t.Context(), question("ab"))
		if wantError(t, err, ErrEmpty, "empty"); c.Usage().Empty != 1 || len(filesIn(t, cfg.CacheDir)) > 0 {
			t.Errorf("%s: usage %+v, cache %v", spec, c.Usage(), filesIn(t, cfg.CacheDir))
		}
	}
}

func TestEmptyReplyInTheCacheIsAskedAgain(t *testing.T) {
	cfg, _ := onLoopback(t, "ollama:m", respond(200, ollamaBody(goodReply, "stop")))
	open(t, cfg).cache.put("ab", []byte(`{"reply":""}`))
	wantReply(t, open(t, cfg), question("ab"), goodReply)
}

func TestOpenRouterMayNotDropTheSchemaOrCutThePrompt(t *testing.T) {
	cfg, _ := inMemory(isolated(t, "openai:vendor/m", allKeys), contract{
		path:     "/api/v1/chat/completions",
		required: map[string]string{"provider": `{"require_parameters":true}`, "plugins": `[{"id":"context-compression","enabled":false}]`},
		success:  openAIBody(goodReply, "stop"),
	}.serve)
	cfg.BaseURL = "https://openrouter.ai/api/v1"
	wantReply(t, open(t, cfg), question("ab"), goodReply)
}

func TestRejectedSettingIsDroppedOnce(t *testing.T) {
	for _, setting := range []string{"temperature", "max_tokens"} {
		cfg, m := onLoopback(t, "openai:m", contract{path: "/v1/chat/completions", forbidden: []string{setting}, success: openAIBody(goodReply, "stop")}.serve)
		c := open(t, cfg)
		wantReply(t, c, question("01"), goodReply)
		wantReply(t, c, question("02"), goodReply)
		if n := len(m.requests()); n != 3 {
			t.Errorf("%s: %d requests, want 3", setting, n)
		}
	}
}

func TestOllamaContextGrowsAndNeverShrinks(t *testing.T) {
	cfg, m := onLoopback(t, "ollama:m", respond(200, ollamaBody(goodReply, "stop")))
	c := open(t, cfg)
	for i, step := range []struct{ bytes, window int }{{100, 8192}, {60_000, 32768}, {100, 32768}, {2 << 20, 131072}} {
		wantReply(t, c, Request{Key: fmt.Sprint(i), User: strings.Repeat("x", step.bytes)}, goodReply)
		if !strings.Contains(m.requests()[i].body, fmt.Sprintf(`"num_ctx":%d,`, step.window)) {
			t.Errorf("request %d does not ask for %d tokens", i, step.window)
		}
	}
}

func TestLooksCut(t *testing.T) {
	r := Request{User: strings.Repeat("four", 10_000)}
	for tokens, want := range map[int]bool{0: false, 2050: true, 7000: false, 8192: true, 11_000: false} {
		if got := looksCut(r, tokens); got != want {
			t.Errorf("%d of about 10,000 tokens: got %v", tokens, got)
		}
	}
}

func TestContentInParts(t *testing.T) {
	cfg, _ := onLoopback(t, "openai:m", respond(200, `{"error":null,"choices":[{"message":{"content":[{"type":"text","text":"{"},{"type":"text","text":"}"}]}}]}`))
	c := open(t, cfg)
	wantReply(t, c, question("ab"), "{}")
	if u := c.Usage(); !u.Estimated || u.InputTokens == 0 {
		t.Errorf("usage %+v, want an estimate", u)
	}
}

func TestSuccessWithoutAUsableReply(t *testing.T) {
	tests := []struct {
		name, spec, body string
		kind             error
		words            string
	}{
		{"refusal", "openai:m", `{"choices":[{"message":{"content":null,"refusal":"No."},"finish_reason":"stop"}]}`, ErrDeclined, refused},
		{"filter", "openai:m", openAIBody("", "content_filter"), ErrDeclined, refused},
		{"length", "openai:m", openAIBody(goodReply, "length"), ErrDeclined, cutOff},
		{"large reply", "openai:m", openAIBody(strings.Repeat("x", maxReplyBytes+1), "stop"), ErrDeclined, oversized},
		{"large response", "openai:m", strings.Repeat(" ", maxResponseBytes+1), ErrDeclined, oversized},
		{"failed midway", "openai:m", openAIBody("{", "error"), nil, "failed while"},
		{"no choices", "openai:m", `{"choices":[]}`, nil, "no choices"},
		{"not JSON", "openai:m", "ok", nil, "not of the openai API"},
		{"cut by Ollama", "openai:m", `{"system_fingerprint":"fp_ollama","choices":[{"message":{"content":"{}"}}],"usage":{"prompt_tokens":4096}}`, ErrTooLong, "use ollama:m"},
		{"refusal", "anthropic:m", `{"content":[],"stop_reason":"refusal","stop_details":{"category":null}}`, ErrDeclined, refused},
		{"length", "anthropic:m", anthropicBody(goodReply, "max_tokens"), ErrDeclined, cutOff},
		{"window filled", "anthropic:m", anthropicBody("{", "model_context_window_exceeded"), ErrDeclined, cutOff},
		{"empty", "anthropic:m", `{}`, nil, "not of the anthropic API"},
		{"null", "anthropic:m", `null`, nil, "not of the anthropic API"},
		{"length", "ollama:m", ollamaBody(goodReply, "length"), ErrDeclined, cutOff},
		{"unfinished", "ollama:m", `{"message":{"role":"assistant","content":"{"},"done":false}`, ErrDeclined, cutOff},
		{"cut by an old release", "ollama:m", `{"message":{"role":"assistant"},"done":true,"prompt_eval_count":8192}`, ErrTooLong, "8192"},
		{"empty", "ollama:m", `{}`, nil, "not of the ollama API"},
	}
	for _, tt := range tests {
		t.Run(tt.spec+" "+tt.name, func(t *testing.T) {
			cfg, m := onLoopback(t, tt.spec, respond(200, tt.body))
			wantFailure(t, cfg, tt.kind, tt.words)
			if n := len(m.requests()); n != 1 {
				t.Errorf("%d requests, want 1", n)
			}
		})
	}
}
