package input

import (
	"cmp"
	"encoding/json"
	"strings"
	"sync"

	"dedupe/cmd/internal/memo"
	"dedupe/cmd/internal/review/finding"
)

// fieldOfLabel maps the labels that reviews use to the fields that they fill.
var fieldOfLabel = sync.OnceValue(func() map[string]string {
	table := map[string]string{}
	for field, labels := range map[string]string{
		"title": "finding,title", "text": "issue,problem,description,details,claim,message,comment,explanation",
		"location": "file,files,location,path,where,file:line", "line": "line,lines",
		"evidence": "evidence,code,snippet,current code,quote",
		"fix":      "fix,suggested fix,suggestion,recommendation,recommended fix,proposed fix,remediation,solution,how to fix",
		"severity": "severity,priority", "confidence": "confidence", "category": "category",
		"reviewer": "reviewer,reviewers", "lens": "source,lens", "id": "id",
		"impact": "impact,why it matters", "root_cause": "root cause",
		"failure_scenario": "failure scenario,exploit scenario,steps to reproduce,reproduction", "test_gap": "test gap",
		"expected": "expected,expected behavior,expected behaviour", "actual": "actual,actual behavior,actual behaviour",
		"resource": "resource", "invariant": "invariant", "trigger": "trigger",
		"verification": "verification", "validatedStatus": "validatedstatus", "cwe": "cwe",
	} {
		for label := range strings.SplitSeq(labels, ",") {
			table[label] = field
		}
	}
	return table
})

var labelLine = memo.Regexp(`(?s)^[^\pL\pN` + "`" + `\[]*((?i:file:line)|[A-Za-z][A-Za-z ]{0,20}?)( #?\d+)?(?:\*\*|__|[*_])?( \([\w ]{1,20}\))?(?:\*\*)?[:：](?:\*\*|__|[*_](?:\s|$))?(.*)$`)

// cutLabel splits a line such as "- **File:** a.go" into a field's name and its value.
func cutLabel(line string) (field, value string, ok bool) {
	if !strings.ContainsAny(line[:min(len(line), 48)], ":：") {
		return "", "", false
	}
	match := labelLine().FindStringSubmatch(line)
	if match == nil {
		return "", "", false
	}
	field, ok = fieldOfLabel()[strings.ToLower(strings.TrimSpace(match[1]))]
	if match[2] != "" && field != "title" && field != "text" {
		return "", "", false // "Issue 3:" is a label, but "Line 3:" opens a sentence
	}
	return field, strings.TrimSpace(match[3] + " " + strings.TrimSpace(match[4])), ok && (match[3] == "" || field == "fix")
}

func opensWithLabel(text string) bool {
	_, _, ok := cutLabel(strings.TrimSpace(text))
	return ok
}

// shortFields end with their line. The others run on to the next label.
const shortFields wordList = `title location line severity confidence category reviewer lens id validatedStatus cwe`

var proposesFix = memo.Regexp(`(?i)\b(?:fix|instead|use|should (?:be|read)|suggest\w*|try|replace\w*|change (?:it |this )?to|consider|add|for example|e\.g\.|like (?:so|this)|after|recommend\w*)\b`)

// labelInLine finds a label that follows a sentence on the same line.
var labelInLine = memo.Regexp(codeSpan + `|[.;!] \**(?:Fix|Suggested fix|Suggestion|Recommendation|Evidence|Impact)\**:`)

// splitFields sorts the lines of a passage by their labels. Fences go to the
// fix or to the quotes.
func splitFields(body string) (fields map[string]string, quotes []string) {
	lines := map[string][]string{}
	field, lead := "text", ""
	for _, s := range splitFences(body) {
		if s.fenced {
			isPatch := s.info == "diff" && strings.Contains("\n"+s.text, "\n-") && strings.Contains("\n"+s.text, "\n+")
			switch {
			case s.info == "suggestion":
				lines["fix"] = append(lines["fix"], cmp.Or(strings.TrimSpace(s.text), deleteLines))
			case field == "fix", field != "evidence" && (isPatch || proposesFix().MatchString(lastSentence(lead))):
				lines["fix"] = append(lines["fix"], s.text)
			case strings.TrimSpace(s.text) != "":
				quotes = append(quotes, strings.TrimSpace(s.text))
			}
			lead = ""
			continue
		}
		for line := range strings.Lines(replaceOutsideCode(labelInLine(), s.raw, func(match string) string { return match[:1] + "\n" + match[2:] })) {
			line = strings.TrimRight(line, " \t\n")
			if name, value, ok := cutLabel(line); ok {
				field, line = name, value
			} else if line != "" && shortFields.has(field) && (len(lines[field]) > 1 || lines[field][0] != "") {
				field = "text"
			}
			lines[field], lead = append(lines[field], line), cmp.Or(line, lead)
		}
	}
	fields = map[string]string{}
	for name, text := range lines {
		if value := strings.TrimSpace(blankLines().ReplaceAllString(strings.Join(text, "\n"), "\n\n")); !isBlank(value) {
			fields[name] = value
		}
	}
	return fields, quotes
}

var blankLines = memo.Regexp(`\n{3,}`)

func lastSentence(line string) string { return line[strings.LastIndex(line, ". ")+1:] }

