package llm

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"dedupe/cmd/internal/textfile"
)

const maxAnswersBytes = 32 << 20

// An exchange tracks the questions and answers of the agent judge, where
// whoever runs dedupe is the model.
type exchange struct {
	mu      sync.Mutex
	awaited map[string]string // id to prompt
	unused  map[string]bool   // ids that were loaded and not yet asked about
}

func newExchange() *exchange {
	return &exchange{awaited: map[string]string{}, unused: map[string]bool{}}
}

func (e *exchange) markAsked(id string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.unused, id)
}

func (e *exchange) await(r Request) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.awaited[r.Key] = r.prompt()
}

// LoadAnswers reads the agent judge's answers, JSON Lines with an id and a
// reply each, and returns how many ids it stored. A reply is a string, or an
// object taken as its text; a later one replaces an earlier one, and an empty
// one is only counted. After an error, which starts with name and the line,
// nothing has been stored.
func (c *Client) LoadAnswers(r io.Reader, name string) (int, error) {
	if c.agent == nil {
		return 0, fmt.Errorf("%s: the judge %s takes no answers; use --judge agent", name, c.name)
	}
	answers, err := readAnswers(r, name)
	if err != nil {
		return 0, err
	}
	c.agent.mu.Lock()
	defer c.agent.mu.Unlock()
	for id, text := range answers {
		if (reply{Text: text}).empty() {
			c.meter.add(Usage{Empty: 1})
			delete(answers, id)
			continue
		}
		c.cache.hold(id, c.storable(reply{Text: text}).encode())
		c.agent.unused[id] = true
		delete(c.agent.awaited, id)
	}
	return len(answers), nil
}

func readAnswers(r io.Reader, name string) (map[string]string, error) {
	data, err := textfile.ReadAll(r, maxAnswersBytes)
	if errors.Is(err, textfile.ErrTooLarge) {
		err = fmt.Errorf("%w; pass the answers in several rounds", err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	answers, number := map[string]string{}, 0
	for line := range bytes.Lines(data) {
		number++
		if line = bytes.TrimSpace(line); len(line) == 0 {
			continue
		}
		id, text, err := parseAnswer(line)
		if err != nil {
			return nil, fmt.Errorf(`%s:%d: %w; write each answer on one line, as {"id": "...", "reply": {...}}`, name, number, err)
		}
		answers[id] = text
	}
	return answers, nil
}

func parseAnswer(line []byte) (id, text string, err error) {
	var answer struct{ ID, Reply json.RawMessage }
	if line[0] != '{' {
		return "", "", errors.New("not a JSON object")
	}
	if err := json.Unmarshal(line, &answer); err != nil {
		return "", "", fmt.Errorf("not valid JSON (%w)", err)
	}
	if json.Unmarshal(answer.ID, &id) != nil || strings.TrimSpace(id) == "" {
		return "", "", errors.New(`"id" is missing or not a string`)
	}
	switch {
	case bytes.HasPrefix(answer.Reply, []byte("{")):
		text = string(answer.Reply)
	case bytes.HasPrefix(answer.Reply, []byte(`"`)):
		err = json.Unmarshal(answer.Reply, &text)
	default:
		err = errors.New(`"reply" is missing, or neither an object nor a string`)
	}
	return strings.TrimSpace(id), text, err
}

// WriteAwaited writes every question that got [ErrAwaited] as JSON Lines with
// an id and a prompt each, sorted by id, and returns how many it wrote.
func (c *Client) WriteAwaited(w io.Writer) (int, error) {
	if c.agent == nil {
		return 0, nil
	}
	c.agent.mu.Lock()
	defer c.agent.mu.Unlock()
	type question struct {
		ID     string `json:"id"`
		Prompt string `json:"prompt"`
	}
	out := json.NewEncoder(w)
	out.SetEscapeHTML(false)
	for written, id := range slices.Sorted(maps.Keys(c.agent.awaited)) {
		if err := out.Encode(question{id, c.agent.awaited[id]}); err != nil {
			return written, fmt.Errorf("writing the open questions: %w", err)
		}
	}
	return len(c.agent.awaited), nil
}

// UnusedAnswers returns the sorted ids that LoadAnswers read and Ask has not
// met since: mistyped ones, or answers about text that has changed.
func (c *Client) UnusedAnswers() []string {
	if c.agent == nil {
		return nil
	}
	c.agent.mu.Lock()
	defer c.agent.mu.Unlock()
	return slices.Sorted(maps.Keys(c.agent.unused))
}
