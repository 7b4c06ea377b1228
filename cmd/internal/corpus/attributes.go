package corpus

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"dedupe/cmd/internal/treepath"
)

const (
	linguistGenerated = "linguist-generated"
	linguistVendored  = "linguist-vendored"
)

type attributeState uint8

const (
	attributeUnspecified attributeState = iota
	attributeSet
	attributeUnset
)

type attributeRule struct {
	pattern gitPattern
	name    string
	state   attributeState
}

// attribute returns what the .gitattributes files above p say of a linguist
// attribute. The deepest file and its last line win.
func (c *Corpus) attribute(p, name string) attributeState {
	for folder := path.Dir(p); ; folder = path.Dir(folder) {
		rules := c.attributes.Get(folder, func() []attributeRule {
			return parseAttributes(c.disk.text(path.Join(folder, ".gitattributes")))
		})
		for _, rule := range slices.Backward(rules) {
			if rule.name == name && rule.pattern.matches(treepath.Below(p, folder), false) {
				return rule.state
			}
		}
		if folder == "." {
			return attributeUnspecified
		}
	}
}

func parseAttributes(text string) []attributeRule {
	var rules []attributeRule
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if !strings.Contains(line, "linguist-") || line[0] == '#' {
			continue
		}
		glob := strings.Fields(line)[0]
		settings := line[len(glob):]
		if quoted, err := strconv.QuotedPrefix(line); err == nil && line[0] == '"' {
			glob, _ = strconv.Unquote(quoted)
			settings = line[len(quoted):]
		}
		pattern, ok := parseGitPattern(glob)
		if !ok || pattern.negated {
			continue
		}
		for setting := range strings.FieldsSeq(settings) {
			name, value, _ := strings.Cut(strings.TrimLeft(setting, "-!"), "=")
			state := attributeSet
			if setting[0] == '!' {
				state = attributeUnspecified
			} else if setting[0] == '-' || value == "false" {
				state = attributeUnset
			}
			rules = append(rules, attributeRule{pattern, name, state})
		}
	}
	return rules
}
