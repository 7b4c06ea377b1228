package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"unicode/utf8"

	"dedupe/classify"
	"dedupe/cmd/internal/decision"
	"dedupe/cmd/internal/history"
	"dedupe/cmd/internal/plan"
	"dedupe/segment/prose"
)

const jsonSchema = 1

type jsonSite struct {
	classify.Site
	Blocked []plan.Code `json:"blocked,omitempty"`
}

type jsonFinding struct {
	classify.Finding
	Sites          []jsonSite      `json:"sites"`
	Action         *plan.Action    `json:"action"`
	Ways           []plan.Way      `json:"ways,omitzero"`
	Blocked        []plan.Code     `json:"blocked"`
	Declared       bool            `json:"declared,omitempty"`
	CoveredBy      string          `json:"covered_by,omitempty"`
	Obstacles      []plan.Obstacle `json:"obstacles,omitempty"`
	Decision       decision.Kind   `json:"decision"`
	Baselined      bool            `json:"baselined"`
	BaselineReason string          `json:"baseline_reason,omitempty"`
	History        *history.Story  `json:"history,omitempty"`
}

func (r *Report) toJSON(f Finding) jsonFinding {
	var ways []plan.Way
	if r.Ways != nil {
		ways = r.Ways(f.ID)
	}
	sites := make([]jsonSite, len(f.Sites))
	for i, s := range f.Sites {
		s.HeadingChain = orEmpty(s.HeadingChain)
		sites[i] = jsonSite{s, f.blockedAt(i)}
	}
	return jsonFinding{
		Finding: f.Finding, Sites: sites,
		Action: f.Offer.Action, Blocked: orEmpty(f.Offer.Blocked), Obstacles: f.Offer.Obstacles,
		Ways: ways, Declared: f.Offer.Declared, CoveredBy: f.Offer.CoveredBy,
		Decision: f.Decision, Baselined: f.Baselined, BaselineReason: f.BaselineReason, History: f.History,
	}
}

// orEmpty keeps a list from being written as null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// writeJSON streams the report with one list element a line, which is quick to
// write and can be searched and compared by line.
func writeJSON(out *bufio.Writer, r *Report) error {
	s := newJSONStream(out)
	fmt.Fprintf(out, "{\n  \"schema\": %d,\n  \"judge\": ", jsonSchema)
	s.value(r.Judge)
	fmt.Fprint(out, ",\n  \"stats\": ")
	s.value(r.Stats)
	streamSlice(s, "findings", each(r.Findings, r.toJSON))
	streamSlice(s, "skipped", r.Skipped)
	streamSlice(s, "mirrors", r.Mirrors)
	streamSlice(s, "warnings", r.Warnings)
	streamSlice(s, "notes", r.Notes)
	streamSlice(s, "diverged", each(r.Diverged, divergenceJSON))
	streamSlice(s, "stale", r.Stale)
	fmt.Fprint(out, "\n}\n")
	return s.err
}

// A jsonStream writes values piece by piece and remembers the first error.
type jsonStream struct {
	out     *bufio.Writer
	buffer  bytes.Buffer
	encoder *json.Encoder
	err     error
}

func newJSONStream(out *bufio.Writer) *jsonStream {
	s := &jsonStream{out: out}
	s.encoder = json.NewEncoder(&s.buffer)
	s.encoder.SetEscapeHTML(false)
	return s
}

// value also escapes the control characters that JSON allows, since the output
// may go to a terminal.
func (s *jsonStream) value(v any) {
	s.buffer.Reset()
	if s.err == nil {
		s.err = s.encoder.Encode(v)
	}
	rest := bytes.TrimSuffix(s.buffer.Bytes(), []byte("\n"))
	for i := bytes.IndexFunc(rest, prose.IsUnsafe); i >= 0; i = bytes.IndexFunc(rest, prose.IsUnsafe) {
		r, size := utf8.DecodeRune(rest[i:])
		fmt.Fprintf(s.out, `%s\u%04x`, rest[:i], r)
		rest = rest[i+size:]
	}
	_, _ = s.out.Write(rest) // a write error surfaces at the flush
}

func streamSlice[T any](s *jsonStream, key string, list []T) {
	fmt.Fprintf(s.out, ",\n  %q: [", key)
	before, end := "\n    ", "]"
	for _, element := range list {
		fmt.Fprint(s.out, before)
		s.value(element)
		before, end = ",\n    ", "\n  ]"
	}
	fmt.Fprint(s.out, end)
}
