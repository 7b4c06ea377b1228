package llm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func TestServerErrors(t *testing.T) {
	const all = maxRetries + 1
	tests := []struct {
		name     string
		handler  http.HandlerFunc
		kind     error
		words    string
		requests int
	}{
		{"bad key", respond(401, `{"error":{"message":"Incorrect API key"}}`), ErrPermanent, "check the key in DEDUPE_API_KEY", 1},
		{"forbidden", respond(403, `{"error":{"type":"permission_error"}}`), ErrPermanent, "check the key", 1},
		{"billing", respond(402, `{"error":{"message":"Pay up"}}`), ErrPermanent, "add credit", 1},
		{"quota by type", respond(429, `{"error":{"type":"insufficient_quota"}}`), ErrPermanent, "add credit", 1},
		{"quota by code", respond(429, `{"error":{"code":"project_spend_limit_exceeded"}}`), ErrPermanent, "add credit", 1},
		{"spend cap", respond(429, `{"error":{"type":"rate_limit_error","details":{"error_code":"enforced_spend_limit_reached"}}}`), ErrPermanent, "add credit", 1},
		{"unknown model", respond(404, `{"error":"model 'm' not found"}`), ErrPermanent, "model 'm' not found", 1},
		{"wrong path", respond(404, "404 page not found"), ErrPermanent, "base URL", 1},
		{"web page", respond(200, "<!doctype html>"), ErrPermanent, "base URL", 1},
		{"bad request", respond(400, `{"error":{"message":"no schemas here"}}`), ErrPermanent, "no schemas here", 1},
		{"not supported", respond(501, `{"error":{"message":"Start it with --embeddings"}}`), ErrPermanent, "--embeddings", 1},
		{"long pause", respond(429, "", "Retry-After", "3600"), ErrPermanent, "1h0m0s", 1},
		{"llama.cpp overflow", respond(400, `{"error":{"type":"exceed_context_size_error"}}`), ErrTooLong, "larger context", 1},
		{"OpenAI overflow", respond(400, `{"error":{"code":"context_length_exceeded"}}`), ErrTooLong, "larger context", 1},
		{"Anthropic overflow", respond(400, `{"error":{"message":"prompt is too long: 9 tokens > 8 maximum"}}`), ErrTooLong, "9 tokens", 1},
		{"Ollama overflow", respond(400, `{"error":"the input length exceeds the context length"}`), ErrTooLong, "larger context", 1},
		{"body too large", respond(413, ""), ErrTooLong, "HTTP 413", 1},
		{"over the minute's tokens", respond(429, `{"error":{"message":"Request too large for m"}}`), ErrTooLong, "HTTP 429", 1},
		{"content filter", respond(400, `{"error":{"code":"content_filter"}}`), ErrDeclined, refused, 1},
		{"rate limit", respond(429, `{"error":{"message":"Too many tokens, please wait"}}`), nil, "lower --jobs", all},
		{"overloaded", respond(529, `{"error":{"message":"Overloaded"}}`), nil, "after 5 attempts", all},
		{"slow gateway", respond(504, "the request took too long"), nil, "HTTP 504", all},
		{"told not to retry", respond(500, "", "X-Should-Retry", "false"), nil, "HTTP 500", 1},
		{"200 with a failure", respond(200, `{"error":{"code":502,"message":"provider down"}}`), nil, "provider down", all},
		{"200 with a failed choice", respond(200, `{"choices":[{"message":{"content":"{"},"error":{"message":"lost"}}]}`), nil, "lost", all},
		{"200 with no credit", respond(200, `{"error":{"code":402,"message":"empty"}}`), ErrPermanent, "add credit", 1},
		{"200 with overflow", respond(200, `{"error":"prompt too long"}`), ErrTooLong, "prompt too long", 1},
	}
	eachServer(t, func(t *testing.T, spec string, _ contract) {
		for _, tt := range tests {
			t.Run(tt.name, func(t *testing.T) {
				cfg, m := onLoopback(t, spec, tt.handler)
				wantFailure(t, cfg, tt.kind, tt.words)
				if n := len(m.requests()); n != tt.requests {
					t.Errorf("%d requests, want %d", n, tt.requests)
				}
			})
		}
	})
}

func TestUnknownOllamaModelSaysHowToFetchIt(t *testing.T) {
	cfg, _ := onLoopback(t, "ollama:m:8b", respond(404, `{"error":"model 'm:8b' not found"}`))
	wantFailure(t, cfg, ErrPermanent, "`ollama pull m:8b`")
}

func TestPassingFailuresAreRetried(t *testing.T) {
	eachServer(t, func(t *testing.T, spec string, api contract) {
		cfg, _ := onLoopback(t, spec, inTurn(
			respond(503, `{"error":{"type":"unavailable_error"}}`),
			respond(429, "", "Retry-After-Ms", "1"),
			respond(200, `{"half`, "Content-Length", "100"),
			func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
			api.serve,
		))
		wantReply(t, open(t, cfg), question("ab"), goodReply)
	})
}

