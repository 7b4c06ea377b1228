package llm

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"dedupe/cmd/internal/memo"
)

// A cli is an installed coding agent, used as a bare model. It retries by
// itself, so it is run once for each question.
type cli struct {
	name, path, model string
	login             string // how to sign in
	env               []string
	secrets           secrets
}

func findCLI(cfg Config, name, model, login string) (cli, error) {
	c := cli{name: name, model: model, login: login, secrets: findSecrets(cfg.Getenv), env: []string{}}
	for _, entry := range cfg.environ() {
		variable, _, _ := strings.Cut(entry, "=")
		if owner, isKey := keyOwners[variable]; !isKey || owner == name && !overridesLogin(cfg, variable) {
			c.env = append(c.env, entry)
		}
	}
	for _, dir := range filepath.SplitList(cfg.Getenv("PATH")) {
		// A relative entry would let the repository supply the program.
		if !filepath.IsAbs(dir) {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			c.path = path
			return c, nil
		}
	}
	return cli{}, fmt.Errorf("%s is not on PATH: choose another judge, or install it and sign in with %s", name, login)
}

// overridesLogin reports whether Claude Code would bill this key in place of
// the user's subscription, which under -p it does without asking. Beside a
// gateway's address the key is that gateway's, and stays.
func overridesLogin(cfg Config, variable string) bool {
	return variable == "ANTHROPIC_API_KEY" && cfg.Getenv("ANTHROPIC_BASE_URL") == ""
}

// A scratch is a private folder for one call. The program runs in an empty
// folder inside it, where it finds no project to load.
type scratch string

func newScratch(files map[string]string) (scratch, error) {
	dir, err := os.MkdirTemp("", "dedupe-judge-")
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err != nil {
		return "", permanentError{err.Error(), "point TMPDIR at a writable folder"}
	}
	s := scratch(dir)
	err = os.Mkdir(s.workDir(), 0o700)
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(s.file(name), []byte(content), 0o600))
	}
	if err != nil {
		s.remove()
		return "", err
	}
	return s, nil
}

func (s scratch) file(name string) string { return filepath.Join(string(s), name) }
func (s scratch) workDir() string         { return s.file("empty") }
func (s scratch) remove()                 { os.RemoveAll(string(s)) }

func (c cli) run(ctx context.Context, in scratch, stdin string, args []string) (outcome, error) {
	return run(ctx, stdin, func(ctx context.Context) *exec.Cmd {
		cmd := exec.CommandContext(ctx, c.path, args...)
		cmd.Dir = in.workDir()
		cmd.Env = append(slices.Clip(c.env), "PWD="+cmd.Dir)
		return cmd
	})
}

var (
	badFlagWords   = memo.Regexp(`(?i)unknown option|unexpected argument|unrecognized (option|subcommand)`)
	badConfigWords = memo.Regexp(`(?i)config is no longer supported|error loading config`)
	signedOutWords = memo.Regexp(`(?i)not (logged|signed) in|/login|(log|sign) in again|invalid api key|unauthorized|authenticat`)
	planLimitWords = memo.Regexp(`(?i)hit your[^.]*limit|(weekly|session|hour) limit|quota exceeded|out of (extra usage|credits)`)
	badModelWords  = memo.Regexp(`(?i)issue with the selected model|model[^\n]{0,100}not supported`)
)

// failure sorts what the program said. status is that of its own API call, or zero.
func (c cli) failure(said string, status int) error {
	cause := c.secrets.quote(said)
	switch {
	case badFlagWords().MatchString(said):
		return permanentError{cause, "update " + c.name + ": this version lacks an option that isolates it"}
	case badConfigWords().MatchString(said):
		return permanentError{cause, "mend the settings of " + c.name + " as it says"}
	case status == http.StatusUnauthorized || status == http.StatusForbidden || signedOutWords().MatchString(said):
		return permanentError{cause, "sign in with " + c.login}
	case status == http.StatusPaymentRequired || outOfQuota(said) || planLimitWords().MatchString(said):
		return permanentError{cause, "run again when the limit resets, or choose another judge"}
	case overflowWords().MatchString(said):
		return tooLong(cause)
	case status == http.StatusNotFound || unknownModelWords().MatchString(said) || badModelWords().MatchString(said):
		return permanentError{cause, "check the model name, or write just " + c.name + " for its default"}
	case filterWords().MatchString(said):
		return errFiltered
	}
	return errors.New(cause)
}
