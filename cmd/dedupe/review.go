package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"dedupe/cmd/internal/gate"
	"dedupe/cmd/internal/llm"
	"dedupe/cmd/internal/review"
	"dedupe/cmd/internal/review/finding"
	"dedupe/cmd/internal/textfile"
)

// maxReviewBytes is the largest review, verdict file or diff that is read.
const maxReviewBytes = 64 << 20

type reviewOptions struct {
	judgeOptions
	profile, verdicts, diff, failOn, output string
	keepUnverified, checkEvidence, save     bool
}

func newReviewCommand() *cobra.Command {
	var opts reviewOptions
	cmd := &cobra.Command{
		Use:   "review FILE...",
		Short: "Merge several reviews of one code change into one report",
		Long: `Merge several reviews of one code change into one report, with each defect once.

Each FILE (- is stdin) is recognised by its content: finder JSON, typed review
JSON, verification records, River JSON, SARIF, rdjson, rdjsonl, Codex review
JSON, golangci-lint JSON, GitHub review comments or markdown.

Profiles:
  pipeline   JSON; keeps everything that is not refuted
  synthesis  markdown with logs, then JSON; keeps verified findings only
  deep       markdown with a verdict on the change; keeps verified findings only
  river      markdown with a merge recommendation; checks quoted code; needs --diff

No model is used without --judge.`,
		Example: `  dedupe review golangci.sarif staticcheck.sarif review.md
  dedupe review *.json --profile synthesis --verdicts verdicts.json
  git diff main... | dedupe review a.md b.md --profile river --diff - --fail-on high
  dedupe review a.md b.md --profile deep --judge claude --save`,
		RunE: func(cmd *cobra.Command, files []string) error {
			if err := cmp.Or(opts.check(cmd), opts.checkReview(files)); err != nil {
				return err
			}
			return runReview(cmd.Context(), files, opts)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.profile, "profile", "pipeline", "the report's `NAME`: pipeline, synthesis, deep or river")
	flags.StringVar(&opts.verdicts, "verdicts", "", "read verdicts on the findings from `FILE`")
	flags.StringVar(&opts.diff, "diff", "", "read the change, a unified diff, from `FILE`")
	flags.BoolVar(&opts.keepUnverified, "keep-unverified", false, "in synthesis, keep findings that have no verdict")
	flags.BoolVar(&opts.checkEvidence, "check-evidence", false, "drop unverified findings whose file or quoted code does not exist, as river does")
	flags.StringVar(&opts.failOn, "fail-on", "", "exit 1 if a reported finding is at least this `SEVERITY`: critical, high, medium or low; 2 if an input failed")
	flags.StringVarP(&opts.output, "output", "o", "", "write the report to `FILE`")
	flags.BoolVar(&opts.save, "save", false, "in deep, also write the report to the path that it names")
	opts.addFlags(cmd)
	completeFlag(cmd, "profile", cobra.FixedCompletions([]string{"pipeline", "synthesis", "deep", "river"}, cobra.ShellCompDirectiveNoFileComp))
	completeFlag(cmd, "fail-on", cobra.FixedCompletions([]string{"critical", "high", "medium", "low"}, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (o reviewOptions) checkReview(files []string) error {
	read := slices.Concat(files, []string{o.verdicts, o.diff, o.answers})
	if i := slices.Index(read, "-"); i >= 0 && slices.Contains(read[i+1:], "-") {
		return errors.New("- is given twice, but stdin can be read only once; put one input in a file")
	}
	if target, err := os.Stat(o.output); err == nil && target.Mode().IsRegular() {
		for _, name := range read {
			if source, err := os.Stat(name); err == nil && os.SameFile(source, target) {
				return fmt.Errorf("-o %s would overwrite an input; choose another path", o.output)
			}
		}
	}
	switch {
	case o.failOn != "" && (finding.ParseSeverity(o.failOn) <= 0 || o.failOn == "none"):
		return fmt.Errorf("--fail-on %q is no severity; use critical, high, medium or low", o.failOn)
	case o.save && o.profile != "deep":
		return errors.New("--save goes with --profile deep; use -o FILE for the others")
	}
	return nil
}

func runReview(ctx context.Context, files []string, opts reviewOptions) error {
	w, here, err := locate(nil)
	if err != nil {
		return err
	}
	options := review.Options{Profile: opts.profile, Root: w.Root.Dir, Subdir: here[0], Withheld: w.Ignored(ctx),
		KeepUnverified: opts.keepUnverified, CheckEvidence: opts.checkEvidence}
	inputs, err := opts.readInputs(files, &options)
	if err != nil {
		return err
	}
	judge, err := opts.openReviewJudge()
	if err != nil {
		return err
	}
	if judge != nil {
		options.Judge = &review.Judge{Ask: judge.askPrompt, Round: judge.round, Jobs: opts.jobs, MaxQuestions: opts.maxPairs}
	}
	report, err := review.Run(ctx, inputs, options)
	if err != nil {
		return err
	}
	for _, warning := range report.Warnings {
		note("warning: %s", warning)
	}
	if err := opts.deliver(report, w.Root.Dir); err != nil {
		return err
	}
	if judge != nil {
		judge.summarize(note)
		if err := cmp.Or(judge.outage, judge.unanswered()); err != nil {
			return err
		}
	}
	switch level := finding.ParseSeverity(opts.failOn); {
	case opts.failOn == "":
	case report.Reaches(level):
		return withStatus(gate.StatusMatched, fmt.Errorf("--fail-on %s: a finding of that severity or worse is reported", opts.failOn))
	case report.Incomplete(level) != nil:
		return fmt.Errorf("--fail-on %s cannot pass: %w", opts.failOn, report.Incomplete(level))
	}
	return nil
}

// readInputs returns the reviews, and puts the verdicts and the diff in options.
func (o reviewOptions) readInputs(files []string, options *review.Options) (inputs []review.Input, err error) {
	for _, name := range files {
		in, err := readReviewInput(name)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, *in)
	}
	if o.verdicts != "" {
		options.Verdicts, err = readReviewInput(o.verdicts)
	}
	if o.diff != "" && err == nil {
		options.Diff, err = readReviewInput(o.diff)
	}
	return inputs, err
}

func readReviewInput(name string) (*review.Input, error) {
	data, err := readFileOrPipe(name)
	if name == "-" {
		name = "stdin"
	}
	if onPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = onPath.Err
	}
	if errors.Is(err, textfile.ErrTooLarge) || len(data) > maxReviewBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB; split it", name, maxReviewBytes>>20)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w; name a file, or - for stdin", name, err)
	}
	return &review.Input{Name: name, Data: data}, nil
}

