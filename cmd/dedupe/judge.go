package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"dedupe/cmd/internal/llm"
	"dedupe/cmd/internal/workflow"
)

const (
	rulesJudge = workflow.RulesJudge
	agentJudge = "agent"
	// costCeiling is how many uncached questions are put without asking first.
	costCeiling = 50
	// After this many failures in a row the back end is taken to be down.
	maxFailuresInARow = 8
)

// judgeOptions are the model flags that analyze and review share.
type judgeOptions struct {
	spec, baseURL, answers string
	jobs, maxPairs         int
	timeout                time.Duration
	// keyedURL is the server that DEDUPE_API_KEY is meant for, even if this run's judge is another.
	keyedURL string
	// ceilingLifted is set by --max-pairs, whatever its value.
	ceilingLifted bool
	draft         bool // only analyze has the flag
}

func (o *judgeOptions) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&o.spec, "judge", "", "the judge's `SPEC`: rules, claude[:MODEL], codex[:MODEL], anthropic:MODEL, openai:MODEL, ollama:MODEL, cmd:COMMAND or agent")
	flags.StringVar(&o.baseURL, "base-url", "", "`URL` of the judge's server; its key is DEDUPE_API_KEY")
	flags.IntVar(&o.jobs, "jobs", 8, "make up to `N` calls at once")
	flags.IntVar(&o.maxPairs, "max-pairs", 0, fmt.Sprintf("ask only the `N` best questions (0: all), and lift the ceiling of %d", costCeiling))
	flags.StringVar(&o.answers, "answers", "", "read the agent judge's replies from `FILE` (- for stdin)")
	flags.DurationVar(&o.timeout, "timeout", llm.DefaultTimeout, "give up on one call after this long")
	completeFlag(cmd, "judge", cobra.FixedCompletions(
		[]string{rulesJudge, "claude", "codex", "anthropic:", "openai:", "ollama:", "cmd:", agentJudge}, cobra.ShellCompDirectiveNoFileComp|cobra.ShellCompDirectiveNoSpace))
}

// check validates the flags once they are parsed.
func (o *judgeOptions) check(cmd *cobra.Command) error {
	o.ceilingLifted = cmd.Flags().Changed("max-pairs")
	if o.answers != "" {
		o.spec = cmp.Or(o.spec, agentJudge)
	}
	switch {
	case o.jobs < 1:
		return errors.New("--jobs must be at least 1")
	case o.maxPairs < 0:
		return errors.New("--max-pairs must be 0 (all) or more")
	case o.timeout <= 0:
		return errors.New("--timeout must be positive, such as 90s")
	case o.answers != "" && o.spec != agentJudge:
		return errors.New("--answers goes with --judge agent")
	}
	return nil
}

// A model is an open back end, with the progress and failures of this run.
type model struct {
	*llm.Client
	options judgeOptions
	// consulted adds up the steps so far, since they share one cost ceiling.
	consulted cost

	mu             sync.Mutex
	bar            *progressbar.ProgressBar
	stop           context.CancelCauseFunc
	failed, inARow int
	lastFailure    error
	awaited        bool
}

// open returns nil if no model is chosen.
func (o judgeOptions) open() (*model, error) {
	if o.baseURL != "" && !llm.TakesBaseURL(o.spec) {
		return nil, errors.New("--base-url goes with --judge openai:MODEL, anthropic:MODEL or ollama:MODEL")
	}
	if o.spec == "" || o.spec == rulesJudge {
		return nil, nil
	}
	client, err := llm.Open(llm.Config{Spec: o.spec, BaseURL: o.baseURL, CacheDir: workflow.CacheDir(), Timeout: o.timeout})
	if err != nil {
		return nil, err
	}
	switch o.answers {
	case "":
	case "-":
		_, err = client.LoadAnswers(os.Stdin, "stdin")
	default:
		var f *os.File
		if f, err = os.Open(o.answers); err != nil {
			return nil, fmt.Errorf("--answers: %w; name the file that holds the replies", err)
		}
		defer f.Close()
		_, err = client.LoadAnswers(f, o.answers)
	}
	return &model{Client: client, options: o}, err
}

// A cost adds up the questions that a run would put.
type cost struct{ questions, uncached, tokens int }

func (c *cost) add(m *model, request llm.Request) {
	if c.questions++; !m.Cached(request) {
		c.uncached++
		c.tokens += llm.EstimateTokens(request.System) + llm.EstimateTokens(request.User)
	}
}

