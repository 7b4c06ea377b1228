package agents

import (
	"bytes"
	"regexp"
	"sync"
)

// placeholder matches what a template engine or an agent fills in. It is tried only where its first byte stands.
var placeholder = sync.OnceValue(func() *regexp.Regexp {
	pattern := `\$\{user_config\.[^}\n]*\}|\{\{[<%][^}\n]*\}\}|\{\{[-#/ ]*[A-Za-z_.$][\w. |/-]*\}\}|\{%[^%\n]*%\}|\{[A-Z][A-Z_]{2,}\}|__[A-Z]+(?:_[A-Z0-9]+)*__`
	for _, a := range All {
		if a.Placeholders != "" {
			pattern += "|" + a.Placeholders
		}
	}
	return regexp.MustCompile("^(?:" + pattern + ")")
})

// FindPlaceholder returns the first thing in text that is filled in only where
// it stands. Numbered arguments count only in a file that can be given some.
func FindPlaceholder(text []byte, takesArguments bool) string {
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
		if found := placeholder().Find(rest); found != nil {
			return string(found)
		}
		if takesArguments && b == '$' && '0' <= rest[1] && rest[1] <= '9' {
			return string(rest[:2])
		}
	}
	return ""
}
