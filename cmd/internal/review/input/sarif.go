package input

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"dedupe/cmd/internal/memo"
	"dedupe/cmd/internal/review/finding"
)

// A sarifRun is what the results of one run refer to.
type sarifRun struct {
	tools     []string      // the names of the driver and its extensions
	rules     [][]sarifRule // of each
	byID      map[string]sarifRule
	artifacts []sarifURI
	bases     map[string]sarifURI
}

type sarifRule struct {
	id, description string
	level           finding.Severity
	messages        object
}

type sarifURI struct{ uri, base string }

func readURI(o object) sarifURI { return sarifURI{o.text("uri"), o.text("uriBaseId")} }

func (r *Review) readSARIF(o object) {
	runs := o.array("runs")
	if len(runs) == 0 && len(r.Problems) == 0 {
		o.fail("runs", "is empty, so no tool ran")
	}
	for _, run := range runs {
		s := readRun(run)
		before, failed, ran := len(r.Findings), false, run.has("results") // a tool that finds nothing gives an empty list
		for _, result := range run.array("results") {
			if f := s.finding(result); f != nil {
				r.add(f)
			}
		}
		r.declare(s.tools[0], "", len(r.Findings)-before)
		for _, invocation := range run.children("invocations") {
			if ok := invocation.flag("executionSuccessful"); ok != nil {
				ran, failed = true, failed || !*ok
			}
		}
		if failed {
			r.problem(fmt.Errorf("%s reports that it failed", cmp.Or(s.tools[0], "its tool")))
		} else if !ran {
			run.fail("results", "is missing, so its tool did not finish")
		}
	}
}

func readRun(run object) sarifRun {
	tool := run.child("tool")
	s := sarifRun{byID: map[string]sarifRule{}, bases: map[string]sarifURI{}}
	for _, component := range append([]object{tool.child("driver")}, tool.children("extensions")...) {
		var rules []sarifRule
		for _, o := range component.children("rules") {
			rule := sarifRule{o.text("id"), o.child("shortDescription").text("text"), o.child("defaultConfiguration").severity("level"), o.child("messageStrings")}
			rules, s.byID[rule.id] = append(rules, rule), rule
		}
		s.tools, s.rules = append(s.tools, component.text("name")), append(s.rules, rules)
	}
	for _, artifact := range run.children("artifacts") {
		s.artifacts = append(s.artifacts, readURI(artifact.child("location")))
	}
	bases := run.child("originalUriBaseIds")
	for _, id := range slices.Sorted(maps.Keys(bases.fields)) {
		s.bases[id] = readURI(bases.child(id))
	}
	return s
}

func (s sarifRun) finding(result object) *finding.Finding {
	if !isOpen(result) {
		return nil
	}
	rule := s.rule(result)
	f := &finding.Finding{
		Reviewer: s.tools[0],
		Rule:     rule.id,
		Category: rule.id,
		Text:     rule.message(result.child("message")),
		Severity: cmp.Or(result.severity("level"), rule.level),
	}
	if f.Text == "" {
		result.fail("", "has no message.text")
		return nil
	}
	for _, location := range result.children("locations") {
		if f.Path != "" || !location.has("physicalLocation") {
			continue
		}
		physical := location.child("physicalLocation")
		region := physical.child("region")
		f.Location = finding.At(s.path(physical.child("artifactLocation")), region.integer("startLine"), region.integer("endLine"))
		if snippet := region.child("snippet").text("text"); snippet != "" {
			f.Quotes = []string{snippet}
		}
	}
	var fixes []string
	for _, fix := range result.children("fixes") {
		if text := fix.child("description").text("text"); text != "" {
			fixes = append(fixes, text)
		}
	}
	f.Fix, f.Extra = strings.Join(fixes, "; "), result.fields
	return f
}

// isOpen reports whether a result is a problem that still stands.
func isOpen(result object) bool {
	kind := strings.ToLower(result.shown("kind"))
	if kind == "pass" || kind == "notapplicable" || strings.EqualFold(result.shown("baselineState"), "absent") {
		return false
	}
	return !slices.ContainsFunc(result.children("suppressions"), func(suppression object) bool {
		status := strings.ToLower(suppression.text("status"))
		return status == "" || status == "accepted"
	})
}

// rule finds a result's rule by its index in the component that the result names, or else by its id.
func (s sarifRun) rule(result object) sarifRule {
	reference := result.child("rule")
	id, component := cmp.Or(result.shown("ruleId"), reference.text("id")), reference.child("toolComponent")
	rules := s.rules[max(0, slices.Index(s.tools, component.text("name")))]
	if i, ok := component.index("index", len(s.rules)-1); ok {
		rules = s.rules[i+1]
	}
	i, ok := result.index("ruleIndex", len(rules))
	if !ok {
		i, ok = reference.index("index", len(rules))
	}
	rule, known := s.byID[id]
	if ok && (!known || rules[i].id == id) {
		rule = rules[i]
	}
	rule.id = cmp.Or(id, rule.id)
	return rule
}

// relatedLink matches a link to one of a result's related locations. A call such as handlers[i](0) is none.
var relatedLink = memo.Regexp(`\B\[((?:\\.|[^\[\]\\])*)\]\(\d+\)`)

func (rule sarifRule) message(message object) string {
	var template struct{ Text string }
	_, raw := rule.messages.peek(message.text("id"))
	_ = json.Unmarshal(raw, &template) // without one, the description stands in
	text := cmp.Or(message.text("text", "markdown"), template.Text, rule.description)
	var placeholders []string
	for i, argument := range message.texts("arguments") {
		placeholders = append(placeholders, "{"+strconv.Itoa(i)+"}", argument)
	}
	return relatedLink().ReplaceAllStringFunc(strings.NewReplacer(placeholders...).Replace(text), func(link string) string {
		return strings.NewReplacer(`\[`, "[", `\]`, "]", `\\`, `\`).Replace(link[1:strings.LastIndex(link, "](")])
	})
}

func (s sarifRun) path(artifact object) string {
	at := readURI(artifact)
	if i, ok := artifact.index("index", len(s.artifacts)); ok && at.uri == "" {
		at = s.artifacts[i]
	}
	// Counting the bases ends a cycle among them.
	for range len(s.bases) {
		base, ok := s.bases[at.base]
		if !ok || at.uri == "" || strings.HasPrefix(at.uri, "file:") || strings.HasPrefix(at.uri, "/") {
			break
		}
		if base.uri != "" {
			at.uri = strings.TrimSuffix(base.uri, "/") + "/" + at.uri
		}
		at.base = base.base
	}
	return decodeURI(at.uri)
}

func decodeURI(uri string) string {
	if rest, ok := strings.CutPrefix(uri, "file:"); ok {
		uri = strings.TrimPrefix(strings.TrimPrefix(rest, "//localhost"), "//")
	}
	if decoded, err := url.PathUnescape(uri); err == nil {
		return decoded
	}
	return uri
}