// readFileOrPipe leaves the decoding to package review, for which a bad encoding is a failed reviewer.
func readFileOrPipe(name string) ([]byte, error) {
	pipe := os.Stdin
	if name != "-" {
		data, err := textfile.ReadBytes(name, maxReviewBytes)
		if !errors.Is(err, textfile.ErrIrregular) {
			return data, err
		}
		if pipe, err = os.Open(name); err != nil {
			return nil, err
		}
		defer pipe.Close()
	}
	return io.ReadAll(io.LimitReader(pipe, maxReviewBytes+1))
}

// deliver writes the report where the flags say. A report that names its own path is always printed as well.
func (o reviewOptions) deliver(report *review.Report, root string) error {
	write := writeBytes(report.Text)
	if report.Path == "" {
		return writeOutput(o.output, write)
	}
	if err := writeOutput("", write); err != nil {
		return err
	}
	home := filepath.FromSlash(report.Path)
	namesHome := filepath.Clean(o.output) == home || filepath.Clean(o.output) == filepath.Join(root, home)
	if o.save || namesHome {
		if err := makeFolderWithin(root, filepath.Dir(home)); err != nil {
			return failure("cannot write %s: %w; use -o FILE to put the report elsewhere", report.Path, err)
		}
	}
	if o.save {
		if err := replaceFile(filepath.Join(root, home), write); err != nil {
			return err
		}
	}
	if o.output == "" || o.output == "-" {
		return nil
	}
	return writeOutput(o.output, write)
}

// makeFolderWithin refuses a folder that a link in the work tree would take outside it.
func makeFolderWithin(root, folder string) error {
	tree, err := os.OpenRoot(root)
	if err != nil {
		return err
	}
	defer tree.Close()
	return tree.MkdirAll(folder, 0o777)
}

// A reviewJudge puts the questions of a review to a model, under one cost ceiling for all rounds.
type reviewJudge struct {
	*model
	outage error // why the model was given up on
}

// openReviewJudge returns nil unless a flag chose a model: a default judge alone does not send code anywhere.
func (o reviewOptions) openReviewJudge() (*reviewJudge, error) {
	if o.spec != "" {
		if err := o.applyDefaults(); err != nil {
			return nil, err
		}
	}
	m, err := o.open()
	if m == nil || err != nil {
		return nil, err
	}
	return &reviewJudge{model: m}, nil
}

func (j *reviewJudge) askPrompt(ctx context.Context, prompt llm.Request) (string, error) {
	reply, err := j.ask(ctx, prompt)
	if errors.Is(err, llm.ErrDeclined) {
		return "", nil // which is an invalid reply
	}
	return reply, err
}

func (j *reviewJudge) round(ctx context.Context, label string, prompts []llm.Request, ask func(context.Context) error) error {
	if j.outage != nil {
		return nil //nolint:nilerr // it is reported once the report is written
	}
	before := j.consulted.uncached
	for _, prompt := range prompts {
		j.consulted.add(j.model, prompt)
	}
	if j.consulted.uncached > before {
		if err := j.approve(j.consulted); err != nil {
			return err
		}
	}
	err := j.run(ctx, label, len(prompts), ask)
	switch {
	case err != nil && statusOf(err) == statusFailed:
		j.outage = err // the report is still written, with these findings unverified
		return nil
	case err == nil && j.awaited:
		return j.unanswered()
	}
	return err
}
