package agents

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"

	"dedupe/cmd/internal/textfile"
)

// settings are the keys of an agent's project settings that change what it loads.
type settings struct {
	Excludes []string `json:"claudeMdExcludes"`
	Context  struct {
		FileName json.RawMessage // one name, or a list
	}
	Fallbacks []string `toml:"project_doc_fallback_filenames"`
	MaxBytes  *int     `toml:"project_doc_max_bytes"`

	path     string // of the last that was read; empty if there is none
	problems []string
}

// settingsIn reads those of the folder where the agent starts. Codex alone reads those on the way there too.
func (p *Project) settingsIn(a *Agent, chain []string) (s settings) {
	isTOML := IsTOML(a.Settings)
	if !isTOML {
		chain = chain[len(chain)-1:]
	}
	for _, folder := range chain {
		name := path.Join(folder, a.Settings)
		if a.Settings == "" || p.find(name) != name {
			continue
		}
		text, err := bytes.TrimPrefix(p.tree.Text(name), []byte(textfile.Mark)), error(nil)
		if s.path = name; isTOML {
			err = toml.Unmarshal(text, &s)
		} else if text, err = hujson.Standardize(append(slices.Clip(text), '\n')); err == nil {
			err = json.Unmarshal(text, &s)
		}
		if err != nil {
			s.problems = append(s.problems, fmt.Sprintf("%s cannot be read (%v), so what %s loads there is unsure; mend it.", name, err, a.Title))
		}
	}
	return s
}

// sources returns the agent's own sources, and those that the settings add.
func (s settings) sources(a *Agent) []Source {
	sources := slices.Clone(a.Reads)
	names := []string{""}
	if json.Unmarshal(s.Context.FileName, &names[0]) == nil || json.Unmarshal(s.Context.FileName, &names) == nil {
		for _, name := range slices.Backward(names) {
			if !slices.Contains(a.Files(), name) {
				sources = slices.Insert(sources, 0, Source{Path: name, OnlyIf: "if it starts in the folder of " + s.path})
			}
		}
	}
	for n, name := range s.Fallbacks {
		sources = append(sources, Source{Path: name, HiddenBy: append(a.Files(), s.Fallbacks[:n]...), OnlyIf: ifTrusted})
	}
	return sources
}

const ifTrusted = "if the project is trusted, so that its settings count"

func (s settings) excludes(file string) bool {
	return slices.ContainsFunc(s.Excludes, func(glob string) bool { return doublestar.MatchUnvalidated(glob, "/"+file) })
}

// mayExclude reports whether a glob matches a file in some clone. The globs are of absolute paths.
func (s settings) mayExclude(file string) bool {
	for _, glob := range s.Excludes {
		for found := true; found; _, glob, found = strings.Cut(glob, "/") {
			if doublestar.MatchUnvalidated(glob, file) {
				return true
			}
		}
	}
	return false
}
