package review

import (
	"slices"
	"strings"

	"dedupe/cmd/internal/memo"
	"dedupe/cmd/internal/review/finding"
)

// shortestMention is the length from which inline code in prose is specific enough to confirm.
const shortestMention = 6

var (
	inlineCode  = memo.Regexp(codeSpan)
	fencedQuote = memo.Regexp("(?s)```+[\\w+-]*\n(.*?)\n\\s*```")
	quotedAt    = memo.Regexp(`^[\w./-]+\.\w+:\d+(?:-\d+)?(?::| [-–—]|\s)\s*`)
)

// guard looks for the finding's evidence in the code. If the finding has no
// verdict and cites a file or quotes code that is not there, it is dropped.
func (r *run) guard(e *entry) {
	if !r.profile.guardsEvidence && !r.CheckEvidence {
		return
	}
	quotes, mentions := quotedCode(e.Finding)
	exists := e.Path == "" || r.tree.Has(e.Path)
	if i := slices.IndexFunc(quotes, func(quote string) bool { return exists && r.tree.Quoted(e.Path, quote) }); i >= 0 {
		e.found = quotes[i]
		return
	}
	if len(quotes) == 0 {
		// Inline code may name what is missing, so it can confirm but never dismiss.
		for _, mention := range mentions {
			if len(mention) > len(e.found) && (r.tree.InFile(e.Path, mention) || e.Path == "" && r.tree.Quoted("", mention)) {
				e.found = mention
			}
		}
	}
	switch {
	case e.Verdict != nil:
	case !exists:
		e.drop(refuted, "the file is in neither the work tree nor the diff")
	case r.tree.Unreadable(e.Path) != nil:
		r.warn("%s: %v; the evidence for %s is not checked", e.Path, r.tree.Unreadable(e.Path), e.ID)
	case len(quotes) > 0:
		e.drop(refuted, "the quoted code is in neither the file nor the diff")
	}
}

// quotedCode returns what a finding offers as verbatim code, and the inline code in its prose.
func quotedCode(f *finding.Finding) (quotes, mentions []string) {
	prose := f.Claim()
	for _, quote := range f.Quotes {
		if fences := fencedQuote().FindAllStringSubmatch(quote, -1); fences != nil {
			for _, fence := range fences {
				quotes = append(quotes, fence[1])
			}
			continue
		}
		quote = quotedAt().ReplaceAllString(quote, "")
		outside := inlineCode().ReplaceAllString(quote, "")
		switch {
		case outside == quote, strings.ContainsAny(outside, "{}=;") || strings.Contains(outside, "()"):
			quotes = append(quotes, quote) // any backticks are part of the code
		case strings.Trim(outside, " \n,.") == "":
			quotes = append(quotes, codeSpans(quote)...)
		default:
			prose += "\n" + quote
		}
	}
	for _, span := range codeSpans(prose) {
		if len(span) >= shortestMention && !strings.HasSuffix(f.Path, span) {
			mentions = append(mentions, span)
		}
	}
	return quotes, mentions
}

func codeSpans(text string) []string {
	return each(inlineCode().FindAllStringSubmatch(text, -1), func(match []string) string { return strings.TrimSpace(strings.Join(match[1:], "")) })
}

// ceiling is the highest severity of a finding whose evidence was not found, where the guard decides.
const ceiling = finding.High

// isConfirmed reports whether a verifier confirmed the finding or, lacking a verdict, the guard did.
func (r *run) isConfirmed(e *entry) bool {
	return e.Outcome() == finding.Confirmed || e.Verdict == nil && r.profile.guardsEvidence && e.found != ""
}
