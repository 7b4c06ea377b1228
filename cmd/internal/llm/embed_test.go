package llm

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
)

// embeddingServer speaks both APIs. A vector is (1, the text's length), padded
// to width. It rejects what llama.cpp and OpenAI reject.
func embeddingServer(longest, width int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var req struct{ Input []string }
		_ = json.NewDecoder(r.Body).Decode(&req)
		var vectors, items []string
		for i, text := range req.Input {
			switch {
			case text == "" || strings.Contains(text, "\uFFFD"):
				respond(400, `{"error":{"message":"invalid input"}}`)(w, r)
				return
			case len(text) > longest:
				respond(500, `{"error":{"message":"input (600 tokens) is too large to process. increase the physical batch size"}}`)(w, r)
				return
			}
			vectors = append(vectors, fmt.Sprintf("[1,%d%s]", len(text), strings.Repeat(",0", width-2)))
			items = append(items, fmt.Sprintf(`{"index":%d,"embedding":%s}`, i, vectors[i]))
		}
		slices.Reverse(items)
		respond(200, map[string]string{
			"/api/embed":     `{"embeddings":[` + strings.Join(vectors, ",") + `]}`,
			"/v1/embeddings": `{"data":[` + strings.Join(items, ",") + `]}`,
		}[r.URL.Path])(w, r)
	}
}

// lengthSeen recovers how many bytes embeddingServer was sent.
func lengthSeen(v []float32) int { return int(v[1]/v[0] + 0.5) }

func textsOfLengths(longest int) (texts []string) {
	for n := longest; n > 0; n-- {
		texts = append(texts, strings.Repeat("x", n))
	}
	return texts
}

func TestEmbedBatchesKeepsOrderAndCachesEachText(t *testing.T) {
	for _, spec := range []string{"openai:e", "ollama:e"} {
		cfg, m := onLoopback(t, spec, embeddingServer(1000, 2))
		texts := append(textsOfLengths(3*batchSize), "xx")
		e := openEmbedder(t, cfg)
		var progress []int
		e.Progress = func(done, total int) { progress = append(progress, total-done) }
		for i, v := range embedAll(t, e, texts) {
			if lengthSeen(v) != len(texts[i]) {
				t.Fatalf("%s: text %d has the vector of another", spec, i)
			}
		}
		if len(m.requests()) != 3 || !slices.Equal(progress, []int{2 * batchSize, batchSize, 0}) {
			t.Errorf("%s: %d requests, progress %v", spec, len(m.requests()), progress)
		}
		next := openEmbedder(t, cfg)
		embedAll(t, next, append(texts, "new"))
		if u := next.Usage(); u.Calls != 1 || u.CacheHits != 3*batchSize || !strings.Contains(m.requests()[3].body, `["new"]`) {
			t.Errorf("%s: second run %+v", spec, u)
		}
	}
}

func TestEmbedShortensOnlyWhatIsTooLong(t *testing.T) {
	cfg, _ := onLoopback(t, "openai:e", embeddingServer(300, 2))
	v := embedAll(t, openEmbedder(t, cfg), []string{strings.Repeat("x", 300), strings.Repeat("語", 50_000), " \n", "a\xffb"})
	if fits, long := lengthSeen(v[0]), lengthSeen(v[1]); fits != 300 || long < 190 {
		t.Errorf("the server saw %d and %d bytes", fits, long)
	}
}

func TestEmbedFindsTheServersLimitOnABatch(t *testing.T) {
	cfg, m := onLoopback(t, "openai:e", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Body = io.NopCloser(bytes.NewReader(body)); bytes.Count(body, []byte(`"x`)) > 10 {
			respond(400, `{"error":{"message":"batch size is invalid, it should not be larger than 10.","code":"InvalidParameter"}}`)(w, r)
			return
		}
		embeddingServer(1000, 2)(w, r)
	})
	const batches = 20
	texts := textsOfLengths(batches * batchSize)
	for i, v := range embedAll(t, openEmbedder(t, cfg), texts) {
		if lengthSeen(v) != len(texts[i]) {
			t.Fatalf("text %d has the vector of another", i)
		}
	}
	// Each batch goes in quarters, and only the first few have to find that out.
	if rejected := len(m.requests()) - 4*batches; rejected > 3*batchesAtOnce {
		t.Errorf("%d requests were rejected", rejected)
	}
}

func TestEmbedReplacesVectorsOfAnEarlierModel(t *testing.T) {
	cfg, _ := onLoopback(t, "openai:e", inTurn(embeddingServer(99, 2), embeddingServer(99, 3)))
	embedAll(t, openEmbedder(t, cfg), []string{"old"})
	if v := embedAll(t, openEmbedder(t, cfg), []string{"old", "new"}); len(v[0]) != 3 || len(v[1]) != 3 {
		t.Errorf("got %v", v)
	}
}

func TestEmbedKeepsFinishedBatchesAfterAFailure(t *testing.T) {
	cfg, _ := onLoopback(t, "openai:e", embeddingServer(1000, 2))
	texts := append(textsOfLengths(batchSize*batchesAtOnce), strings.Repeat("\uFFFD", 100))
	_, err := openEmbedder(t, cfg).Embed(t.Context(), texts)
	wantError(t, err, ErrPermanent, "invalid input")
	// The last batch cannot start until an earlier one is done.
	if n := len(filesIn(t, cfg.CacheDir)); n < batchSize {
		t.Errorf("%d vectors were kept", n)
	}
}

func TestEmbedFailures(t *testing.T) {
	tests := []struct {
		handler http.HandlerFunc
		kind    error
		words   string
	}{
		{respond(200, `{"embeddings":[[1]]}`), nil, "1 vectors for 2 texts"},
		{respond(200, `{"embeddings":[[1],[0]]}`), nil, "zero vector"},
		{respond(200, `{"embeddings":[[1],[1,2]]}`), nil, "differ in length"},
		{respond(404, `{"error":"model \"e\" not found"}`), ErrPermanent, "ollama pull e"},
		{embeddingServer(0, 2), ErrTooLong, "too large"},
	}
	for _, tt := range tests {
		cfg, _ := onLoopback(t, "ollama:e", tt.handler)
		_, err := openEmbedder(t, cfg).Embed(t.Context(), []string{"a", "b"})
		wantError(t, err, tt.kind, tt.words)
	}
	for spec, words := range map[string]string{"anthropic:m": "need openai:MODEL or ollama:MODEL", "ollama": "needs a model", "openai:e": "OPENAI_API_KEY"} {
		_, err := OpenEmbedder(isolated(t, spec, nil))
		wantError(t, err, nil, words)
	}
}

func BenchmarkEmbed30000CachedTexts(b *testing.B) {
	cfg, _ := inMemory(isolated(b, "ollama:e", nil), embeddingServer(maxTextBytes, 384))
	texts := make([]string, 30_000)
	for i := range texts {
		texts[i] = fmt.Sprint(i, strings.Repeat(" word", 200))
	}
	embedAll(b, openEmbedder(b, cfg), texts)
	for b.Loop() {
		embedAll(b, openEmbedder(b, cfg), texts)
	}
}
