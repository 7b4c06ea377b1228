package hook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"

	"dedupe/cmd/internal/textfile"
)

const maxSettingsBytes = 1 << 20

// Installed names the agents whose settings under root run dedupe's hook.
func Installed(root string) []string {
	var names []string
	for _, agent := range Agents {
		if settings, err := agent.Install(root); err == nil && settings == nil {
			names = append(names, agent.Name)
		}
	}
	return names
}

// Install returns what the agent's settings under root must become to run the
// hook, or nil if they do already. Every byte that was there is kept.
func (a Agent) Install(root string) ([]byte, error) {
	old, err := textfile.ReadBytes(filepath.Join(root, filepath.FromSlash(a.Settings)), maxSettingsBytes)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return a.withHook(old)
}

func (a Agent) withHook(old []byte) ([]byte, error) {
	if !utf8.Valid(old) {
		return nil, errors.New("it is not UTF-8")
	}
	text := bytes.TrimPrefix(old, []byte(textfile.Mark))
	mark := old[:len(old)-len(text)]
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}\n")
	}
	top, err := hujson.Parse(text)
	switch {
	case err != nil:
		return nil, fmt.Errorf("it is not JSON: %s", strings.TrimPrefix(err.Error(), "hujson: "))
	case !a.comments && !top.IsStandard():
		return nil, errors.New("it is not JSON: it has a comment or a trailing comma")
	case top.Value.Kind() != '{':
		return nil, errors.New("it is not a JSON object")
	}

	entry := fmt.Sprintf(a.entry, "dedupe hook --agent "+a.Name)
	hooks := member(&top, "hooks")
	entries := member(hooks, a.event)
	switch {
	case entries != nil && entries.Value.Kind() != '[':
		return nil, fmt.Errorf("hooks.%s is not a list", a.event)
	case entries != nil && runsHook(entries):
		return nil, nil
	case entries != nil:
		text = appendTo(text, entries, "", entry)
	case hooks != nil && hooks.Value.Kind() != '{':
		return nil, errors.New("hooks is not an object")
	case hooks != nil:
		text = appendTo(text, hooks, a.event, "["+entry+"]")
	default:
		text = appendTo(text, &top, "hooks", fmt.Sprintf(`{%q:[%s]}`, a.event, entry))
	}
	if a.versioned && member(&top, "version") == nil {
		if top, err = hujson.Parse(text); err != nil {
			return nil, err
		}
		text = appendTo(text, &top, "version", "1")
	}
	return slices.Concat(mark, text), nil
}

// member returns nil unless parent is an object with that key. Of two, the
// last counts, as it does for the agents.
func member(parent *hujson.Value, key string) (found *hujson.Value) {
	if parent == nil {
		return nil
	}
	if object, ok := parent.Value.(*hujson.Object); ok {
		for i, m := range object.Members {
			if m.Name.Value.(hujson.Literal).String() == key {
				found = &object.Members[i].Value
			}
		}
	}
	return found
}

// runsHook also knows an entry that the user wrote: with a path before the
// program, or with "hook" in a list of arguments.
func runsHook(entries *hujson.Value) bool {
	var words strings.Builder
	for value := range entries.All() {
		if literal, ok := value.Value.(hujson.Literal); ok {
			words.WriteString(" " + literal.String())
		}
	}
	return regexp.MustCompile(`[\s/\\"']dedupe(\.exe)?["']? +(args )?hook(\s|$)`).MatchString(words.String())
}

// appendTo adds a last item to an object or, without a key, to an array of
// text. The item takes the indentation and line ends that the file has.
func appendTo(text []byte, container *hujson.Value, key, value string) []byte {
	var last *hujson.Value
	switch items := container.Value.(type) {
	case *hujson.Object:
		if n := len(items.Members); n > 0 {
			last = &items.Members[n-1].Value
		}
	case *hujson.Array:
		if n := len(items.Elements); n > 0 {
			last = &items.Elements[n-1]
		}
	}
	closer := container.EndOffset - 1
	// The item follows any comment, and comes before the space that leads to the bracket.
	end := len(bytes.TrimRight(text[:closer], " \t\r\n"))
	head, tail := text[:end], string(text[end:closer])
	if last != nil && last.AfterExtra == nil { // otherwise a trailing comma is there
		head = slices.Concat(text[:last.EndOffset], []byte(","), text[last.EndOffset:end])
	}

	newline := "\n"
	if bytes.Contains(text, []byte("\r\n")) {
		newline = "\r\n"
	}
	outer := indentation(text[bytes.LastIndexByte(text[:container.StartOffset], '\n')+1:])
	step := indentationStep(text)
	var item bytes.Buffer
	item.WriteString("\n" + outer + step)
	if key != "" {
		fmt.Fprintf(&item, "%q: ", key)
	}
	_ = json.Indent(&item, []byte(value), outer+step, step) // the value is one of ours
	if !strings.Contains(tail, "\n") {
		tail += newline + outer
	}
	return slices.Concat(head, []byte(strings.ReplaceAll(item.String(), "\n", newline)+tail), text[closer:])
}

func indentation(line []byte) string {
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

// indentationStep is that of the first indented key, or two spaces.
func indentationStep(text []byte) (step string) {
	for line := range bytes.Lines(text) {
		if bytes.HasPrefix(bytes.TrimSpace(line), []byte(`"`)) {
			step = cmp.Or(step, indentation(line))
		}
	}
	return cmp.Or(step, "  ")
}
