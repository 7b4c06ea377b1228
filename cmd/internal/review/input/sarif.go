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
	"dedupe/cmd/internal/review/lazy"
)

// A sarifRun is what the results of one run refer to.
type sarifRun struct {
	tool       string
	components []sarifComponent // the driver, then its extensions
	artifacts  []sarifURI
	bases      map[string]sarifURI
}

type sarifComponent struct {
	name  string
	rules []sarifRule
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
		before, failed, ran := len(r.Findings), false, run.has("results") // a tool that finds nothing gives an empty list
		for _, result := range run.array("results") {
			if f := s.finding(result); f != nil {
				r.add(f)
			}
		}
		r.declare(s.tool, "", len(r.Findings)-before)
		for _, invocation := range run.children("invocations") {
			if ok := invocation.flag("executionSuccessful"); ok != nil {
				ran, failed = true, failed || !*ok
			}
		}
		if failed {
			r.problem(fmt.Errorf("%s reports that it failed", cmp.Or(s.tool, "its tool")))
		} else if !ran {
			run.fail("results", "is missing, so its tool did not finish")
		}
	}
}

func readComponent(component object) sarifComponent {
	c := sarifComponent{name: component.text("name")}
	for _, o := range component.children("rules") {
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
		c.rules = append(c.rules, rule)
	}
	return c
}

func readRun(run object) sarifRun {
	tool := run.child("tool")
	s := sarifRun{bases: map[string]sarifURI{}}
	for _, component := range append([]object{tool.child("driver")}, tool.children("extensions")...) {
		s.components = append(s.components, readComponent(component))
	}
	s.tool = s.components[0].name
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

// rule finds a result's rule by its index in the component that the result names, or else by its id in any.
func (s sarifRun) rule(result object) sarifRule {
	reference := result.child("rule")
	id, named := cmp.Or(result.shown("ruleId"), reference.text("id")), reference.child("toolComponent")
	name := named.text("name")
	home := max(0, slices.IndexFunc(s.components, func(c sarifComponent) bool { return c.name == name }))
	if i, ok := named.index("index", len(s.components)-1); ok {
		home = i + 1
	}
	rules := s.components[home].rules
	i, ok := result.index("ruleIndex", len(rules))
	if !ok {
		i, ok = reference.index("index", len(rules))
	}
	// The id of a result may add levels to that of its rule.
	if ok && (id == "" || strings.HasPrefix(id, rules[i].id)) {
		rule := rules[i]
		rule.id = cmp.Or(id, rule.id)
		return rule
	}
	for _, c := range slices.Concat(s.components[home:], s.components[:home]) {
		if i := slices.IndexFunc(c.rules, func(rule sarifRule) bool { return rule.id == id }); i >= 0 {
			return c.rules[i]
		}
	}
	return sarifRule{id: id}
}

// relatedLink matches a link to one of a result's related locations. A call such as handlers[i](0) is none.
var relatedLink = lazy.Regexp(`\B\[((?:\\.|[^\[\]\\])*)\]\(\d+\)`)

func (rule sarifRule) message(message object) string {
	text := cmp.Or(message.text("text", "markdown"), rule.messages[message.text("id")], rule.description)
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
