package input

import (
	"regexp"
	"strings"

	"dedupe/cmd/internal/memo"
	"dedupe/cmd/internal/review/finding"
)

// A stretch is a run of prose, or one fenced code block.
type stretch struct {
	raw    string
	fenced bool
	info   string // the language of a fence
	text   string // its content
}

var fenceLine = memo.Regexp("^([ \t]*)(```+|~~~+)[ \t]*([^`\\s]*)[^`]*$")

// splitFences cuts markdown at its fences, at any indent, since reviews nest them in lists.
func splitFences(markdown string) (stretches []stretch) {
	var raw, code strings.Builder
	var open []string
	flush := func() {
		s := stretch{raw: raw.String()}
		if open != nil {
			s.fenced, s.info, s.text = true, strings.ToLower(open[3]), strings.TrimSuffix(code.String(), "\n")
		}
		stretches = append(stretches, s)
		raw.Reset()
		code.Reset()
	}
	for line := range strings.Lines(markdown) {
		fence := fenceLine().FindStringSubmatch(strings.TrimSuffix(line, "\n"))
		if open == nil && fence != nil {
			flush()
			open = fence
			raw.WriteString(line)
			continue
		}
		raw.WriteString(line)
		if open != nil && fence != nil && fence[3] == "" && strings.HasPrefix(fence[2], open[2]) {
			flush()
			open = nil
		} else if open != nil {
			code.WriteString(strings.TrimPrefix(line, open[1]))
		}
	}
	flush()
	return stretches
}

var (
	frontMatter = memo.Regexp(`^---\n(?:[\w-]+:.*\n)(?:.+\n)*?---\n`)
	// header matches a line of emphasised labels, such as _Security_ | _Major_ | _Quick win_.
	header   = memo.Regexp(`(?m)^(?:_[^_\n]+_|\*\*[^*\n]+\*\*)(?: [|·] (?:_[^_\n]+_|\*\*[^*\n]+\*\*))+ *(?:\n+|$)`)
	checkbox = memo.Regexp(`(?m)^- \[ \] <!-- \{"checkboxId".*`)
	comments = memo.Regexp("(?s)" + codeSpan + "|<!--.*?-->|<(?:sub|sup|picture)>.*?</(?:sub|sup|picture)>")
	badges   = memo.Regexp("(?i)" + codeSpan + `|\[!\[([^\]\n]*)\]\([^)\n]*\)\]\([^)\n]*\)|!\[([^\]\n]*)\]\([^)\n]*\)|<img\b[^>]*?\balt=["']([^"']*)["'][^>]*>`)
	htmlTags = memo.Regexp("(?i)" + codeSpan + "|</?(?:details|summary|su[bp]|img|a|br|p|div|span|blockquote|d[ld]|h6|b|i|strong|em)(?:\\s+[\\w-]+(?:=[^>]*)?)?\\s*/?>")
	footers  = memo.Regexp(`(?im)^[^\pL\pN\n/@]*(?:/[a-z][\w-]*(?: [\w -]{0,40})?|@[\w-]+(?:\[bot\])? (?:full )?(?:review|help|summary|ignore|resolve|pause|resume)|` +
		`(?:(?:this )?(?:review|comment) (?:was |is )?)?(?:auto-?|ai-)?(?:generated|powered|reviewed|posted) (?:automatically )?(?:by|with)\b.{0,160}|` +
		`(?:was this|is this review|did we get this|useful\?|helpful\?|react with|reply with|reply to this|comment ` + "[`\"]?[@/]" + `|fix in (?:cursor|web)).{0,200}|` +
		`\S+ uses AI\. .*)[^\pL\pN\n]*$`)
	hasWord = memo.Regexp(`[\pL\pN]`)
	words   = memo.Regexp(`[\pL\pN]+`)
)

// clean removes what bots wrap around a review, and leaves code alone. A badge
// or a header that gives a severity becomes a tag such as [high].
func (r *Review) clean(markdown string) string {
	markdown = frontMatter().ReplaceAllString(strings.ReplaceAll(markdown, "\u00a0", " "), "")
	var out strings.Builder
	for _, s := range splitFences(markdown) {
		if !s.fenced {
			s.raw = replaceOutsideCode(badges(), checkbox().ReplaceAllString(s.raw, ""), badgeTag)
			s.raw = replaceOutsideCode(comments(), s.raw, func(match string) string {
				return strings.Join(badgeTags().FindAllString(match, 1), "")
			})
			s.raw = replaceOutsideCode(htmlTags(), s.raw, func(string) string { return "" })
			s.raw = header().ReplaceAllStringFunc(footers().ReplaceAllString(s.raw, ""), r.headerTag)
		}
		out.WriteString(s.raw)
	}
	return out.String()
}

// headerTag takes the label that is a severity. Of three labels, the second is one even if it is not recognised.
func (r *Review) headerTag(line string) string {
	labels := strings.FieldsFunc(line, func(r rune) bool { return r == '|' || r == '·' })
	var severity finding.Severity
	for _, label := range labels {
		stated, _ := tagSeverity(strings.Join(words().FindAllString(label, -1), " "))
		severity = max(severity, stated)
	}
	if severity == 0 && len(labels) == 3 && line[0] == '_' {
		severity = r.rate("a header's severity", strings.Trim(labels[1], " _"))
	}
	if severity == 0 {
		return line
	}
	return "[" + severity.String() + "] "
}

var badgeTags = memo.Regexp(`\[(?:critical|high|medium|low)\] `)

func badgeTag(badge string) string {
	alt := strings.Join(badges().FindStringSubmatch(badge)[1:], "")
	for _, word := range words().FindAllString(alt, 3) {
		if severity := finding.ParseSeverity(word); severity != 0 {
			return "[" + severity.String() + "] "
		}
	}
	return ""
}

func replaceOutsideCode(pattern *regexp.Regexp, text string, replace func(string) string) string {
	return pattern.ReplaceAllStringFunc(text, func(match string) string {
		if match[0] == '`' {
			return match
		}
		return replace(match)
	})
}
