package input

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"dedupe/cmd/internal/memo"
	"dedupe/cmd/internal/review/finding"
)

var (
	separator   = memo.Regexp(`^\s*(?:[:|,]|[-–—]+\s)\s*`)
	bracketTag  = memo.Regexp(`^\s*\[([\w ./-]{1,30})\]\s*`)
	ornament    = memo.Regexp(`^(?:[\s\p{So}\x{FE0F}\x{200D}\x{2139}|]|\d+[.)]\s|#\d+:?\s)+`)
	wordTag     = memo.Regexp(`^(?:\(([\w -]+)\):?|(?:\*\*|__|[*_])\W*?([A-Za-z][\w -]*?):?(?:\*\*|__|[*_]):?|([A-Za-z][\w -]{0,20}?)(?: \(([\w -]+)\))?(?::| [-–—] ))\s*`)
	trailingTag = memo.Regexp(`(?i)\s*(?:[(\[]\**(?:severity\W+)?(\w+)(?: severity| priority)?\**[)\]]\.?$|\(?\**\bseverity\**:\** *\**(\w+)\**[).]*)`)
	tagWords    = wordList(`severity priority bug issue risk potential suggestion refactor logic`)
)

// rate reads a field that holds a severity. One on no known scale is noted, and is Unrated.
func (r *Review) rate(where, field string) finding.Severity {
	field = strings.TrimSpace(field)
	severity := cmp.Or(finding.ParseSeverity(field), firstSeverity(field), circleSeverity(field))
	if severity == 0 && !isBlank(field) && !strings.EqualFold(field, "unchanged") {
		r.Notes = append(r.Notes, fmt.Sprintf("%s is %.40q, which is no known severity; a finding so rated counts as high", where, field))
		return finding.Unrated
	}
	return severity
}

// firstSeverity returns the severity named by the first word or two of a field.
func firstSeverity(field string) (severity finding.Severity) {
	opening := words().FindAllString(strings.ToLower(field), 2)
	switch strings.Join(opening, " ") {
	case "non blocking", "suggestion", "style", "optional":
		return finding.Low
	case "pre existing":
		return finding.Medium
	}
	for _, word := range opening {
		severity = cmp.Or(severity, finding.ParseSeverity(word))
	}
	return severity
}

var circles = map[rune]finding.Severity{'🔴': finding.High, '🟠': finding.High, '🟣': finding.Medium, '🟡': finding.Low}

// circleSeverity reads the coloured circle that opens text, on the scale of Claude Code
// Review. Others colour their scales differently, so any word outranks it.
func circleSeverity(text string) finding.Severity {
	circle, _ := utf8.DecodeRuneInString(strings.TrimLeft(text, " \n*_"))
	return circles[circle]
}

// tagSeverity reads a tag such as "High severity". A phrase with any other word is no tag.
func tagSeverity(tag string) (severity finding.Severity, isTag bool) {
	if tag = strings.ToLower(strings.TrimSpace(tag)); strings.Contains(tag, "non-blocking") {
		return 0, len(strings.Fields(tag)) <= 2
	}
	for word := range strings.FieldsSeq(tag) {
		if finding.ParseSeverity(word) == 0 && !tagWords.has(word) {
			return 0, false
		}
		severity = cmp.Or(severity, finding.ParseSeverity(word))
	}
	return severity, tag != ""
}

func tagged(text string) bool {
	var f finding.Finding
	takeLeadingTags(&f, text)
	return f.Severity != 0
}

// takeTags moves the severity, the lens and a leading location out of text.
func takeTags(f *finding.Finding, text string) string {
	text = takeLeadingTags(f, text)
	if at, spelled := findLocation(text); at.Line > 0 && at.Line == f.Line {
		if rest, leads := strings.CutPrefix(strings.TrimLeft(text, "`*"), strings.TrimLeft(spelled, "`")); leads {
			if rest = strings.TrimLeft(rest, "`*"); separator().MatchString(rest) || rest == "" {
				text = takeLeadingTags(f, strings.TrimLeft(rest[len(separator().FindString(rest)):], "* "))
			}
		}
	}
	for _, span := range trailingTag().FindAllStringSubmatchIndex(text, -1) {
		if severity := finding.ParseSeverity(text[max(span[2], span[4]):max(span[3], span[5])]); severity != 0 {
			f.Severity = cmp.Or(f.Severity, severity)
			return strings.TrimSpace(text[:span[0]] + text[span[1]:])
		}
	}
	return text
}

func takeLeadingTags(f *finding.Finding, text string) string {
	for afterBracket := false; ; {
		text = strings.TrimSpace(text[len(ornament().FindString(text)):])
		bold, inner := "", text
		if rest, ok := strings.CutPrefix(text, "**"); ok {
			bold, inner = "**", rest[len(ornament().FindString(rest)):]
		}
		if tag := bracketTag().FindStringSubmatch(inner); tag != nil && !strings.HasPrefix(inner[len(strings.TrimRight(tag[0], " ")):], "(") {
			if severity, isTag := tagSeverity(tag[1]); isTag {
				f.Severity = cmp.Or(f.Severity, severity)
			} else if afterBracket && f.Lens == "" {
				f.Lens = tag[1]
			} else {
				return text
			}
			text, afterBracket = strings.TrimLeft(strings.TrimPrefix(bold+inner[len(tag[0]):], "****"), ":"), !strings.HasSuffix(tag[0], " ")
			continue
		}
		rest, ok := takeWordTag(f, text)
		if !ok && bold != "" {
			if rest, ok = takeWordTag(f, inner); ok {
				rest = bold + rest
			}
		}
		if !ok {
			return text
		}
		text = rest
	}
}

func takeWordTag(f *finding.Finding, text string) (rest string, ok bool) {
	tag := wordTag().FindStringSubmatch(text)
	if tag == nil || strings.Contains(tag[0], "`") {
		return "", false
	}
	severity, isTag := tagSeverity(strings.Join(tag[1:], " "))
	if !isTag {
		return "", false
	}
	f.Severity, rest = cmp.Or(f.Severity, severity), text[len(tag[0]):]
	return rest[len(separator().FindString(rest)):], true
}

var ratedInProse = memo.Regexp(`(?i)\b(?:no|not|non|zero|0)\b[^.:]*|[(\[](critical|blocker|high|major|minor|nit|P[0-3])[)\]]|` +
	`\b(critical|major)(?: \w+){0,2} (?:bug|issue|problem|flaw|defect|vulnerability|injection)\b|\b(?:a|more|another) (blocker)\b`)

// severityInProse reads words such as "(critical)" or "a critical bug" in the first line of a text, unless they are denied.
func severityInProse(text string) (severity finding.Severity) {
	first, _, _ := strings.Cut(text, "\n")
	for _, match := range ratedInProse().FindAllStringSubmatch(first, -1) {
		severity = max(severity, finding.ParseSeverity(strings.Join(match[1:], "")))
	}
	return severity
}
