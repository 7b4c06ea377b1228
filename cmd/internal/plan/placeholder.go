package plan

import (
	"bytes"
	"regexp"

	"dedupe/cmd/internal/corpus"
)

// Each pattern is tried only where its first byte stands.
var (
	placeholder = regexp.MustCompile("^(?:" +
		`\$ARGUMENTS|\$\{?(?:CLAUDE|CURSOR|CODEX|COPILOT|PLUGIN)_\w+\}?` + // skills and commands
		`|\$\{(?:input:[^}\n]*|selection|selectedText|file\w*|workspaceFolder\w*|extensionPath)\}` + // prompt files
		"|!`[^`\n]+`|!\\{[^}\n]+\\}|@\\{[^}\n]+\\}" + // shell and file injection
		`|\{\{[-#/ ]*[A-Za-z_.$][\w. |/-]*\}\}|\{%[^%\n]*%\}|\{[A-Z][A-Z_]{2,}\}|__[A-Z]+(?:_[A-Z0-9]+)*__` + // templates
		")")
	argument = regexp.MustCompile(`^\$[0-9]`)
)

// findPlaceholder returns the first thing in text that is filled in only where
// it stands. Numbered arguments count only in a file that can be given some.
func findPlaceholder(text []byte, takesArguments bool) string {
	const longest = 200
	if bytes.Contains(text, []byte("```!")) {
		return "a ```! block"
	}
	for i, b := range text {
		if b != '$' && b != '!' && b != '{' && b != '@' && b != '_' || i+1 == len(text) {
			continue
		}
		before := byte(' ')
		if i > 0 {
			before = text[i-1]
		}
		// ${NAME} and ${{ name }} belong to a shell or a workflow, and `vec!` to Rust.
		if b == '{' && before == '$' || b == '!' && before > ' ' && before != '(' || b == '_' && text[i+1] != '_' {
			continue
		}
		rest := text[i:min(i+longest, len(text))]
		if found := placeholder.Find(rest); found != nil {
			return string(found)
		}
		if takesArguments && b == '$' && argument.Match(rest) {
			return string(rest[:2])
		}
	}
	return ""
}

func (f *file) takesArguments() bool {
	return f.Kind == corpus.Command || f.Kind == corpus.Skill
}
