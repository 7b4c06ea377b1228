package input

import (
	"bytes"
	"strings"

	"dedupe/cmd/internal/memo"
	"dedupe/cmd/internal/review/finding"
)

var (
	quotation = memo.Regexp(`(?m)(?:^>.*\n?)+`)
	foldTag   = memo.Regexp(`(?is)` + codeSpan + `|</details>|<details[^>]*>\s*(?:<summary>(.*?)</summary>)?`)
	anyTag    = memo.Regexp(`<[^<>]*>`)
	// boilerplate matches the summaries of sections that make no claim of their own.
	boilerplate = memo.Regexp(`(?i)^\W*(?:prompt (?:for|to)|(?:extended reasoning|why this was flagged|analysis chain|tips|share|tools|commits|` +
		`review (?:details|info)|run configuration|additional locations|committable suggestion)[^\pL]*$|about |learnings|files (?:selected|ignored|skipped|with no))`)
	counted  = memo.Regexp(`^(.+) \(\d+\)$`)
	proposal = memo.Regexp(`(?i)^\W*(?:proposed|suggested) (?:fix|change|patch|diff|refactor)\b.*`)
	// remarkStart opens a finding in a folded section, which may name the file.
	remarkStart = memo.Regexp("(?m)^(?:Line range hint )?`((?:[^`\n]+:)?\\d+(?:-\\d+)?)`(?:: *|$)")
)

// A fold is an open <details> section.
type fold struct {
	start    int  // of its text
	dropped  bool // it is boilerplate, or inside some
	holds    bool // it is a list of findings or a single one, or inside a list
	path     string
	severity finding.Severity
}

// inner returns the section with the given summary inside f.
func (f fold) inner(summary string) fold {
	f.dropped = f.dropped || boilerplate().MatchString(summary)
	if list := counted().FindStringSubmatch(summary); list != nil {
		if name := strings.ToLower(list[1]); strings.HasSuffix(name, " comments") {
			f.severity = groupSeverity(name)
		} else {
			f.path = list[1]
		}
		f.holds = true
	}
	f.holds = f.holds || namesALine(summary)
	return f
}

// A remark is the text of one finding, and where it points.
type remark struct {
	body     string
	at       finding.Location
	severity finding.Severity // unless the text has one
}

// unfold opens the <details> sections of markdown, and drops the boilerplate
// ones but for a suggestion. With split, it takes out the findings that bots
// list in such sections, each under its lines.
func unfold(markdown string, split bool) (rest string, remarks []remark) {
	if !strings.Contains(markdown, "<details") {
		return markdown, nil
	}
	markdown = quotation().ReplaceAllStringFunc(markdown, func(quote string) string {
		at := strings.Index(quote, "<details")
		if at < 0 {
			return quote
		}
		if strings.HasPrefix(quote, "> [!") {
			quote = quote[at:] // the alert only says why they are folded
		}
		return quoteMarker().ReplaceAllString(quote, "")
	})
	var out bytes.Buffer
	open := []fold{{}}
	for _, s := range splitFences(markdown) {
		done := 0
		for _, tag := range foldTag().FindAllStringSubmatchIndex(s.raw, -1) {
			if s.fenced || s.raw[tag[0]] == '`' {
				continue
			}
			out.WriteString(s.raw[done:tag[0]] + "\n")
			done = tag[1]
			if last := open[len(open)-1]; s.raw[tag[0]+1] != '/' {
				summary := s.raw[max(tag[2], 0):max(tag[3], 0)]
				last.start = out.Len()
				open = append(open, last.inner(strings.TrimSpace(anyTag().ReplaceAllString(summary, ""))))
				out.WriteString(proposal().ReplaceAllString(summary, "Fix:") + "\n")
			} else if len(open) > 1 {
				open, remarks = open[:len(open)-1], append(remarks, last.close(&out, split)...)
			}
		}
		out.WriteString(s.raw[done:])
	}
	return out.String(), remarks
}

// close takes from out what does not stay of the section at its end.
func (f fold) close(out *bytes.Buffer, split bool) (remarks []remark) {
	if !f.dropped && (!f.holds || !split) {
		return nil
	}
	text := string(out.Bytes()[f.start:])
	out.Truncate(f.start)
	if f.dropped {
		for _, s := range splitFences(text) {
			if s.info == "suggestion" {
				out.WriteString(s.raw)
			}
		}
		return nil
	}
	starts := remarkStart().FindAllStringSubmatchIndex(text, -1)
	if summary, body, _ := strings.Cut(text, "\n"); len(starts) == 0 && (!counted().MatchString(summary) || hasWord().MatchString(anyTag().ReplaceAllString(body, ""))) {
		out.WriteString(text) // a section of some other shape is read as markdown
	}
	for i, start := range starts {
		end, lines := len(text), text[start[2]:start[3]]
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		at := parseLocation(lines)
		if first, last, ok := parseLines(lines); ok {
			at = finding.At(strings.TrimSuffix(f.path, "-"+lines), first, last)
		}
		remarks = append(remarks, remark{text[start[1]:end], at, f.severity})
	}
	return remarks
}
