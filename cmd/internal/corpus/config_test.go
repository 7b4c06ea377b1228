package corpus

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"dedupe/cmd/internal/treepath"
)

const fullConfig = `exclude = ["drafts/"]
generated = ["*.gen.md"]
ships_together = [".", "./packs/*/"]
home = "docs/shared/"
min_words = 30
safety_markers = ["DANGER:"]

[template_headings]
add = ["Steps"]
remove = ["Overview"]
`

var badConfigs = map[string]string{
	"\njudge = \"cmd:touch ran\"":       `.dedupe.toml:2: unknown key "judge"`,
	"[template_headings]\nreplace = []": `.dedupe.toml:2: unknown key "template_headings.replace"`,
	"[model]\nurl = 1":                  `.dedupe.toml:1: unknown key "model"`,
	"\nexclude = \"a\"":                 `.dedupe.toml:2: "exclude" must be a list of strings`,
	`min_words = "many"`:                `.dedupe.toml:1: "min_words" must be a whole number`,
	"\nmin_words = -1":                  ".dedupe.toml:2: min_words: it cannot be negative",
	"# home = 1\nhome = \"a/../..\"":    `.dedupe.toml:2: home: "a/../.." is not a path inside the root`,
	`home = "/etc"`:                     "is not a path inside the root",
	`home = "C:/x"`:                     "is not a path inside the root",
	`home = "~/x"`:                      "is not a path inside the root",
	`home = ".GIT/hooks"`:               "is inside .git",
	`ships_together = [".."]`:           "is not a path inside the root",
	`exclude = ["[a"]`:                  "is not a valid glob",
	`safety_markers = [" "]`:            "an entry is empty",
	"home = \"a\"\nhome = \"b\"":        ".dedupe.toml:2: ",
	"\n\nexclude = [":                   ".dedupe.toml:3: ",
	"home = \"\xe9\"":                   "save it as UTF-8",
}

func TestConfig(t *testing.T) {
	const want = "{[] [drafts/] [*.gen.md] [. packs/*] docs/shared  30 [DANGER:] {[Steps] [Overview]} [] []}"
	for _, text := range []string{fullConfig, "\ufeff" + strings.ReplaceAll(fullConfig, "\n", "\r\n")} {
		if got := fmt.Sprint(tree{ConfigName: text}.load(t).Config); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestBadConfig(t *testing.T) {
	for text, want := range badConfigs {
		if _, err := parseConfig([]byte(text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
	dir := tree{"../elsewhere.toml": "", ConfigName: "-> ../elsewhere.toml"}.write(t)
	if _, err := Load(Root{Dir: dir}, []string{"."}, Options{}); !strings.Contains(fmt.Sprint(err), "outside the root") {
		t.Errorf("a config outside the root gives %v", err)
	}
}

func FuzzConfig(f *testing.F) {
	f.Add(fullConfig)
	for text := range badConfigs {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		config, err := parseConfig([]byte(text))
		if err != nil && !strings.HasPrefix(err.Error(), ConfigName+":") {
			t.Errorf("the error does not name the file: %v", err)
		}
		if config.Home != "" && !filepath.IsLocal(config.Home) {
			t.Errorf("home %q leaves the root", config.Home)
		}
		treepath.MatchingGlob(config.Exclude, "docs/a.md")
	})
}