func TestBackoff(t *testing.T) {
	tests := []struct {
		attempt       int
		header, value string
		least, most   time.Duration
	}{
		{0, "Retry-After", "soon", time.Second, 1250 * time.Millisecond},
		{3, "Retry-After", "-5", 8 * time.Second, 10 * time.Second},
		{0, "Retry-After", "20", 20 * time.Second, 20 * time.Second},
		{0, "Retry-After-Ms", "2500", 2500 * time.Millisecond, 2500 * time.Millisecond},
		{0, "Retry-After", "1e300", maxWait, maxWait},
		{0, "Retry-After", "Fri, 01 Jan 2100 00:00:00 GMT", maxWait, maxWait},
	}
	for _, tt := range tests {
		resp := &http.Response{Header: http.Header{tt.header: {tt.value}}}
		if got := backoff(time.Second, maxWait, tt.attempt, resp); got < tt.least || got > tt.most {
			t.Errorf("%+v: waits %v", tt, got)
		}
	}
}

func TestTimeout(t *testing.T) {
	eachServer(t, func(t *testing.T, spec string, _ contract) {
		cfg, _ := onLoopback(t, spec, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		cfg.Timeout = 30 * time.Millisecond
		wantFailure(t, cfg, nil, "no reply within 30ms; raise --timeout")
	})
}

func TestCancelEndsAWait(t *testing.T) {
	eachServer(t, func(t *testing.T, spec string, _ contract) {
		ctx, cancel := context.WithCancel(t.Context())
		cfg, _ := onLoopback(t, spec, func(w http.ResponseWriter, r *http.Request) {
			time.AfterFunc(10*time.Millisecond, cancel)
			respond(429, "", "Retry-After", "59")(w, r)
		})
		if _, err := open(t, cfg).Ask(ctx, question("ab")); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}

func TestAbsentServerIsPermanent(t *testing.T) {
	eachServer(t, func(t *testing.T, spec string, _ contract) {
		cfg, dials := isolated(t, spec, allKeys), 0
		cfg.transport = roundTripFunc(func(*http.Request) (*http.Response, error) {
			dials++
			return nil, &net.OpError{Op: "dial", Err: errors.New("connection refused")}
		})
		if wantFailure(t, cfg, ErrPermanent, "cannot reach"); dials != 1 {
			t.Errorf("%d dials, want 1", dials)
		}
	})
}

func TestUntrustedCertificateIsPermanent(t *testing.T) {
	s := httptest.NewUnstartedServer(respond(200, openAIBody(goodReply, "stop")))
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.StartTLS()
	defer s.Close()
	cfg := isolated(t, "openai:m", nil)
	cfg.BaseURL, cfg.transport = s.URL, &http.Transport{}
	wantFailure(t, cfg, ErrPermanent, "certificate")
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	eachServer(t, func(t *testing.T, spec string, api contract) {
		elsewhere, reached := onLoopback(t, spec, api.serve)
		for _, status := range []int{301, 302, 307, 308} {
			cfg, _ := onLoopback(t, spec, respond(status, "", "Location", elsewhere.BaseURL))
			wantFailure(t, cfg, ErrPermanent, "redirects to "+elsewhere.BaseURL)
		}
		if n := len(reached.requests()); n != 0 {
			t.Errorf("the other server got %d requests", n)
		}
	})
}

func TestEchoedKeysAreRedacted(t *testing.T) {
	eachServer(t, func(t *testing.T, spec string, api contract) {
		for _, handler := range []http.HandlerFunc{
			respond(401, `{"error":{"message":"bad key `+baseURLKey+`"}}`),
			respond(500, `{"detail":"`+strings.ReplaceAll(baseURLKey, "/", `\/`)+`"}`),
			respond(400, strings.Repeat("x", maxQuoteRunes/2-15)+baseURLKey+strings.Repeat("x", 900)),
			respond(307, "", "Location", "/login?key="+strings.ReplaceAll(baseURLKey, "/", "%2F")),
			respond(200, strings.Replace(api.success, "EXTRACT", baseURLKey, 1)),
		} {
			cfg, _ := onLoopback(t, spec, handler)
			text, err := open(t, cfg).Ask(t.Context(), question("ab"))
			if all := fmt.Sprint(text, err, filesIn(t, cfg.CacheDir)); strings.Contains(all, "key-for") || !strings.Contains(all, "[key]") {
				t.Errorf("not redacted: %s", all)
			}
		}
	})
}

func TestQuoteIsOneHarmlessLine(t *testing.T) {
	if got := secrets(nil).quote("a\x1b[2J\r\n::error b\u202ec"); got != "a [2J ::error b c" {
		t.Errorf("got %q", got)
	}
}

func TestPlaceholderKeyLeavesRepliesAlone(t *testing.T) {
	cfg, _ := onLoopback(t, "openai:m", compatibleContract.serve)
	cfg.Getenv = func(string) string { return "high" }
	wantReply(t, open(t, cfg), question("ab"), goodReply)
}
