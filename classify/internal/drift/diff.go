package drift

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff/lcs"

	"dedupe/segment"
	"dedupe/segment/prose"
)

// A word is what the rules judge compares.
type word struct {
	text      string // as written, for rationales
	key       string // without emphasis, end punctuation or, in prose, letter case
	line      int32  // of the canonical text: a paragraph, item, row or line of code
	listed    bool   // that line is an item or a row
	code      bool
	fenced    bool
	inExample bool // in a fence of program source, not of commands or prompts
	unspaced  bool
}

// An agent reads what is in proseFences. Fences that hold neither that nor commands hold examples.
var proseFences = setOf("text", "txt", "plaintext", "markdown", "md")

func setOf(words ...string) map[string]bool {
	set := make(map[string]bool, len(words))
	for _, w := range words {
		set[w] = true
	}
	return set
}

// appendWords splits canonical text into words.
func appendWords(words []word, canonical string) []word {
	var (
		w       word
		isProse bool
	)
	for line := range strings.Lines(canonical) {
		w.line++
		if info, isFence := strings.CutPrefix(strings.TrimLeft(line, "-"), "```"); isFence && !strings.Contains(info, "`") {
			language := strings.ToLower(strings.TrimSpace(info))
			w.fenced, isProse = !w.fenced, proseFences[language]
			w.inExample = w.fenced && !isProse && !segment.HoldsCommands(language)
			continue
		}
		if !w.fenced && line[0] == '<' && strings.HasSuffix(line, ">\n") && !strings.Contains(line, " ") {
			continue // a tag
		}
		inSpan := false
		w.listed = !w.fenced && (line[0] == '-' || line[0] == '|')
		for field := range prose.Fields(line) {
			ticks := strings.Count(field, "`")
			w.code = w.fenced && !isProse || inSpan || ticks > 0
			inSpan = inSpan != (ticks%2 == 1)
			first, _ := utf8.DecodeRuneInString(field)
			w.text, w.unspaced = field, prose.IsUnspaced(first)
			if w.key = keyOf(w); w.key != "" {
				words = append(words, w)
			}
		}
	}
	return words
}

// MaxLiterals estimates, on the high side, how many commands and paths some markdown holds outside examples.
func MaxLiterals(source []byte) (count int) {
	for i, stretch := range strings.Split(string(source), "```") {
		language := "text"
		if i%2 == 1 {
			info, _, _ := strings.Cut(stretch, "\n")
			language = strings.ToLower(strings.TrimSpace(info))
		}
		switch {
		case proseFences[language]:
			for _, mark := range []string{"`", "/", "_", "--"} {
				count += strings.Count(stretch, mark)
			}
		case segment.HoldsCommands(language):
			count += len(strings.Fields(stretch))
		}
	}
	return count
}

func keyOf(w word) string {
	switch {
	case w.unspaced, isPlainWord(w.text):
		return w.text
	case w.fenced && strings.Trim(w.text, "-–—─═│├└→>|:=*#/") == "" && (len(w.text) > 2 || w.text == "--" || w.text == "->"):
		return "" // a rule, dash or arrow
	case w.fenced && w.code:
		return w.text
	case w.code:
		return strings.ReplaceAll(strings.TrimRight(strings.TrimLeft(w.text, `*_("'[`), `*_)"'].,:;!?`), "`", "")
	}
	key := strings.TrimFunc(w.text, func(r rune) bool { return r != '%' && r != '-' && (unicode.IsPunct(r) || r == '|' || r == '\ufe0f') })
	if key = strings.TrimRight(key, "-"); key == ">" && w.line == 1 {
		return "" // the mark of a quote
	}
	return strings.ToLower(strings.ReplaceAll(key, "’", "'"))
}

func isPlainWord(text string) bool {
	for i := range len(text) {
		if text[i] < 'a' || text[i] > 'z' {
			return false
		}
	}
	return true
}

// A hunk is a stretch where two texts differ. Either side may be empty. The
// other fields describe the longer side.
type hunk struct {
	a, b          []word
	before        []word // the shared words that lead up to it
	lines         bool   // it holds a whole paragraph, item, row or line of code
	sentence      bool   // it starts and ends where sentences do
	inSeries      bool   // it stands beside a comma
	atEnd         bool   // of the text
	continuesList bool   // it starts in an item, row or line of code that follows another
	label         bool   // it is a few words that introduce what follows
}

func (h hunk) longer() []word {
	if len(h.a) > len(h.b) {
		return h.a
	}
	return h.b
}

// isEdge reports whether the hunk is whole sentences that open or close a text.
// A further item of a shared list, or line of a shared fence, is inside it.
func (h hunk) isEdge() bool {
	first, last := h.longer()[0], h.longer()[len(h.longer())-1]
	opens, closes := len(h.before) == 0 && !last.listed && !last.fenced, h.atEnd && !h.continuesList
	return h.sentence && (opens && !first.listed || closes)
}

