package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// A full batch stays under OpenAI's limits of 8,192 tokens a text and 300,000
// a request, even at one token a byte.
const (
	maxTextBytes  = 8000
	batchSize     = 32
	batchesAtOnce = 4
	// A server that rejects a text this short has some other problem.
	minTextBytes = 64
)

// A vectorBackend embeds one batch and says how many tokens that took, if it knows.
type vectorBackend interface {
	embed(ctx context.Context, texts []string) (vectors [][]float32, tokens int, err error)
}

// An Embedder turns texts into vectors with one model.
type Embedder struct {
	// Progress, if set, is told how many of the uncached texts are done. Its
	// calls do not overlap.
	Progress func(done, total int)

	name    string
	backend vectorBackend
	cache   *cache
	timeout time.Duration
	meter   meter
	// tooMany is the size of the last batch that the server rejected.
	tooMany atomic.Int64
}

// OpenEmbedder is [Open] for an embedding model: openai:MODEL or ollama:MODEL.
func OpenEmbedder(cfg Config) (*Embedder, error) {
	cfg = cfg.withDefaults()
	s, err := parseSpec(cfg.Spec)
	if s.kind != "openai" && s.kind != "ollama" {
		return nil, errors.New("embeddings need openai:MODEL or ollama:MODEL")
	}
	if err != nil {
		return nil, err
	}
	at, err := findEndpoint(cfg, s)
	if err != nil {
		return nil, err
	}
	e := &Embedder{name: s.name(), cache: newCache(cfg.CacheDir, "vectors", s, at.base), timeout: cfg.Timeout}
	if s.kind == "ollama" {
		e.backend = newOllama(cfg, at)
	} else {
		e.backend = newOpenAI(cfg, at)
	}
	return e, nil
}

// Name identifies the model and is safe to store.
func (e *Embedder) Name() string { return e.name }

// Usage returns the totals so far. A call is a batch; a cache hit is a text.
func (e *Embedder) Usage() Usage { return e.meter.read() }

// CacheErr is like [Client.CacheErr].
func (e *Embedder) CacheErr() error { return e.cache.writeErr() }

// Embed returns a unit vector for each text, all of one length; equal texts
// share theirs. A text too long for the model is represented by its beginning.
// Each batch is cached as it arrives, so an error loses little.
func (e *Embedder) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	inputs := make([]string, len(texts))
	known := make(map[string][]float32, len(texts))
	var missing []string
	for i, text := range texts {
		// Servers reject an empty input.
		input := cmp.Or(clip(strings.TrimSpace(text), maxTextBytes), "-")
		inputs[i] = input
		if _, seen := known[input]; seen {
			continue
		}
		if known[input] = e.cache.vector(input); known[input] == nil {
			missing = append(missing, input)
		}
	}
	e.meter.add(Usage{CacheHits: len(known) - len(missing)})
	err := e.fetch(ctx, missing, known)
	if err == nil && !oneLength(known) && len(missing) < len(known) {
		// Another model has taken this name since the cache was filled.
		err = e.fetch(ctx, slices.Collect(maps.Keys(known)), known)
	}
	if err != nil {
		return nil, err
	}
	if !oneLength(known) {
		return nil, fmt.Errorf("%s: the vectors differ in length; check that the server has one embedding model under this name", e.name)
	}
	vectors := make([][]float32, len(texts))
	for i, input := range inputs {
		vectors[i] = known[input]
	}
	return vectors, nil
}

// fetch embeds texts, which it reorders, into the map and the cache.
func (e *Embedder) fetch(ctx context.Context, texts []string, into map[string][]float32) error {
	// In order of length, the texts that are too long spoil few batches.
	slices.SortFunc(texts, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(batchesAtOnce)
	var mu sync.Mutex
	done := 0
	for batch := range slices.Chunk(texts, batchSize) {
		group.Go(func() error {
			vectors, err := e.embedBatch(ctx, batch)
			if err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			for i, text := range batch {
				into[text] = vectors[i]
				e.cache.putVector(text, vectors[i])
			}
			if done += len(batch); e.Progress != nil {
				e.Progress(done, len(texts))
			}
			return nil
		})
	}
	return group.Wait()
}

// embedBatch shortens each text only as far as that text needs, so that a
// vector never depends on which others were in the batch.
func (e *Embedder) embedBatch(ctx context.Context, batch []string) ([][]float32, error) {
	if limit := int(e.tooMany.Load()); limit > 0 && len(batch) >= limit {
		return e.embedHalves(ctx, batch)
	}
	vectors, err := e.call(ctx, batch)
	// Servers have their own limits on a batch, and no common words for them.
	if _, rejected := errors.AsType[rejectedError](err); rejected && len(batch) > 1 {
		e.tooMany.Store(int64(len(batch)))
		return e.embedHalves(ctx, batch)
	}
	if !errors.Is(err, ErrTooLong) {
		return vectors, err
	}
	vectors = make([][]float32, len(batch))
	for i, text := range batch {
		one, err := e.call(ctx, []string{text})
		for errors.Is(err, ErrTooLong) && len(text) > minTextBytes {
			text = clip(text, len(text)*2/3)
			one, err = e.call(ctx, []string{text})
		}
		if err != nil {
			return nil, err
		}
		vectors[i] = one[0]
	}
	return vectors, nil
}

func (e *Embedder) embedHalves(ctx context.Context, batch []string) ([][]float32, error) {
	first, err := e.embedBatch(ctx, batch[:len(batch)/2])
	if err != nil {
		return nil, err
	}
	second, err := e.embedBatch(ctx, batch[len(batch)/2:])
	return append(first, second...), err
}

func (e *Embedder) call(ctx context.Context, texts []string) ([][]float32, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, e.timeout)
	defer cancel()
	e.meter.add(Usage{Calls: 1})
	vectors, tokens, err := e.backend.embed(limited, texts)
	if err != nil {
		return nil, explain(ctx, limited, e.name, e.timeout, err)
	}
	spent := Usage{InputTokens: tokens}
	if tokens <= 0 {
		spent = Usage{InputTokens: EstimateTokens(strings.Join(texts, "")), Estimated: true}
	}
	e.meter.add(spent)
	if len(vectors) != len(texts) {
		return nil, fmt.Errorf("%s: got %d vectors for %d texts; check that it is an embedding model", e.name, len(vectors), len(texts))
	}
	for _, v := range vectors {
		if !normalize(v) {
			return nil, fmt.Errorf("%s: got an empty or zero vector; check that it is an embedding model", e.name)
		}
	}
	return vectors, nil
}

// clip returns at most the first n bytes of text, in whole characters.
func clip(text string, n int) string {
	return strings.ToValidUTF8(text[:min(n, len(text))], "")
}

// normalize scales v to length one, and reports whether it could.
func normalize(v []float32) bool {
	var squares float64
	for _, x := range v {
		squares += float64(x) * float64(x)
	}
	if squares == 0 {
		return false
	}
	norm := math.Sqrt(squares)
	for i, x := range v {
		v[i] = float32(float64(x) / norm)
	}
	return true
}

func oneLength(vectors map[string][]float32) bool {
	lengths := map[int]bool{}
	for _, v := range vectors {
		lengths[len(v)] = true
	}
	return len(lengths) <= 1
}
