// Package llm puts questions to the model that the user chose, and turns texts
// into vectors. It owns the wire formats, the keys, retries and the cache. What
// a prompt says and what a reply means are the caller's business.
//
// Begin with [Open] or [OpenEmbedder].
package llm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"
)

// maxReplyBytes is far above any honest reply; a longer one is declined.
const maxReplyBytes = 1 << 20

// Output caps, in tokens. Both include any thinking. The local one must leave
// room for the prompt in a small context.
const (
	hostedOutputTokens = 16000
	localOutputTokens  = 4096
)

// A Request is one question.
type Request struct {
	// Key is a hex digest of the prompt's content without its random marker.
	// With the model and endpoint it is the cache key; for the agent judge it
	// is also the question's id.
	Key string
	// System holds the instructions, the same for every question of one kind.
	System string
	// User holds the fenced data.
	User string
	// Schema is the flat JSON schema of the reply. Without one the reply is free text.
	Schema json.RawMessage
}

// prompt is the question as one text, for back ends that have no roles.
func (r Request) prompt() string { return r.System + "\n\n" + r.User }

// Usage is what a [Client] or an [Embedder] has spent so far.
type Usage struct {
	Calls        int // requests made, failed ones included; retries are not counted
	CacheHits    int
	Empty        int // replies with no text
	InputTokens  int
	OutputTokens int
	Estimated    bool // the back end left some count out, so it was guessed from the length
}

// EstimateTokens guesses how many tokens a text takes, at four bytes each.
func EstimateTokens(text string) int { return (len(text) + 3) / 4 }

// A reply is what a back end made of a question. The cache keeps the exported fields.
type reply struct {
	Text     string `json:"reply"`
	Declined string `json:"declined,omitempty"` // why there is no text

	inputTokens, outputTokens int // zero if the back end does not say
}

// Why a reply is declined.
const (
	refused   = "the model refused"
	cutOff    = "the reply was cut off"
	oversized = "the reply is over 1 MiB"
	offSchema = "the model could not fill in the schema"
)

func (r reply) empty() bool { return r.Declined == "" && strings.TrimSpace(r.Text) == "" }

func (r reply) result() (string, error) {
	if r.Declined != "" {
		return "", fmt.Errorf("%w: %s", ErrDeclined, r.Declined)
	}
	return r.Text, nil
}

// A backend makes one call. It must be safe for concurrent use.
type backend interface {
	ask(context.Context, Request) (reply, error)
}

// A Client asks one model. It is safe for concurrent use, and several
// processes may share its cache.
type Client struct {
	name    string
	backend backend   // nil for the agent judge
	agent   *exchange // nil for every other judge
	cache   *cache
	timeout time.Duration
	secrets secrets
	meter   meter
}

// Open checks the spec and finds the key or program that it needs. It makes no
// call and creates nothing.
func Open(cfg Config) (*Client, error) {
	cfg = cfg.withDefaults()
	s, err := parseSpec(cfg.Spec)
	if err != nil {
		return nil, err
	}
	c := &Client{name: s.name(), timeout: cfg.Timeout, secrets: findSecrets(cfg.Getenv)}
	var at endpoint
	switch s.kind {
	case "agent":
		c.agent = newExchange()
	case "cmd":
		c.backend = newCommand(cfg, s.model)
	case "claude":
		c.backend, err = newClaude(cfg, s.model)
	case "codex":
		c.backend, err = newCodex(cfg, s.model)
	default:
		if at, err = findEndpoint(cfg, s); err == nil {
			c.backend = newServerBackend(cfg, at)
		}
	}
	if err != nil {
		return nil, err
	}
	c.cache = newCache(cfg.CacheDir, "replies", s, at.base)
	return c, nil
}

func newServerBackend(cfg Config, at endpoint) backend {
	switch at.kind {
	case "anthropic":
		return newAnthropic(cfg, at)
	case "ollama":
		return newOllama(cfg, at)
	default:
		return newOpenAI(cfg, at)
	}
}

// Name identifies the judge and is safe to store. For a shell command, which
// may hold a secret, it is just "cmd".
func (c *Client) Name() string { return c.name }

// Ask returns the reply to r, from the cache if it is there. A new reply is
// stored before Ask returns, and so is the fact that it was declined; no other
// error is. Cancelling ctx ends the call, and any program started for it.
func (c *Client) Ask(ctx context.Context, r Request) (string, error) {
	if r.Key == "" {
		return "", errors.New("the question has no key")
	}
	if c.agent != nil {
		c.agent.markAsked(r.Key)
	}
	if known, ok := c.cache.reply(r.Key); ok {
		c.meter.add(Usage{CacheHits: 1})
		return known.result()
	}
	if c.agent != nil {
		c.agent.await(r)
		return "", ErrAwaited
	}
	if err := ctx.Err(); err != nil {
		return "", err
	}
	got, err := c.call(ctx, r)
	if err != nil {
		return "", err
	}
	if got.empty() {
		c.meter.add(Usage{Empty: 1})
		return "", fmt.Errorf("%s: %w; check that the model can write JSON, or choose another", c.name, ErrEmpty)
	}
	c.cache.put(r.Key, got.encode())
	return got.result()
}

func (c *Client) call(ctx context.Context, r Request) (reply, error) {
	limited, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	c.meter.add(Usage{Calls: 1})
	got, err := c.backend.ask(limited, r)
	switch {
	case errors.Is(err, errOversized):
		got = reply{Declined: oversized}
	case errors.Is(err, errFiltered):
		got = reply{Declined: refused}
	case err != nil:
		return reply{}, explain(ctx, limited, c.name, c.timeout, err)
	}
	spent := Usage{InputTokens: got.inputTokens, OutputTokens: got.outputTokens}
	if spent.InputTokens <= 0 {
		spent = Usage{InputTokens: EstimateTokens(r.prompt()), OutputTokens: EstimateTokens(got.Text), Estimated: true}
	}
	c.meter.add(spent)
	return c.storable(got), nil
}

// storable returns r as the cache will give it back: bounded, valid UTF-8 and free of keys.
func (c *Client) storable(r reply) reply {
	switch {
	case r.Declined != "":
		return reply{Declined: r.Declined}
	case len(r.Text) > maxReplyBytes:
		return reply{Declined: oversized}
	}
	return reply{Text: c.secrets.redact(strings.ToValidUTF8(r.Text, "\uFFFD"))}
}

// Cached reports whether Ask would settle r from the cache.
func (c *Client) Cached(r Request) bool {
	_, ok := c.cache.reply(r.Key)
	return ok
}

// Forget drops the stored reply for key, if there is one.
func (c *Client) Forget(key string) error { return c.cache.remove(key) }

// Usage returns the totals so far.
func (c *Client) Usage() Usage { return c.meter.read() }

// CacheErr returns the first failure to write to the cache, or nil. No reply
// was lost to it, but the next run will have to ask again.
func (c *Client) CacheErr() error { return c.cache.writeErr() }

type meter struct {
	mu    sync.Mutex
	total Usage
}

func (m *meter) add(u Usage) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.total.Calls += u.Calls
	m.total.CacheHits += u.CacheHits
	m.total.Empty += u.Empty
	m.total.InputTokens += u.InputTokens
	m.total.OutputTokens += u.OutputTokens
	m.total.Estimated = m.total.Estimated || u.Estimated
}

func (m *meter) read() Usage {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.total
}
