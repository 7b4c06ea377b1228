package llm

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOpenRefuses(t *testing.T) {
	tests := []struct{ spec, baseURL, words string }{
		{"", "", "unknown back end"},
		{"gemini:pro", "", `unknown back end "gemini": use openai:MODEL`},
		{"judge --token hunter2", "", `unknown back end "judge"`},
		{"openai", "", "write openai:MODEL"},
		{"ollama: ", "", "write ollama:MODEL"},
		{"cmd:", "", "write cmd:COMMAND"},
		{"agent:m", "", "takes no model"},
		{"claude:--help", "", "not a model name"},
		{"openai:m", "", "set OPENAI_API_KEY"},
		{"anthropic:m", "", "set ANTHROPIC_API_KEY"},
		{"claude", "", "claude is not on PATH"},
		{"codex:m", "", "codex is not on PATH"},
		{"openai:m", "localhost:8080", "not an http or https address"},
		{"openai:m", "https://me:hunter2@models.example", "belongs in DEDUPE_API_KEY"},
		{"openai:m", "https://models.example/v1?key=hunter2", "belongs in DEDUPE_API_KEY"},
	}
	for _, tt := range tests {
		cfg := isolated(t, tt.spec, nil)
		cfg.BaseURL = tt.baseURL
		_, err := Open(cfg)
		if wantError(t, err, nil, tt.words); strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q shows the secret", err)
		}
	}
	_, err := Open(isolated(t, "openai:m", map[string]string{"OPENAI_API_KEY": "two\nlines"}))
	wantError(t, err, nil, "OPENAI_API_KEY holds a line break")
}

func TestOpenNamesTheJudgeAndCreatesNothing(t *testing.T) {
	for spec, want := range map[string]string{
		"openai:vendor/m:free": "openai:vendor/m:free",
		" Anthropic:M ":        "anthropic:M",
		"ollama:m:8b":          "ollama:m:8b",
		"cmd:ask --key secret": "cmd",
		"agent":                "agent",
	} {
		cfg := isolated(t, spec, allKeys)
		cfg.CacheDir = filepath.Join(cfg.CacheDir, "new")
		c := open(t, cfg)
		if c.Name() != want || c.Cached(question("ab")) {
			t.Errorf("%q is named %q, or has a cached reply", spec, c.Name())
		}
		if _, err := os.Stat(cfg.CacheDir); err == nil {
			t.Errorf("%q created the cache", spec)
		}
		if got := TakesBaseURL(spec); got != strings.Contains(want, ":") {
			t.Errorf("TakesBaseURL(%q) = %v", spec, got)
		}
	}
}

func TestWhereEachKeyGoes(t *testing.T) {
	vendorKeys := map[string]string{"OPENAI_API_KEY": openAIKey + "\r\n", "ANTHROPIC_API_KEY": anthropicKey}
	withOllamaHost := func(host string) map[string]string {
		return map[string]string{"OLLAMA_HOST": host, "DEDUPE_API_KEY": baseURLKey}
	}
	tests := []struct {
		spec, baseURL string
		env           map[string]string
		url, key      string
	}{
		{"openai:m", "", allKeys, "https://api.openai.com/v1/chat/completions", openAIKey},
		{"openai:m", "https://API.openai.com:443/v1/", vendorKeys, "https://api.openai.com/v1/chat/completions", openAIKey},
		{"openai:m", "http://api.openai.com/v1", vendorKeys, "http://api.openai.com/v1/chat/completions", ""},
		{"openai:m", "https://api.openai.com.example/v1", vendorKeys, "https://api.openai.com.example/v1/chat/completions", ""},
		{"openai:m", "https://api.anthropic.com/v1", vendorKeys, "https://api.anthropic.com/v1/chat/completions", ""},
		{"openai:m", "https://models.example/v1", allKeys, "https://models.example/v1/chat/completions", baseURLKey},
		{"anthropic:m", "", allKeys, "https://api.anthropic.com/v1/messages", anthropicKey},
		{"anthropic:m", "https://models.example/a", vendorKeys, "https://models.example/a/v1/messages", ""},
		{"anthropic:m", "https://models.example", allKeys, "https://models.example/v1/messages", baseURLKey},
		{"ollama:m", "", allKeys, "http://127.0.0.1:11434/api/chat", ""},
		{"ollama:m", "", withOllamaHost("0.0.0.0"), "http://127.0.0.1:11434/api/chat", ""},
		{"ollama:m", "", withOllamaHost("gpu.example:9"), "http://gpu.example:9/api/chat", ""},
		{"ollama:m", "", withOllamaHost(`"gpu.example:9"`), "http://gpu.example:9/api/chat", ""},
		{"ollama:m", "", withOllamaHost("ollama.com"), "https://ollama.com/api/chat", ""},
		{"ollama:m", "", withOllamaHost("https://gpu.example"), "https://gpu.example/api/chat", ""},
		{"ollama:m", "https://models.example", withOllamaHost("gpu.example"), "https://models.example/api/chat", baseURLKey},
	}
	// The SDKs would read these from the process's own environment.
	for _, name := range []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_PROFILE", "OPENAI_API_KEY", "OPENAI_ORG_ID"} {
		t.Setenv(name, "ambient")
	}
	t.Setenv("ANTHROPIC_BASE_URL", "https://ambient.example")
	t.Setenv("OPENAI_BASE_URL", "https://ambient.example")
	t.Setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Extra: ambient")
	for _, tt := range tests {
		cfg, m := inMemory(isolated(t, tt.spec, tt.env), respond(401, ""))
		cfg.BaseURL = tt.baseURL
		wantFailure(t, cfg, ErrPermanent, "_API_KEY")
		sent := m.requests()[0]
		key := strings.TrimPrefix(sent.header.Get("Authorization"), "Bearer ")
		sent.header.Del("Authorization")
		if rest := fmt.Sprint(sent); sent.url != tt.url || key != tt.key || strings.Contains(rest, "ambient") || strings.Contains(rest, "key-for") {
			t.Errorf("%s at %q: sent the key %q and %s", tt.spec, tt.baseURL, key, rest)
		}
	}
}

func TestOpenAIAtHomeMeetsItsContract(t *testing.T) {
	cfg, _ := inMemory(isolated(t, "openai:any-name", allKeys), openAIContract.serve)
	wantReply(t, open(t, cfg), question("ab"), goodReply)
}