// describe reads a passage as a finding, and reports whether it gives its own severity.
func (r *Review) describe(p passage, in setting) (f *finding.Finding, stated bool) {
	fields, quotes := splitFields(p.body)
	f = &finding.Finding{Quotes: quotes, Fix: fields["fix"], Category: fields["category"], Lens: fields["lens"], ID: fields["id"]}
	f.Reviewer, _, _ = strings.Cut(fields["reviewer"], ",")
	if p.title == "" {
		p.title = fields["title"]
		if first, rest, _ := strings.Cut(fields["text"], "\n"); p.title == "" && isBold(first) {
			p.title, fields["text"] = first, strings.TrimSpace(rest)
		}
	} else if _, value, ok := cutLabel(p.title); ok {
		p.title = value
	}
	f.Location = passageLocation(fields, p.title, in.path)
	circle := cmp.Or(circleSeverity(p.title), circleSeverity(fields["text"]))
	f.Title = takeTags(f, p.title)
	if category, title, found := strings.Cut(f.Title, ": "); found && f.Lens != "" && fields["confidence"] != "" && strings.HasPrefix(category, "**") {
		f.Category, f.Title = category[2:], "**"+title // as the synthesis profile writes it
	}
	if f.Text = takeTags(f, fields["text"]); f.Title == "" {
		// A line of nothing but tags can stand above the title.
		if first, rest, _ := strings.Cut(f.Text, "\n"); isBold(first) {
			f.Title, f.Text = first, strings.TrimSpace(rest)
		}
	}
	f.Title, f.Text = strings.TrimSpace(strings.TrimSuffix(withoutBold(f.Title), ":")), withoutBold(f.Text)
	f.Title = f.Title[len(ornament().FindString(f.Title)):]
	f.Severity = cmp.Or(r.rate("a severity label", fields["severity"]), f.Severity)
	if f.Severity == 0 && in.severity == 0 {
		f.Severity = severityInProse(f.Claim())
	}
	stated, f.Severity = f.Severity != 0 || circle != 0, cmp.Or(f.Severity, in.severity, circle)
	if n, ok := parseNumber(strings.TrimSuffix(strings.Split(fields["confidence"], " ")[0], "/100")); ok && 1 <= n && n <= 100 {
		f.Confidence = new(int(n))
	}
	f.Quotes = append(f.Quotes, labelledQuote(fields["evidence"])...)
	for name, text := range fields {
		// Of a short field, only the first value has a place above.
		isSpent := wordList("title text fix evidence").has(name) || shortFields.has(name) && len(strings.Fields(text)) < 3 && name != "cwe" && name != "validatedStatus"
		if value, err := json.Marshal(text); err == nil && !isSpent {
			keep(f, name, value)
		}
	}
	f.Facts = readFacts(object{fields: f.Extra})
	if f.Title+f.Text == "" {
		f.Text = cmp.Or(f.Facts.RootCause, f.Facts.Impact, f.Fix)
	}
	if f.Title+f.Text == "" && len(strings.Fields(p.body)) > 3 && !strings.Contains(strings.TrimSpace(p.body), "\n") {
		f.Text = strings.TrimSpace(p.body) // a sentence that only began like a label
	}
	return f, stated
}

func isBold(line string) bool {
	return line != "" && boldOpening().FindString(line) == strings.TrimRight(line, ": ")
}

// codeSpan comes first in a pattern so that what is inside one is passed over.
const codeSpan = "`[^`\n]+`"

var bold = memo.Regexp(codeSpan + `|\B\*\*(?:` + codeSpan + `|[^\s*])(?:(?:` + codeSpan + `|[^*\n]|\*[^*\n])*?(?:` + codeSpan + `|[^\s*]))??\*\*\B`)

// withoutBold drops the marks of bold text, since reports print every character. Those of **kwargs stay.
func withoutBold(text string) string {
	return replaceOutsideCode(bold(), text, func(match string) string { return match[2 : len(match)-2] })
}

func keep(f *finding.Finding, key string, value json.RawMessage) {
	if f.Extra == nil {
		f.Extra = map[string]json.RawMessage{}
	}
	f.Extra[key] = value
}

func passageLocation(fields map[string]string, title, defaultPath string) finding.Location {
	at, _ := findLocation(fields["location"])
	if spelled := leadingPlace(fields["location"]); spelled.Line > 0 {
		at = spelled
	}
	if field := fields["location"]; at.Path == "" && field != "" {
		if at = guessLocation(field, ""); at.Path == "" && !strings.Contains(field, " ") {
			at = parseLocation(field)
		}
	}
	if at.Path == "" {
		at, _ = findLocation(fields["evidence"])
	}
	if at.Path == "" {
		at = guessLocation(title+"\n"+fields["text"], defaultPath)
	}
	if first, last, ok := parseLines(strings.Trim(fields["line"], "`")); ok && at.Path != "" {
		at = finding.At(at.Path, first, last)
	}
	return at
}

// leadingPlace reads the code span that opens a text as a place, whatever its file is called.
func leadingPlace(text string) finding.Location {
	if spans := strings.SplitN(text, "`", 3); len(spans) == 3 && spans[0] == "" {
		return parseLocation(spans[1])
	}
	return finding.Location{}
}

// labelledQuote returns the code in an Evidence field, which may open with a location.
func labelledQuote(field string) []string {
	if _, spelled := findLocation(field); spelled != "" {
		if rest, leads := strings.CutPrefix(strings.TrimLeft(field, "`"), strings.TrimLeft(spelled, "`")); leads {
			field = strings.TrimSpace(strings.TrimPrefix(rest, "`"))
			field = strings.TrimPrefix(field, separator().FindString(field))
		}
	}
	if isBlank(field) {
		return nil
	}
	return []string{field}
}
