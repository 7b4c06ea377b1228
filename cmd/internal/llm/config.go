package llm

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"
	"unicode"

	"dedupe/cmd/internal/memo"
)

// DefaultTimeout is generous because a local server may queue every call but one.
const DefaultTimeout = 5 * time.Minute

// Config chooses a model. Nothing in it may come from the repository being read.
type Config struct {
	// Spec is openai:MODEL, anthropic:MODEL, ollama:MODEL, claude[:MODEL],
	// codex[:MODEL], cmd:COMMAND or agent.
	Spec string
	// BaseURL replaces the address of the first three. The others ignore it.
	BaseURL string
	// CacheDir is created at the first write. Empty means no cache.
	CacheDir string
	// Timeout bounds one call with its retries. Zero means [DefaultTimeout].
	Timeout time.Duration
	// Getenv finds keys, OLLAMA_HOST and PATH. Nil means [os.Getenv].
	Getenv func(string) string

	// Tests replace these.
	transport http.RoundTripper
	environ   func() []string // what a started program inherits
	firstWait time.Duration   // before the first retry
}

func (c Config) withDefaults() Config {
	if c.Timeout <= 0 {
		c.Timeout = DefaultTimeout
	}
	if c.Getenv == nil {
		c.Getenv = os.Getenv
	}
	if c.environ == nil {
		c.environ = os.Environ
	}
	if c.transport == nil {
		c.transport = http.DefaultTransport
	}
	c.firstWait = cmp.Or(c.firstWait, 500*time.Millisecond)
	return c
}

// TakesBaseURL reports whether the spec names a server, so that a base URL applies to it.
func TakesBaseURL(text string) bool {
	s, err := parseSpec(text)
	_, ok := services[s.kind]
	return err == nil && ok
}

type spec struct {
	kind  string
	model string // for cmd, the command line
}

const specForms = "openai:MODEL, anthropic:MODEL, ollama:MODEL, claude[:MODEL], codex[:MODEL], cmd:COMMAND or agent"

var (
	// A model name becomes a program's argument, so it may not look like a flag.
	modelName = memo.Regexp(`^[^-\s\pC][^\pC]*$`)
	firstWord = memo.Regexp(`^[^\s:=]{0,30}`)
)

func parseSpec(text string) (spec, error) {
	kind, model, _ := strings.Cut(strings.TrimSpace(text), ":")
	s := spec{kind: strings.ToLower(kind), model: strings.TrimSpace(model)}
	switch s.kind {
	case "cmd":
		if s.model == "" {
			return s, errors.New("cmd needs a command: write cmd:COMMAND")
		}
		return s, nil
	case "agent":
		if s.model != "" {
			return s, errors.New("agent takes no model: write just agent")
		}
	case "claude", "codex":
	case "openai", "anthropic", "ollama":
		if s.model == "" {
			return s, fmt.Errorf("%[1]s needs a model: write %[1]s:MODEL", s.kind)
		}
	default:
		// The rest may be a command line with a secret in it.
		return s, fmt.Errorf("unknown back end %q: use %s", firstWord().FindString(kind), specForms)
	}
	if s.model != "" && !modelName().MatchString(s.model) {
		return s, fmt.Errorf("%q is not a model name: write %s:MODEL", s.model, s.kind)
	}
	return s, nil
}

func (s spec) name() string {
	if s.kind == "cmd" || s.model == "" {
		return s.kind
	}
	return s.kind + ":" + s.model
}

// A service is where a kind of spec goes when no base URL is given.
type service struct{ base, keyVar string }

var services = map[string]service{
	"openai":    {"https://api.openai.com/v1", "OPENAI_API_KEY"},
	"anthropic": {"https://api.anthropic.com", "ANTHROPIC_API_KEY"},
	"ollama":    {"http://127.0.0.1:" + ollamaPort, ""},
}

const (
	baseURLKeyVar = "DEDUPE_API_KEY"
	ollamaPort    = "11434"
)

// An endpoint is a model on a server, with the one key that may be sent there.
type endpoint struct {
	spec
	base   string // no trailing slash
	host   string
	vendor bool // the vendor's own host
	key    string
	keyVar string // where the key is looked for
}

func findEndpoint(cfg Config, s spec) (endpoint, error) {
	home := services[s.kind]
	given := strings.TrimSpace(cfg.BaseURL)
	address, source := cmp.Or(given, home.base), "the base URL"
	if host := strings.TrimSpace(cfg.Getenv("OLLAMA_HOST")); s.kind == "ollama" && given == "" && host != "" {
		address, source = ollamaURL(host), "OLLAMA_HOST"
	}
	u, err := parseBaseURL(address)
	if err != nil {
		return endpoint{}, fmt.Errorf("%s %w", source, err)
	}
	at := endpoint{spec: s, base: strings.TrimRight(u.String(), "/"), host: u.Host, keyVar: baseURLKeyVar}
	if s.kind != "openai" {
		// Their paths start above /v1, but users copy the address from OpenAI clients.
		at.base = strings.TrimSuffix(at.base, "/v1")
	}
	at.vendor = home.keyVar != "" && u.Scheme == "https" && strings.HasPrefix(home.base+"/", "https://"+u.Host+"/")
	switch {
	case at.vendor && (given == "" || cfg.Getenv(home.keyVar) != "" || cfg.Getenv(baseURLKeyVar) == ""):
		at.keyVar = home.keyVar
	case given == "":
		return at, nil
	}
	at.key = strings.TrimSpace(cfg.Getenv(at.keyVar))
	if at.vendor && at.key == "" {
		return endpoint{}, fmt.Errorf("%s needs a key: set %s, or name another server with a base URL", s.name(), at.keyVar)
	}
	if strings.ContainsFunc(at.key, unicode.IsControl) {
		return endpoint{}, fmt.Errorf("%s holds a line break or control character: set it to the key alone", at.keyVar)
	}
	return at, nil
}

// parseBaseURL never quotes the address, which may hold a password.
func parseBaseURL(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	switch {
	case err != nil || u.Hostname() == "" || (u.Scheme != "http" && u.Scheme != "https"):
		return nil, errors.New("is not an http or https address: write it like http://127.0.0.1:8080/v1")
	case u.User != nil || u.RawQuery != "" || u.ForceQuery || u.Fragment != "":
		return nil, errors.New("may not hold a user name, password, query or fragment: a key belongs in " + baseURLKeyVar)
	}
	u.Host = strings.ToLower(u.Host)
	if u.Scheme == "https" {
		u.Host = strings.TrimSuffix(u.Host, ":443")
	}
	return u, nil
}

// ollamaURL reads OLLAMA_HOST, where the scheme, the host and the port are each optional.
func ollamaURL(value string) string {
	value = strings.Trim(value, `"'`)
	switch {
	case strings.Contains(value, "://"):
		return value
	case value == "ollama.com": // the one bare host that Ollama itself reaches over TLS
		return "https://" + value
	}
	address, path, _ := strings.Cut(value, "/")
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host, port = strings.Trim(address, "[]"), ollamaPort
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, port) + "/" + path
}
