package llm

import (
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
)

// liveConfig skips the test unless the user named a real model; see docs/models.md.
func liveConfig(t *testing.T, specVar, urlVar string) Config {
	t.Helper()
	if os.Getenv(specVar) == "" {
		t.Skipf("set %s to test against a real model", specVar)
	}
	return Config{Spec: os.Getenv(specVar), BaseURL: os.Getenv(urlVar), CacheDir: t.TempDir()}
}

func liveJudge(t *testing.T) Config {
	return liveConfig(t, "DEDUPE_LIVE_JUDGE", "DEDUPE_LIVE_BASE_URL")
}

func TestLiveReplyFollowsTheSchema(t *testing.T) {
	cfg := liveJudge(t)
	// The prompt names neither the key nor the values, so only the schema can produce them.
	r := Request{
		Key:    "01",
		System: "Say whether two instructions mean the same. Reply in JSON.",
		User:   "A: Run the tests before you push.\nB: Before pushing, run the tests.",
		Schema: json.RawMessage(`{"type":"object","properties":{"kinship":{"type":"string","enum":["twins","strangers"]}},"required":["kinship"],"additionalProperties":false}`),
	}
	c := open(t, cfg)
	text, err := c.Ask(t.Context(), r)
	var got map[string]string
	if err != nil || json.Unmarshal([]byte(text), &got) != nil || len(got) != 1 ||
		!slices.Contains([]string{"twins", "strangers"}, strings.ToLower(got["kinship"])) {
		t.Fatalf("got %q, %v", text, err)
	}
	if u := c.Usage(); u.Calls != 1 || u.InputTokens == 0 || u.OutputTokens == 0 {
		t.Errorf("usage %+v", u)
	}
	next := open(t, cfg)
	if again, err := next.Ask(t.Context(), r); again != text || next.Usage().Calls != 0 {
		t.Errorf("second run: %q, %v, %+v", again, err, next.Usage())
	}
}

func TestLiveOverflowIsReported(t *testing.T) {
	cfg := liveJudge(t)
	if os.Getenv("DEDUPE_LIVE_OVERFLOW") == "" {
		t.Skip("set DEDUPE_LIVE_OVERFLOW=1 if the model's context is 32,000 tokens or less")
	}
	r := question("02")
	r.User = strings.Repeat("Run the tests before you push. ", 6000)
	c := open(t, cfg)
	if text, err := c.Ask(t.Context(), r); !errors.Is(err, ErrTooLong) || c.Cached(r) {
		t.Fatalf("got %q, %v", text, err)
	}
}

func TestLiveEmbeddingsFindAParaphrase(t *testing.T) {
	cfg := liveConfig(t, "DEDUPE_LIVE_EMBED", "DEDUPE_LIVE_EMBED_BASE_URL")
	texts := []string{
		"Never commit passwords or API keys to the repository.",
		"Keep secrets and credentials out of version control.",
		"Indent every stylesheet with two spaces.",
		strings.Repeat("A text far too long for a small model, 日本語も. ", 400),
		"",
	}
	v := embedAll(t, openEmbedder(t, cfg), texts)
	if near, far := dot(v[0], v[1]), dot(v[0], v[2]); near <= far {
		t.Errorf("the paraphrase scores %.2f and the unrelated text %.2f", near, far)
	}
	next := openEmbedder(t, cfg)
	if again := embedAll(t, next, texts); !slices.EqualFunc(again, v, slices.Equal) || next.Usage().Calls != 0 {
		t.Errorf("the second run differs or made calls: %+v", next.Usage())
	}
}
