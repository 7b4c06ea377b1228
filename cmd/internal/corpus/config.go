package corpus

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/textfile"
	"dedupe/cmd/internal/treepath"
)

// ConfigName is the optional settings file at the root.
const ConfigName = ".dedupe.toml"

const (
	configKeys = "include, exclude, generated, ships_together, home, pointer, min_words, safety_markers, " +
		"add and remove under [template_headings], source, copies and replace under [[mirror]], and source, copies and when under [[shared]]"
	maxConfigBytes = 256 << 10
)

// Config is the contents of [ConfigName]. A repository writes it, so it can
// name no program, endpoint or path outside the root.
type Config struct {
	Include          []string `toml:"include"` // more files to read as markdown
	Exclude          []string `toml:"exclude"`
	Generated        []string `toml:"generated"`
	ShipsTogether    []string `toml:"ships_together"`
	Home             string   `toml:"home"`
	Pointer          string   `toml:"pointer"`   // a line with {path} in it
	MinWords         int      `toml:"min_words"` // 0 means the default
	SafetyMarkers    []string `toml:"safety_markers"`
	TemplateHeadings struct {
		Add    []string `toml:"add"`
		Remove []string `toml:"remove"`
	} `toml:"template_headings"`
	Mirrors []DeclaredMirror `toml:"mirror"`
	Shared  []Shared         `toml:"shared"`
}

// IsMarkdown reports whether a file is read as markdown, by its own name or because the project includes it.
func (c *Config) IsMarkdown(p string) bool {
	return agents.IsMarkdown(p) || treepath.Matches(c.Include, p)
}

func (c *Corpus) loadConfig() error {
	if !c.Exists(ConfigName) {
		return nil
	}
	target, err := c.disk.resolve(ConfigName)
	if err == nil {
		c.configSource, err = c.disk.Read(target)
	}
	if err != nil {
		return fmt.Errorf("%s: %s; fix or remove it", ConfigName, cause(err))
	}
	c.Config, err = parseConfig(c.configSource)
	c.ShipsTogether = c.Config.ShipsTogether
	return err
}

func parseConfig(data []byte) (Config, error) {
	if len(data) > maxConfigBytes {
		return Config{}, fmt.Errorf("%s: larger than %d KiB; use globs to shorten it", ConfigName, maxConfigBytes>>10)
	}
	data, err := textfile.Decode(data)
	if err != nil {
		return Config{}, fmt.Errorf("%s: %w", ConfigName, err)
	}
	var config Config
	if err := toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(&config); err != nil {
		return Config{}, explainTOML(err)
	}
	if key, err := config.check(); err != nil {
		return Config{}, fmt.Errorf("%s:%d: %s: %w", ConfigName, lineOfKey(string(data), key), key, err)
	}
	for n, folder := range config.ShipsTogether {
		config.ShipsTogether[n] = path.Clean(folder)
	}
	if config.Home != "" {
		config.Home = path.Clean(config.Home)
	}
	return config, nil
}

func explainTOML(err error) error {
	if strict, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := strict.Errors[0]
		line, _ := first.Position()
		return fmt.Errorf("%s:%d: unknown key %q; the keys are %s", ConfigName, line, strings.Join(first.Key(), "."), configKeys)
	}
	invalid, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return fmt.Errorf("%s: %w", ConfigName, err)
	}
	line, _ := invalid.Position()
	problem := strings.TrimPrefix(invalid.Error(), "toml: ")
	if key := strings.Join(invalid.Key(), "."); key != "" && strings.Contains(problem, "cannot ") {
		problem = fmt.Sprintf("%q must be %s", key, expectedType(key))
	}
	return fmt.Errorf("%s:%d: %s", ConfigName, line, problem)
}

func expectedType(key string) string {
	switch strings.ToLower(key) {
	case "home":
		return "a folder in quotes"
	case "pointer":
		return `a line in quotes, such as "@{path}"`
	case "mirror", "shared":
		return "a table headed [[" + key + "]]"
	case "mirror.source", "shared.source", "shared.when":
		return "a string in quotes"
	case "mirror.replace":
		return `a table of strings, such as { "a/" = "b/" }`
	case "min_words":
		return "a whole number"
	case "template_headings":
		return "a table with the lists add and remove"
	}
	return `a list of strings, such as ["a", "b"]`
}

// check returns the first key that has a bad value.
func (c Config) check() (key string, err error) {
	if c.MinWords < 0 {
		return "min_words", errors.New("it cannot be negative; remove it to use the default")
	}
	if c.Pointer != "" && (!strings.Contains(c.Pointer, "{path}") || strings.ContainsFunc(c.Pointer, unicode.IsControl)) {
		return "pointer", errors.New(`write one line with {path} where the shared file goes, such as "@{path}"`)
	}
	var home []string
	if c.Home != "" {
		home = []string{c.Home}
	}
	for _, rule := range []struct {
		key    string
		values []string
		check  func(string) error
	}{
		{"include", c.Include, checkGlob},
		{"exclude", c.Exclude, checkGlob},
		{"generated", c.Generated, checkGlob},
		{"ships_together", c.ShipsTogether, checkGlob},
		{"home", home, checkInsideRoot},
		{"safety_markers", c.SafetyMarkers, checkNotBlank},
		{"add", c.TemplateHeadings.Add, checkNotBlank},
		{"remove", c.TemplateHeadings.Remove, checkNotBlank},
	} {
		for _, value := range rule.values {
			if err := rule.check(value); err != nil {
				return rule.key, err
			}
		}
	}
	return c.checkDeclared()
}

func checkNotBlank(value string) error {
	if strings.TrimSpace(value) == "" {
		return errors.New("an entry is empty; remove it")
	}
	return nil
}

// checkInsideRoot gives the same answer on every system, since the file is shared.
func checkInsideRoot(value string) error {
	names := strings.Split(value, "/")
	drive := len(value) > 1 && value[1] == ':'
	if strings.HasPrefix(value, "/") || names[0] == "~" || drive || strings.ContainsAny(value, "\\\x00") || slices.Contains(names, "..") {
		return fmt.Errorf("%q is not a path inside the root; write it relative to the root, with forward slashes and no \"..\"", value)
	}
	if slices.ContainsFunc(names, func(name string) bool { return treepath.OneOf(name, ".git") }) {
		return fmt.Errorf("%q is inside .git; name a folder of the work tree", value)
	}
	return checkNotBlank(value)
}

func checkGlob(value string) error {
	if !doublestar.ValidatePattern(value) {
		return fmt.Errorf("%q is not a valid glob; close each [ and {", value)
	}
	return checkInsideRoot(value)
}

func lineOfKey(source, key string) int {
	for n, line := range strings.Split(source, "\n") {
		if name, _, ok := strings.Cut(line, "="); ok && strings.HasSuffix(strings.ToLower(strings.TrimRight(name, " \t\"'")), key) && !strings.Contains(name, "#") {
			return n + 1
		}
	}
	return 1
}

// ConfigText returns the bytes of the config, or nil if there is none.
func (c *Corpus) ConfigText() []byte { return c.configSource }

// CheckConfig returns what is wrong with a config that has not been written yet.
func CheckConfig(text []byte) error {
	_, err := parseConfig(text)
	return err
}
