//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// A standIn is an OpenAI-compatible server that notes the keys it is sent.
type standIn struct {
	*httptest.Server
	mu   sync.Mutex
	keys map[string]bool
}

func newStandIn(t *testing.T) *standIn {
	s := &standIn{keys: map[string]bool{}}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.keys[strings.TrimSpace(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer"))] = true
		s.mu.Unlock()
		var request struct {
			Input    []string
			Messages []struct{ Content string }
		}
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
			t.Error(err)
		}
		w.Header().Set("Content-Type", "application/json")
		if request.Input != nil {
			vectors := make([]string, len(request.Input))
			for i := range vectors {
				vectors[i] = fmt.Sprintf(`{"index": %d, "embedding": [1, 0]}`, i)
			}
			fmt.Fprintf(w, `{"data": [%s]}`, strings.Join(vectors, ","))
			return
		}
		reply := `{"verdict":"KEEP-placement","rationale":"Fine.","confidence":"high","counterfactual_loss":"order","inline_mandatory":false}`
		if strings.Contains(request.Messages[len(request.Messages)-1].Content, "BEGIN SECTIONS") {
			reply = `{"pairs": []}`
		}
		fmt.Fprintf(w, `{"choices": [{"finish_reason": "stop", "message": {"content": %q}}], "usage": {"prompt_tokens": 1000, "completion_tokens": 10}}`, reply)
	}))
	t.Cleanup(s.Close)
	return s
}

func TestEachKeyGoesOnlyToItsOwnServer(t *testing.T) {
	judge, embedder := newStandIn(t), newStandIn(t)
	r := newSampleRepo(t, "OPENAI_API_KEY=vendor-secret", "DEDUPE_API_KEY=judge-secret")
	out := r.run("dedupe", "analyze", "--judge", "openai:m", "--base-url", judge.URL, "--triage", "--embed", "openai:e", "--embed-base-url", embedder.URL)
	r.expectIn(out, "openai:e: 1 call", "judged by openai:m", "000 tokens in")
	if got := fmt.Sprint(judge.keys, embedder.keys); got != "map[judge-secret:true] map[:true]" {
		t.Errorf("the judge and the embedder were sent %s", got)
	}
	if stored := r.run("sh", "-c", `cat .git/dedupe/*; find "$HOME" -type f -exec cat {} +`); strings.Contains(out+stored, "secret") {
		t.Error("a key is in the output, an artifact or the cache")
	}
}
