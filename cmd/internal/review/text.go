package review

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"dedupe/cmd/internal/memo"
	"dedupe/segment/prose"
)

// notStated stands for what no input says. It is never made up.
const notStated = "Not stated"

// A page is a markdown report under construction. Review text enters it only
// through inline, code and table, which keep it on one line and inert.
type page struct{ bytes.Buffer }

// block adds a paragraph, or any other block, of the given lines.
func (p *page) block(lines ...string) {
	if p.Len() > 0 {
		p.WriteByte('\n')
	}
	p.WriteString(strings.Join(lines, "\n") + "\n")
}

// bullets adds a list of lines that are already safe, or the placeholder if there are none.
func (p *page) bullets(items []string, placeholder string) {
	if len(items) == 0 {
		p.block(placeholder)
		return
	}
	p.block("- " + strings.Join(items, "\n- "))
}

// table adds a table of cells that are already safe but for their pipes.
func (p *page) table(header []string, rows [][]string) {
	lines := []string{"| " + strings.Join(header, " | ") + " |", strings.Repeat("|---", len(header)) + "|"}
	for _, row := range rows {
		line := "|"
		for _, cell := range row {
			line += " " + strings.ReplaceAll(cell, "|", `\|`) + " |"
		}
		lines = append(lines, line)
	}
	p.block(lines...)
}

// oneLine collapses white space, and spells out characters that command a terminal or reorder text.
func oneLine(text string) string { return prose.Printable(strings.Join(strings.Fields(text), " ")) }

const codeSpan = "```(.+?)```|``(.+?)``|`([^`\n]+)`"

var (
	backticks = memo.Regexp("`+")
	// markup is what, outside code, could open a tag, an entity, a link, emphasis or a formula, or pass for a heading.
	// It also matches code spans, addresses, and the words in which an underscore is harmless.
	markup      = memo.Regexp(codeSpan + `|https?://[^\s` + "`" + `]+|[\pL\pN]+(?:_+[\pL\pN]+)+|[\\*_~$` + "`" + `]|<[ =]?|&#?[A-Za-z0-9]+;|\][(:]|##+| #(?: |$)`)
	opensBlock  = memo.Regexp(`^(?:[#>]|[-+=](?:[-= ]|$)|\[[ xX]\])`)
	opensNumber = memo.Regexp(`^(\d+)([.)](?: |$))`)
)

// inline makes text render as it was written, inside a line of markdown. Its code spans stay code.
func inline(text string) string {
	var out strings.Builder
	text, done := oneLine(text), 0
	for _, at := range markup().FindAllStringIndex(text, -1) {
		out.WriteString(text[done:at[0]])
		safe := escape(text[at[0]:at[1]])
		if safe[0] == '`' && strings.HasSuffix(out.String(), "`") {
			out.WriteByte(' ') // or two spans would run together
		}
		out.WriteString(safe)
		done = at[1]
	}
	out.WriteString(text[done:])
	line := opensNumber().ReplaceAllString(out.String(), `$1\$2`)
	if opensBlock().MatchString(line) {
		return `\` + line
	}
	return line
}

func escape(match string) string {
	first, _ := utf8.DecodeRuneInString(match)
	switch {
	case first == '`' && strings.Trim(match, "` ") != "":
		return code(codeSpans(match)[0])
	case strings.Contains(match, "://"):
		if address := match[len("http"):]; markup().ReplaceAllStringFunc(address, escape) != address {
			return code(match) // where addresses become links, an escape in one would show
		}
		return match
	case match == "<":
		return "&lt;"
	case first == '<', unicode.IsLetter(first), unicode.IsNumber(first):
		return match
	case first == '&':
		return "&amp;" + match[1:]
	case first == '`':
		return strings.ReplaceAll(match, "`", "\\`")
	case first == ']', first == ' ':
		return match[:1] + `\` + match[1:]
	}
	return `\` + strings.Join(strings.Split(match, ""), `\`)
}

// code makes a code span. Backticks inside are spaced out, so that it never looks like a fence.
func code(text string) string {
	if text = oneLine(text); !strings.Contains(text, "`") {
		return "`" + text + "`"
	}
	return "`` " + backticks().ReplaceAllStringFunc(text, func(run string) string { return strings.Join(strings.Split(run, ""), " ") }) + " ``"
}

// stated is inline for a field that may be missing.
func stated(text string) string { return cmp.Or(inline(text), notStated) }

// place formats a location, which may be missing.
func place(where string) string {
	if oneLine(where) == "" {
		return notStated
	}
	return code(where)
}

var sentenceEnd = memo.Regexp(`[\pL\pN)` + "`" + `]{2}[.!?] \p{Lu}`)

// headline is the title or else the first sentence, cut at a word if it is long.
func headline(title, text string) string {
	const longest = 100
	line := oneLine(cmp.Or(title, text))
	if end := sentenceEnd().FindStringIndex(line); end != nil && title == "" {
		line = line[:strings.LastIndexByte(line[:end[1]], ' ')]
	}
	if utf8.RuneCountInString(line) > longest && title == "" {
		line = string([]rune(line)[:longest])
		if space := strings.LastIndexByte(line, ' '); space > 0 {
			line = line[:space]
		}
		if strings.Count(line, "`")%2 == 1 {
			line += "`"
		}
		return strings.TrimRight(line, ",;:") + "…"
	}
	return strings.TrimSuffix(line, ".")
}

// sentence ends text with a full stop, unless it ends in punctuation or code.
func sentence(text string) string {
	if last, _ := utf8.DecodeLastRuneInString(text); text == "" || strings.ContainsRune(".!?:;…。}", last) {
		return text
	}
	return text + "."
}

func capitalized(text string) string {
	initial, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(initial)) + text[size:]
}

// A value is what a field held before or after an adjustment. In JSON a figure is a number.
type value string

func figure(n *int) value {
	if n == nil {
		return ""
	}
	return value(strconv.Itoa(*n))
}

func (v value) String() string { return cmp.Or(string(v), "unstated") }

func (v value) MarshalJSON() ([]byte, error) {
	if n, err := strconv.Atoi(string(v)); err == nil {
		return marshal(n)
	} else if v == "" {
		return marshal(nil)
	}
	return marshal(string(v))
}

// marshal writes indented JSON that holds no fence and nothing that commands a terminal.
func marshal(v any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(v); err != nil {
		return nil, err
	}
	return unsafeInJSON().ReplaceAllFunc(out.Bytes(), func(match []byte) (escaped []byte) {
		for _, r := range string(match) {
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		}
		return escaped
	}), nil
}

var unsafeInJSON = memo.Regexp("```+|##+|" + `[\x{7f}-\x{9f}\x{202a}-\x{202e}\x{2066}-\x{2069}]`)
