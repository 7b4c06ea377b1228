package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"os"

	"github.com/schollz/progressbar/v3"

	"dedupe/classify"
	"dedupe/cmd/internal/llm"
	"dedupe/cmd/internal/workflow"
)

var errOnlyCounting = errors.New("only counting")

func requestFor(p classify.Prompt) llm.Request {
	return llm.Request{Key: p.Key, System: p.Instructions, User: p.Data, Schema: json.RawMessage(p.Schema)}
}

// declinedError is a back end's refusal in the form that classify recognises.
type declinedError struct{ error }

func (declinedError) Is(target error) bool { return target == classify.ErrDeclined }

// price runs a step of the analysis without asking anything, to count its questions.
func (m *model) price(ctx context.Context, step func(context.Context, classify.Judge) error, limit int) (cost, error) {
	var price cost
	err := step(ctx, classify.Judge{Name: m.Name(), MaxPairs: limit, Ask: func(_ context.Context, p classify.Prompt) (string, error) {
		price.add(m, requestFor(p))
		return "", errOnlyCounting
	}})
	return price, err
}

// consult puts the questions of a step, within the cost ceiling and --max-pairs.
func (m *model) consult(ctx context.Context, label string, step func(context.Context, classify.Judge) error) error {
	_, err := m.consultWithin(ctx, label, m.options.maxPairs, step)
	return err
}

// consultWithin is consult with a limit of its own, and counts the questions.
func (m *model) consultWithin(ctx context.Context, label string, limit int, step func(context.Context, classify.Judge) error) (int, error) {
	price, err := m.price(ctx, step, limit)
	if err != nil {
		return 0, err
	}
	m.consulted.uncached += price.uncached
	m.consulted.tokens += price.tokens
	if price.uncached > 0 {
		if err := m.approve(m.consulted); err != nil {
			return 0, err
		}
	}

	var rejected []string
	judge := classify.Judge{Name: m.Name(), MaxPairs: limit, Jobs: m.options.jobs}
	judge.Rejected = func(key string) { rejected = append(rejected, key) }
	judge.Ask = func(ctx context.Context, p classify.Prompt) (string, error) {
		reply, err := m.ask(ctx, requestFor(p))
		if errors.Is(err, llm.ErrDeclined) {
			err = declinedError{err}
		}
		return reply, err
	}
	err = m.run(ctx, label, price.questions, func(ctx context.Context) error { return step(ctx, judge) })
	switch {
	case errors.Is(err, classify.ErrHalted):
		// Otherwise the same replies would halt every later run from the cache.
		for _, key := range rejected {
			err = errors.Join(err, m.Forget(key))
		}
		return price.questions, failure("%w; no verdicts were recorded, so try a more capable model", err)
	case errors.Is(err, errInterrupted):
		note("The replies so far are cached; run the same command to go on.")
	case err == nil:
		return price.questions, m.unanswered()
	}
	return price.questions, err
}

// nominate adds the pairs that --embed and --triage find.
func nominate(ctx context.Context, analysis *classify.Analysis, m *model, opts analyzeOptions) error {
	if opts.embed != "" {
		if err := nominateByMeaning(ctx, analysis, opts); err != nil {
			return err
		}
	}
	if opts.triage {
		return m.triage(ctx, analysis)
	}
	return nil
}

// triage takes at most half of --max-pairs, and leaves the rest for verdicts.
func (m *model) triage(ctx context.Context, analysis *classify.Analysis) error {
	budget := m.options.maxPairs
	if budget == 0 {
		return m.consult(ctx, "triage", analysis.Triage)
	}
	all, err := m.price(ctx, analysis.Triage, 0)
	if err != nil {
		return err
	}
	share := min(all.questions, budget/2)
	if share < all.questions {
		note("--max-pairs %d leaves --triage %d of its %s.", budget, share, plural(all.questions, "question"))
	}
	if share > 0 {
		m.options.maxPairs = share
		err = m.consult(ctx, "triage", analysis.Triage)
	}
	m.options.maxPairs = budget - share
	return err
}

// embedGetenv keeps a key that was given for the judge's server from an embedding server elsewhere.
func (o analyzeOptions) embedGetenv(name string) string {
	if name != "DEDUPE_API_KEY" {
		return os.Getenv(name)
	}
	own := os.Getenv(llm.EmbedKeyVar)
	if o.keyedURL != "" && hostOf(o.keyedURL) != hostOf(o.embedBaseURL) {
		return own
	}
	return cmp.Or(own, os.Getenv(name))
}

func hostOf(address string) string {
	if parsed, err := url.Parse(address); err == nil {
		return parsed.Host
	}
	return address
}

func nominateByMeaning(ctx context.Context, analysis *classify.Analysis, opts analyzeOptions) error {
	embedder, err := llm.OpenEmbedder(llm.Config{
		Spec: opts.embed, BaseURL: opts.embedBaseURL, CacheDir: workflow.CacheDir(), Timeout: opts.timeout, Getenv: opts.embedGetenv,
	})
	if err != nil {
		return err
	}
	var bar *progressbar.ProgressBar
	embedder.Progress = func(done, total int) {
		if bar == nil {
			bar = newProgressBar("embedding", total)
		}
		_ = bar.Set(done)
	}
	ctx, stop := interruptible(ctx)
	defer stop(nil)
	err = analysis.Embed(ctx, embedder.Embed)
	if bar != nil {
		_ = bar.Finish()
	}
	if err != nil {
		return cmp.Or(context.Cause(ctx), withStatus(statusFailed, err))
	}
	usage := embedder.Usage()
	note("%s: %s, %s from the cache.", embedder.Name(), plural(usage.Calls, "call"), plural(usage.CacheHits, "vector"))
	if err := embedder.CacheErr(); err != nil {
		note("warning: vectors could not be cached: %v; set DEDUPE_CACHE_DIR to a writable folder", err)
	}
	return nil
}
