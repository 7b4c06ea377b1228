package agents

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"dedupe/cmd/internal/treepath"
)

// Plugin returns the folder of the nearest plugin that holds p, or "".
func (l *Layout) Plugin(p string) string {
	for folder := path.Dir(p); ; folder = path.Dir(folder) {
		if l.IsPlugin(folder) {
			return folder
		}
		if folder == "." || folder == "/" {
			return ""
		}
	}
}

// IsPasted reports whether a tool puts the file's text into a prompt as it
// stands, where a pointer may lead nowhere.
func (l *Layout) IsPasted(p string) bool {
	name := strings.ToLower(treepath.Stem(p))
	forReviewer := treepath.Stem(p) == "REVIEW" || treepath.OneOf(p, "review.md") || name == "bugbot"
	isStyle := treepath.InFolder(p, "output-styles") || name == "styleguide" && treepath.InFolder(p, ".gemini")
	pasted := forReviewer || isStyle || l.isSkillsPrompt(p, name) || l.isInManifest(p)
	return pasted && l.KindOf(p) <= Reference
}

// isSkillsPrompt reports whether p is a brief that a skill hands to a subagent.
func (l *Layout) isSkillsPrompt(p, name string) bool {
	skill := l.SkillOf(p)
	return skill != "" && (treepath.InFolder(treepath.Below(p, skill), "agents", "subagents", "personas", "prompts") ||
		strings.HasSuffix(name, "-prompt") || strings.HasSuffix(name, "_prompt"))
}

// SkillOf returns the outermost folder below the root that holds p and a SKILL.md, or "".
func (l *Layout) SkillOf(p string) string {
	for folder := range treepath.Descend(path.Dir(p)) {
		if l.IsSkill(folder) {
			return folder
		}
	}
	return ""
}

// isInManifest reports whether a plugin's manifest names p, or a folder above
// it, as a place of its commands, agents or output styles.
func (l *Layout) isInManifest(p string) bool {
	plugin := l.Plugin(p)
	return plugin != "" && slices.ContainsFunc(l.promptPaths.Get(plugin, func() []string { return l.readPromptPaths(plugin) }),
		func(named string) bool { return treepath.Within(p, named) })
}

func (l *Layout) readPromptPaths(plugin string) (paths []string) {
	for name := range l.Disk.Entries(plugin) {
		if name[0] == '.' && strings.HasSuffix(name, "plugin") {
			name += "/plugin.json"
		} else if name != "plugin.json" {
			continue
		}
		var manifest struct{ Commands, Agents, OutputStyles manifestPaths }
		if data, err := l.Disk.Text(path.Join(plugin, name)); err != nil || json.Unmarshal(data, &manifest) != nil {
			continue // no agent loads such a plugin
		}
		for _, named := range slices.Concat(manifest.Commands, manifest.Agents, manifest.OutputStyles) {
			paths = append(paths, path.Join(plugin, named))
		}
	}
	return paths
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

// IsPlugin reports whether folder has a plugin's manifest.
func (l *Layout) IsPlugin(folder string) bool {
	return l.plugins.Get(folder, func() bool {
		if strings.HasPrefix(path.Base(folder), ".") && folder != "." {
			return false // it holds the manifest of its parent
		}
		for name := range l.Disk.Entries(folder) {
			if name[0] == '.' && strings.HasSuffix(name, "plugin") && l.Disk.Has(path.Join(folder, name, "plugin.json")) {
				return true
			}
		}
		hasManifest := func(a Agent) bool { return a.Manifest != "" && l.Disk.Has(path.Join(folder, a.Manifest)) }
		return slices.ContainsFunc(All, hasManifest) || l.isInMarketplace(folder)
	})
}

// isInMarketplace reports whether a marketplace above a folder gives it as a plugin's source, which then needs no manifest.
func (l *Layout) isInMarketplace(folder string) bool {
	for _, dir := range chainTo(path.Dir(folder)) {
		if folder != "." && slices.Contains(l.marketplaces.Get(dir, func() []string { return l.readMarketplace(dir) }), folder) {
			return true
		}
	}
	return false
}

func (l *Layout) readMarketplace(dir string) (plugins []string) {
	for _, name := range []string{".claude-plugin/marketplace.json", ".github/plugin/marketplace.json"} {
		var market struct {
			Metadata struct{ PluginRoot string }
			Plugins  []struct{ Source json.RawMessage } // a path, or an object for one that is kept elsewhere
		}
		if name = path.Join(dir, name); !l.Disk.Has(name) {
			continue
		}
		if data, err := l.Disk.Text(name); err != nil || json.Unmarshal(data, &market) != nil {
			continue // no agent installs from such a marketplace
		}
		for _, plugin := range market.Plugins {
			var source string
			if json.Unmarshal(plugin.Source, &source) == nil {
				plugins = append(plugins, path.Join(dir, source), path.Join(dir, market.Metadata.PluginRoot, source))
			}
		}
	}
	return plugins
}

// PluginRoot returns what a prompt in a plugin writes for the plugin's folder, or "" if its agent has no word for that.
func (l *Layout) PluginRoot(plugin string) string {
	if l.Disk.Has(path.Join(plugin, "gemini-extension.json")) && !l.Disk.Has(path.Join(plugin, ".claude-plugin")) {
		return ""
	}
	return "${CLAUDE_PLUGIN_ROOT}"
}
