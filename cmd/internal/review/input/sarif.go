package input

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"dedupe/cmd/internal/review/finding"
)

// A sarifRun is what the results of one run refer to.
type sarifRun struct {
	tool      string
	rules     []sarifRule
	artifacts []sarifURI
	bases     map[string]sarifURI
}

type sarifRule struct {
	id, description string
	level           finding.Severity
	messages        map[string]string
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
		before := len(r.Findings)
		for _, result := range run.array("results") {
			if f := s.finding(result); f != nil {
				r.Findings = append(r.Findings, f)
			}
		}
		r.declare(s.tool, "", len(r.Findings)-before)
		for _, invocation := range run.children("invocations") {
			if ok := invocation.flag("executionSuccessful"); ok != nil && !*ok {
				r.problem(fmt.Errorf("%s reports that it failed", cmp.Or(s.tool, "its tool")))
			}
		}
	}
}

func readRun(run object) sarifRun {
	driver := run.child("tool").child("driver")
	s := sarifRun{tool: driver.text("name"), bases: map[string]sarifURI{}}
	for _, o := range driver.children("rules") {
		rule := sarifRule{
			id:          o.text("id"),
			description: o.child("shortDescription").text("text"),
			level:       o.child("defaultConfiguration").severity("level"),
			messages:    map[string]string{},
		}
		messages := o.child("messageStrings")
		for _, id := range slices.Sorted(maps.Keys(messages.fields)) {
			rule.messages[id] = messages.child(id).text("text")
		}
		s.rules = append(s.rules, rule)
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
		Reviewer: s.tool,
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
	f.Fix, f.Extra = strings.Join(fixes, "; "), result.rest()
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

func (s sarifRun) rule(result object) sarifRule {
	reference := result.child("rule")
	id := cmp.Or(result.shown("ruleId"), reference.text("id"))
	i, ok := result.index("ruleIndex", len(s.rules))
	if !ok {
		i = slices.IndexFunc(s.rules, func(rule sarifRule) bool { return rule.id == id })
	}
	if i < 0 {
		return sarifRule{id: id}
	}
	rule := s.rules[i]
	rule.id = cmp.Or(id, rule.id)
	return rule
}

func (rule sarifRule) message(message object) string {
	text := cmp.Or(message.text("text", "markdown"), rule.messages[message.text("id")], rule.description)
	var placeholders []string
	for i, argument := range message.texts("arguments") {
		placeholders = append(placeholders, "{"+strconv.Itoa(i)+"}", argument)
	}
	return strings.NewReplacer(placeholders...).Replace(text)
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
