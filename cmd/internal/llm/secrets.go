package llm

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// EmbedKeyVar holds the key of an embedding server that does not share the judge's.
const EmbedKeyVar = "DEDUPE_EMBED_API_KEY"

// keyOwners maps each variable that holds a key to the agent CLI that may see it.
var keyOwners = map[string]string{
	baseURLKeyVar:             "",
	EmbedKeyVar:               "",
	"OPENAI_API_KEY":          "codex",
	"CODEX_API_KEY":           "codex",
	"ANTHROPIC_API_KEY":       "claude",
	"ANTHROPIC_AUTH_TOKEN":    "claude",
	"CLAUDE_CODE_OAUTH_TOKEN": "claude",
}

// Local servers are given stand-in keys such as "x" or "none". Replacing those
// wherever they occur would wreck a reply, and at the shortest a message too.
const (
	shortestKeyInReply   = 8
	shortestKeyInMessage = 4
)

const maxQuoteRunes = 400

// secrets are the keys in the environment, in each spelling that a server may
// echo, longest first.
type secrets []string

func findSecrets(getenv func(string) string) secrets {
	var s secrets
	for name := range keyOwners {
		if key := strings.TrimSpace(getenv(name)); key != "" {
			s = append(s, key, url.QueryEscape(key), strings.ReplaceAll(key, "/", `\/`))
		}
	}
	slices.SortFunc(s, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.Compact(s)
}

func (s secrets) redact(reply string) string { return s.replace(reply, shortestKeyInReply) }

func (s secrets) replace(text string, shortest int) string {
	for _, key := range s {
		if len(key) >= shortest {
			text = strings.ReplaceAll(text, key, "[key]")
		}
	}
	return text
}

// quote makes what a server or program said fit for an error: one short line
// with no key and nothing that a terminal would act on.
func (s secrets) quote(text string) string {
	words := strings.FieldsFunc(s.replace(text, shortestKeyInMessage), func(r rune) bool {
		return unicode.IsSpace(r) || !unicode.IsGraphic(r)
	})
	line := []rune(strings.Join(words, " "))
	if len(line) <= maxQuoteRunes {
		return string(line)
	}
	// A server puts the cause first, and a crashing program puts it last.
	return string(line[:maxQuoteRunes/2]) + " ... " + string(line[len(line)-maxQuoteRunes/2:])
}