// approve applies the cost ceiling.
func (m *model) approve(c cost) error {
	if c.uncached <= costCeiling || m.options.ceilingLifted {
		return nil
	}
	estimate := fmt.Sprintf("%s would be asked %d questions, about %d input tokens", m.Name(), c.uncached, c.tokens)
	if canPrompt() {
		if agreed, err := confirm(estimate + ". Go on?"); agreed || err != nil {
			return err
		}
	}
	return refusal("%s; pass --max-pairs N to ask only the N best, or --max-pairs 0 to ask all", estimate)
}

// interruptible returns a context that Ctrl-C, or a terminal that closes, ends
// with errInterrupted as its cause.
func interruptible(parent context.Context) (context.Context, context.CancelCauseFunc) {
	ctx, cancel := context.WithCancelCause(parent)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		select {
		case <-signals:
			cancel(errInterrupted)
		case <-ctx.Done():
		}
		signal.Stop(signals)
	}()
	return ctx, cancel
}

func newProgressBar(label string, total int) *progressbar.ProgressBar {
	var out io.Writer = os.Stderr
	if !isTerminal(os.Stderr) {
		out = io.Discard
	}
	return progressbar.NewOptions(max(total, 1), progressbar.OptionSetWriter(out), progressbar.OptionSetDescription(label),
		progressbar.OptionShowCount(), progressbar.OptionClearOnFinish(), progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionThrottle(100*time.Millisecond))
}

// run shows progress while work calls ask. It ends work's context on Ctrl-C, on
// a permanent error and when call after call fails.
func (m *model) run(ctx context.Context, label string, questions int, work func(context.Context) error) error {
	ctx, m.stop = interruptible(ctx)
	defer m.stop(nil)
	m.bar = newProgressBar(label, questions)
	err := work(ctx)
	_ = m.bar.Finish()
	return cmp.Or(context.Cause(ctx), err)
}

// ask may be called only inside run.
func (m *model) ask(ctx context.Context, request llm.Request) (string, error) {
	reply, err := m.Ask(ctx, request)
	m.mu.Lock()
	defer m.mu.Unlock()
	_ = m.bar.Add(1)
	switch {
	case err == nil, errors.Is(err, llm.ErrDeclined):
		m.inARow = 0
	case errors.Is(err, llm.ErrAwaited):
		m.awaited = true
	case ctx.Err() == nil:
		m.failed, m.lastFailure = m.failed+1, err
		if !errors.Is(err, llm.ErrTooLong) {
			m.inARow++
		}
		if errors.Is(err, llm.ErrPermanent) {
			m.stop(withStatus(statusFailed, err))
		} else if m.inARow >= maxFailuresInARow {
			m.stop(failure("stopped after %d failed calls in a row; the last: %w", m.inARow, err))
		}
	}
	return reply, err
}

// unanswered says why the run is incomplete, if it is. For the agent judge it prints the open questions.
func (m *model) unanswered() error {
	if m.awaited {
		count, err := m.WriteAwaited(os.Stdout)
		if err != nil {
			return withStatus(statusFailed, err)
		}
		return refusal(`awaiting answers to %s; write a line {"id": ..., "reply": ...} for each and run the same command with --answers FILE`, plural(count, "question"))
	}
	if m.failed > 0 {
		return failure("%s failed, and running the command again asks only those; the last: %w", plural(m.failed, "call"), m.lastFailure)
	}
	return nil
}

// summarize says what the run has spent.
func (m *model) summarize(emit func(string, ...any)) {
	usage, about := m.Usage(), ""
	if usage.Estimated {
		about = "about "
	}
	emit("%s: %s, %s, %s%d tokens in and %d out.", m.Name(), plural(usage.Calls, "call"), plural(usage.CacheHits, "cache hit"), about, usage.InputTokens, usage.OutputTokens)
	if usage.Empty > 0 {
		emit("%s empty, which is no verdict and was not cached.", english.Plural(usage.Empty, "reply was", "replies were"))
	}
	if err := m.CacheErr(); err != nil {
		note("warning: replies could not be cached: %v; set DEDUPE_CACHE_DIR to a writable folder", err)
	}
	if unused := m.UnusedAnswers(); len(unused) > 0 {
		note("warning: %s matched no question, such as %s", plural(len(unused), "answer"), unused[0])
	}
}
