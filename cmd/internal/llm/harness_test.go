package llm

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// The properties are out of alphabetical order, which every back end must keep.
const testSchema = `{"type":"object","properties":{"verdict":{"type":"string"},"confidence":{"type":"string"}},"required":["verdict","confidence"],"additionalProperties":false}`

const (
	goodReply    = `{"verdict":"EXTRACT","confidence":"high"}`
	openAIKey    = "test-key-for-openai"
	anthropicKey = "test-key-for-anthropic"
	baseURLKey   = "test/key-for-a-base-url"
)

var allKeys = map[string]string{
	"OPENAI_API_KEY": openAIKey, "ANTHROPIC_API_KEY": anthropicKey, "DEDUPE_API_KEY": baseURLKey,
	"DEDUPE_EMBED_API_KEY": "key-for-the-embedding-server",
}

func question(key string) Request {
	return Request{Key: key, System: "Judge the pair.", User: "Read @notes.md first.", Schema: json.RawMessage(testSchema)}
}

// isolated returns a config that sees only env and can reach no server.
func isolated(t testing.TB, spec string, env map[string]string) Config {
	return Config{
		Spec:     spec,
		CacheDir: t.TempDir(),
		Getenv:   func(name string) string { return env[name] },
		environ: func() []string {
			entries := []string{}
			for name, value := range env {
				entries = append(entries, name+"="+value)
			}
			return entries
		},
		transport: roundTripFunc(func(r *http.Request) (*http.Response, error) {
			t.Errorf("unexpected request to %s", r.URL)
			return nil, errors.New("no network")
		}),
		firstWait: time.Microsecond,
	}
}

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// A mock records the requests on their way to a handler.
type mock struct {
	handler http.HandlerFunc
	mu      sync.Mutex
	seen    []recorded
}

type recorded struct {
	url, body string
	header    http.Header
}

func (m *mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	m.mu.Lock()
	m.seen = append(m.seen, recorded{r.URL.String(), string(body), r.Header.Clone()})
	m.mu.Unlock()
	r.Body = io.NopCloser(strings.NewReader(string(body)))
	w.Header().Set("Content-Type", "application/json")
	m.handler(w, r)
}

func (m *mock) requests() []recorded {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.seen)
}

// onLoopback serves handler and returns a config whose base URL is that server.
func onLoopback(t *testing.T, spec string, handler http.HandlerFunc) (Config, *mock) {
	m := &mock{handler: handler}
	s := httptest.NewServer(m)
	t.Cleanup(s.Close)
	cfg := isolated(t, spec, allKeys)
	cfg.BaseURL, cfg.transport = s.URL+"/v1", s.Client().Transport
	return cfg, m
}

// inMemory hands every request to handler, whatever its host, and dials nothing.
func inMemory(cfg Config, handler http.HandlerFunc) (Config, *mock) {
	m := &mock{handler: handler}
	cfg.transport = roundTripFunc(func(r *http.Request) (*http.Response, error) {
		w := httptest.NewRecorder()
		m.ServeHTTP(w, r.Clone(r.Context()))
		return w.Result(), nil
	})
	return cfg, m
}

func respond(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(header, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// inTurn gives each handler one request, and the last one all the rest.
func inTurn(handlers ...http.HandlerFunc) http.HandlerFunc {
	var mu sync.Mutex
	return func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		next := handlers[0]
		if len(handlers) > 1 {
			handlers = handlers[1:]
		}
		mu.Unlock()
		next(w, r)
	}
}

func asJSON[T any](value T) string {
	data, _ := json.Marshal(value)
	return string(data)
}

func open(t *testing.T, cfg Config) *Client {
	t.Helper()
	c, err := Open(cfg)
	must(t, err)
	return c
}

func openEmbedder(t testing.TB, cfg Config) *Embedder {
	t.Helper()
	e, err := OpenEmbedder(cfg)
	must(t, err)
	return e
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantReply(t *testing.T, c *Client, r Request, want string) {
	t.Helper()
	if got, err := c.Ask(t.Context(), r); got != want || err != nil {
		t.Fatalf("got %q, %v; want %q", got, err, want)
	}
}

// wantError checks that err is of exactly this kind (nil for none) and holds the words.
func wantError(t *testing.T, err, kind error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("got error %v, want one with %q", err, words)
	}
	for _, k := range []error{ErrDeclined, ErrEmpty, ErrPermanent, ErrAwaited, ErrTooLong} {
		if errors.Is(err, k) != errors.Is(kind, k) {
			t.Errorf("got error %q, want the kind %v", err, kind)
		}
	}
}

// wantFailure asks, checks the error, and checks that only a declined reply is cached.
func wantFailure(t *testing.T, cfg Config, kind error, words string) {
	t.Helper()
	_, err := open(t, cfg).Ask(t.Context(), question("ab"))
	wantError(t, err, kind, words)
	if cached := open(t, cfg).Cached(question("ab")); cached != errors.Is(kind, ErrDeclined) {
		t.Errorf("cached is %v after %q", cached, err)
	}
}

// filesIn maps each path below dir, with slashes, to its content.
func filesIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, path))
		files[path] = string(data)
		return err
	}))
	return files
}

// embedAll also checks that there is a unit vector for each text.
func embedAll(t testing.TB, e *Embedder, texts []string) [][]float32 {
	t.Helper()
	vectors, err := e.Embed(t.Context(), texts)
	if err != nil || len(vectors) != len(texts) {
		t.Fatalf("got %d vectors for %d texts, %v", len(vectors), len(texts), err)
	}
	for i, v := range vectors {
		if math.Abs(dot(v, v)-1) > 1e-5 {
			t.Fatalf("vector %d has the squared length %v", i, dot(v, v))
		}
	}
	return vectors
}

func dot(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}
