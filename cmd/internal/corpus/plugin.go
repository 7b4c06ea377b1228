package corpus

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"dedupe/cmd/internal/textfile"
)

// Plugin returns the folder of the nearest plugin that holds p, or "".
func (c *Corpus) Plugin(p string) string {
	for folder := path.Dir(p); ; folder = path.Dir(folder) {
		if c.isPlugin(folder) {
			return folder
		}
		if folder == "." || folder == "/" {
			return ""
		}
	}
}

// IsPasted reports whether a tool puts the file's text into a prompt as it
// stands, where a pointer may lead nowhere.
func (c *Corpus) IsPasted(p string) bool {
	name := strings.ToLower(stem(p))
	pasted := inFolder(p, "output-styles") || stem(p) == "REVIEW" || OneOf(p, "review.md") || name == "bugbot" ||
		name == "styleguide" && inFolder(p, ".gemini") || c.isSkillsPrompt(p, name) || c.isInManifest(p)
	return pasted && c.KindOf(p) <= Reference
}

// isSkillsPrompt reports whether p is a brief that a skill hands to a subagent.
func (c *Corpus) isSkillsPrompt(p, name string) bool {
	skill := c.skillOf(p)
	return skill != "" && (inFolder(Below(p, skill), "agents", "subagents", "personas", "prompts") ||
		strings.HasSuffix(name, "-prompt") || strings.HasSuffix(name, "_prompt"))
}

// skillOf returns the outermost folder below the root that holds p and a SKILL.md, or "".
func (c *Corpus) skillOf(p string) string {
	for folder := range descend(path.Dir(p)) {
		if c.disk.folder(folder).isSkill {
			return folder
		}
	}
	return ""
}

// isInManifest reports whether a plugin's manifest names p, or a folder above
// it, as a place of its commands, agents or output styles.
func (c *Corpus) isInManifest(p string) bool {
	plugin := c.Plugin(p)
	return plugin != "" && slices.ContainsFunc(c.promptPaths.get(plugin, func() []string { return c.readPromptPaths(plugin) }),
		func(named string) bool { return Within(p, named) })
}

func (c *Corpus) readPromptPaths(plugin string) (paths []string) {
	for name := range c.disk.folder(plugin).entries {
		if name[0] == '.' && strings.HasSuffix(name, "plugin") {
			name += "/plugin.json"
		} else if name != "plugin.json" {
			continue
		}
		var manifest struct{ Commands, Agents, OutputStyles manifestPaths }
		if data, err := c.readSmall(path.Join(plugin, name)); err != nil || json.Unmarshal(data, &manifest) != nil {
			continue // no agent loads such a plugin
		}
		for _, named := range slices.Concat(manifest.Commands, manifest.Agents, manifest.OutputStyles) {
			paths = append(paths, path.Join(plugin, named))
		}
	}
	return paths
}

func (c *Corpus) readSmall(p string) ([]byte, error) {
	target, err := c.disk.resolve(p)
	if err != nil {
		return nil, err
	}
	data, err := c.disk.Read(target)
	if err != nil {
		return nil, err
	}
	return textfile.Decode(data)
}

// manifestPaths is one path, a list of them, or commands by name with a source each.
type manifestPaths []string

func (m *manifestPaths) UnmarshalJSON(data []byte) error {
	var one string
	var byName map[string]struct{ Source string }
	switch {
	case json.Unmarshal(data, &one) == nil:
		*m = manifestPaths{one}
	case json.Unmarshal(data, &byName) == nil:
		for _, command := range byName {
			*m = append(*m, command.Source)
		}
	default:
		return json.Unmarshal(data, (*[]string)(m))
	}
	*m = slices.DeleteFunc(*m, func(p string) bool { return p == "" })
	return nil
}