// describe looks at how words[from:to] sits in its text.
func (h *hunk) describe(words []word, from, to int) {
	const longestLabel = 5
	h.before, h.atEnd = words[max(0, from-3):from], to == len(words)
	boundaries := 0
	for at := from; at <= to; at++ {
		if startsLine(words, at) {
			boundaries++
		}
	}
	h.lines = boundaries > 1
	h.sentence = startsSentence(words, from) && startsSentence(words, to)
	h.inSeries = slices.ContainsFunc(words[max(0, from-1):to], func(w word) bool { return endsWith(w, ",;") })
	first, last := words[from], words[to-1]
	h.continuesList = from > 0 && (first.listed && words[from-1].listed || first.fenced && words[from-1].fenced)
	wholeItem := h.lines && first.listed && from > 0
	h.label = startsLine(words, from) && to-from <= longestLabel && to < len(words) && !first.fenced &&
		(endsWith(last, ":") || !wholeItem && strings.HasPrefix(first.text, "**") && strings.Contains(last.text[1:], "**"))
}

// diffWords returns the hunks between two texts and how many words they share.
func diffWords(a, b []word) (hunks []hunk, shared int) {
	// The common ends are set aside, since the search costs more the longer its input.
	head, tail := 0, 0
	for head < min(len(a), len(b)) && a[head].key == b[head].key {
		head++
	}
	for head+tail < min(len(a), len(b)) && a[len(a)-1-tail].key == b[len(b)-1-tail].key {
		tail++
	}
	keys := func(words []word) []string {
		words = words[head : len(words)-tail]
		list := make([]string, len(words))
		for i, w := range words {
			list[i] = w.key
		}
		return list
	}
	diffs := lcs.DiffLines(keys(a), keys(b))
	for i, d := range diffs {
		diffs[i] = lcs.Diff{Start: d.Start + head, End: d.End + head, ReplStart: d.ReplStart + head, ReplEnd: d.ReplEnd + head}
	}
	shared = len(a)
	for _, d := range joinClose(diffs, a) {
		shared -= d.End - d.Start
		side, from, to := a, d.Start, d.End
		if d.ReplEnd-d.ReplStart > d.End-d.Start {
			side, from, to = b, d.ReplStart, d.ReplEnd
		}
		if d.Start == d.End || d.ReplStart == d.ReplEnd {
			from, to = slideToBoundary(side, from, to)
		}
		h := hunk{a: a[d.Start:d.End], b: b[d.ReplStart:d.ReplEnd]}
		if len(h.b) == 0 {
			h.a = side[from:to]
		} else if len(h.a) == 0 {
			h.b = side[from:to]
		}
		h.describe(side, from, to)
		hunks = append(hunks, h)
	}
	return hunks, shared
}

// joinClose joins differences that only a small common word keeps apart.
func joinClose(diffs []lcs.Diff, a []word) []lcs.Diff {
	joined := diffs[:0]
	for _, d := range diffs {
		last := len(joined) - 1
		if last >= 0 && (d.Start == joined[last].End || d.Start == joined[last].End+1 && isFiller(a[d.Start-1].key)) {
			joined[last].End, joined[last].ReplEnd = d.End, d.ReplEnd
		} else {
			joined = append(joined, d)
		}
	}
	return joined
}

// slideToBoundary moves an insertion, where repeated words allow it, so that it starts a line.
func slideToBoundary(words []word, from, to int) (int, int) {
	for n := 0; !startsLine(words, from-n) && words[from-n-1].key == words[to-n-1].key; n++ {
		if startsLine(words, from-n-1) {
			return from - n - 1, to - n - 1
		}
	}
	for n := 0; !startsLine(words, from) && to+n < len(words) && words[from+n].key == words[to+n].key; n++ {
		if startsLine(words, from+n+1) {
			return from + n + 1, to + n + 1
		}
	}
	return from, to
}

func startsLine(words []word, at int) bool {
	return at == 0 || at == len(words) || words[at-1].line != words[at].line
}

func startsSentence(words []word, at int) bool {
	return startsLine(words, at) || prose.EndsSentence(words[at-1].text, true, false) || words[at-1].unspaced
}

func endsWith(w word, marks string) bool {
	text := strings.TrimRight(w.text, `*_)"`)
	return text != "" && strings.ContainsAny(text[len(text)-1:], marks)
}

// WithoutEmphasis drops the marks of bold text and of code.
var WithoutEmphasis = strings.NewReplacer("**", "", "`", "").Replace

// quote renders words for a rationale, cut short if they are many.
func quote(words []word) string {
	if len(words) == 0 {
		return ""
	}
	const maxRunes = 60
	var text strings.Builder
	for i, w := range words {
		if text.Len() > maxRunes && utf8.RuneCountInString(text.String()) > maxRunes {
			text.WriteString("…")
			break
		}
		if i > 0 && !w.unspaced && !words[i-1].unspaced {
			text.WriteByte(' ')
		}
		text.WriteString(w.text)
	}
	plain := []rune(strings.TrimLeft(strings.TrimRight(WithoutEmphasis(text.String()), ".,;: "), " "))
	if len(plain) > 2*maxRunes {
		plain = append(plain[:2*maxRunes], '…')
	}
	return `"` + string(plain) + `"`
}
