package report

import (
	"bufio"
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode/utf16"

	"dedupe/classify"
)

// GitHub rejects a log with more results, and keeps no more locations than this.
const (
	maxSARIFResults   = 25000
	maxSARIFLocations = 100
)

type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver sarifDriver `json:"driver"`
	} `json:"tool"`
	Invocations []sarifInvocation `json:"invocations"`
	ColumnKind  string            `json:"columnKind"`
	Results     []sarifResult     `json:"results"`
}

type sarifDriver struct {
	Name    string      `json:"name"`
	Version string      `json:"version,omitempty"`
	Rules   []sarifRule `json:"rules"`
}

type sarifRule struct {
	ID               string    `json:"id"`
	ShortDescription sarifText `json:"shortDescription"`
	FullDescription  sarifText `json:"fullDescription"`
	Help             sarifText `json:"help"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifInvocation struct {
	Successful    bool                `json:"executionSuccessful"`
	Notifications []sarifNotification `json:"toolExecutionNotifications"`
}

type sarifNotification struct {
	Level   string    `json:"level"`
	Message sarifText `json:"message"`
}

type sarifResult struct {
	RuleID    string          `json:"ruleId"`
	Level     string          `json:"level"`
	Message   sarifText       `json:"message"`
	Locations []sarifLocation `json:"locations"`
	Related   []sarifLocation `json:"relatedLocations,omitempty"`
	// GitHub's upload adds the key that it reads, and warns of a result that brings its own.
	Fingerprints struct {
		Finding string `json:"dedupeFinding/v1"`
	} `json:"partialFingerprints"`
}

type sarifLocation struct {
	ID       int `json:"id,omitempty"`
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region sarifRegion `json:"region"`
	} `json:"physicalLocation"`
}

type sarifRegion struct {
	StartLine   int `json:"startLine"`
	StartColumn int `json:"startColumn"`
	EndLine     int `json:"endLine"`
	EndColumn   int `json:"endColumn,omitempty"` // absent means the end of the line
}

// In a SARIF message, brackets make links and braces make placeholders.
var escapeSARIF = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func writeSARIF(out *bufio.Writer, r *Report, alerts []alert, remarks []string) error {
	// Code scanning ignores suppressions, and would open an alert for what the baseline accepts.
	alerts = slices.DeleteFunc(alerts, func(a alert) bool { return a.finding != nil && a.finding.Baselined })
	if extra := len(alerts) - maxSARIFResults; extra > 0 {
		alerts = alerts[:maxSARIFResults]
		remarks = append(remarks, count(extra, "result")+" left out to stay within the limit of code scanning.")
	}
	run := sarifRun{
		ColumnKind: "utf16CodeUnits",
		Results:    each(alerts, r.sarifResult),
		Invocations: []sarifInvocation{{true, each(remarks, func(s string) sarifNotification {
			return sarifNotification{"note", sarifText{escapeSARIF.Replace(s)}}
		})}},
	}
	run.Tool.Driver = sarifDriver{"dedupe", r.Version, each(alertRules, func(r rule) sarifRule {
		return sarifRule{r.id, sarifText{r.title}, sarifText{r.help}, sarifText{r.help}}
	})}
	s := newJSONStream(out)
	s.encoder.SetIndent("", "  ")
	s.value(sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
	fmt.Fprintln(out)
	return s.err
}

func (r *Report) sarifResult(a alert) sarifResult {
	result := sarifResult{RuleID: a.rule.id, Level: a.rule.level, Locations: []sarifLocation{r.sarifLocation(a.sites[0], 0)}}
	if a.lastLine != "" {
		result.Locations[0].Physical.Region.EndColumn = endColumn(a.lastLine)
	}
	result.Fingerprints.Finding = cmp.Or(a.id, lineRange(a.sites[0])) + ":" + a.rule.id
	var links []string
	for i, s := range a.sites[1:] {
		if i < maxSARIFLocations {
			result.Related = append(result.Related, r.sarifLocation(s, i+1))
		}
		links = append(links, fmt.Sprintf("[%s](%d)", escapeSARIF.Replace(place(s.Path, s.StartLine)), i+1))
	}
	result.Message.Text = escapeSARIF.Replace(a.message)
	if len(links) > 0 {
		result.Message.Text += " Also at " + firstFew(links, 10) + "."
	}
	return result
}

func (r *Report) sarifLocation(s classify.Site, id int) sarifLocation {
	l := sarifLocation{ID: id}
	// A colon in the first segment would be read as the end of a scheme.
	l.Physical.Artifact.URI = strings.ReplaceAll((&url.URL{Path: s.Path}).EscapedPath(), ":", "%3A")
	l.Physical.Region = sarifRegion{StartLine: s.StartLine, StartColumn: 1, EndLine: s.EndLine}
	if r.Text != nil && s.End > s.Start {
		l.Physical.Region.EndColumn = endColumn(r.Text(s))
	}
	return l
}

func endColumn(text string) int {
	text = strings.TrimRight(text, "\r\n")
	return len(utf16.Encode([]rune(text[strings.LastIndexByte(text, '\n')+1:]))) + 1
}
