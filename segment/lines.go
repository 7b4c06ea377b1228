package segment

import (
	"bytes"
	"fmt"
	"regexp"
)

// goldmark's time grows faster than its input on deep nesting, so the limits
// are checked before it runs.
const (
	maxFileBytes = 8 << 20
	maxLineBytes = 512 << 10
	maxLines     = 500_000
	maxNesting   = 100
	// goldmark keeps a record for each line and each list or quote open around it.
	maxNestedLines = 2_000_000
)

var (
	byteOrderMark    = []byte("\ufeff")
	nonBreakingSpace = []byte("\u00a0")
	yamlKey          = regexp.MustCompile(`^[\w-]+:`)
)

// lines indexes a source by 0-based line number.
type lines struct {
	src    []byte
	starts []int32 // one more than there are lines
	end    byte    // the byte that ends a line
}

func splitLines(src []byte) (lines, error) {
	if len(src) > maxFileBytes {
		return lines{}, fmt.Errorf("larger than %d MiB", maxFileBytes>>20)
	}
	text := indexLines(src)
	if text.count() > maxLines {
		return lines{}, fmt.Errorf("more than %d lines", maxLines)
	}
	depth, nestedLines, afterBlank := 0, 0, false
	for n := range text.count() {
		line := text.at(n)
		if len(line) > maxLineBytes {
			return lines{}, fmt.Errorf("line %d is longer than %d KiB", n+1, maxLineBytes>>10)
		}
		if opened := nesting(line); opened > 0 || afterBlank && line[0] > ' ' && line[0] != 0xc2 {
			depth = opened
		}
		if depth > maxNesting {
			return lines{}, fmt.Errorf("line %d is nested more than %d deep", n+1, maxNesting)
		}
		if nestedLines += depth; nestedLines > maxNestedLines {
			return lines{}, fmt.Errorf("line %d ends too long a stretch of nested lists or quotes", n+1)
		}
		afterBlank = len(bytes.TrimSpace(line)) == 0
	}
	return text, nil
}

// lineEndOf takes CR for a line end only in text with no LF, so that line
// numbers agree with git and editors.
func lineEndOf(text []byte) byte {
	if bytes.IndexByte(text, '\n') < 0 {
		return '\r'
	}
	return '\n'
}

func indexLines(src []byte) lines {
	text := lines{src: src, end: lineEndOf(src)}
	text.starts = make([]int32, 0, bytes.Count(src, []byte{text.end})+2)
	at := len(src) - len(bytes.TrimPrefix(src, byteOrderMark))
	for at < len(src) {
		text.starts = append(text.starts, int32(at))
		length := bytes.IndexByte(src[at:], text.end)
		if length < 0 {
			break
		}
		at += length + 1
	}
	text.starts = append(text.starts, int32(len(src)))
	return text
}

func (l lines) count() int { return len(l.starts) - 1 }

func (l lines) at(n int) []byte { return l.src[l.starts[n]:l.starts[n+1]] }

func (l lines) trimmed(n int) []byte { return bytes.TrimSpace(l.at(n)) }

// nesting estimates how many quotes and lists are open at the last marker of a line.
func nesting(line []byte) int {
	markers, indent := 0, 0
	for i, c := range line {
		spaced := i+1 < len(line) && (line[i+1] == ' ' || line[i+1] == '\t' || line[i+1] == 0xc2)
		switch {
		case c == '>', spaced && (c == '-' || c == '*' || c == '+' || c == '.' || c == ')'):
			markers++
		case c == '\t' && markers == 0:
			indent += 4
		case (c == ' ' || c == 0xc2) && markers == 0:
			indent++
		case c == ' ', c == '\t', c == 0xc2, c == 0xa0, '0' <= c && c <= '9':
		case markers == 0:
			return 0
		default:
			return markers + indent/2
		}
	}
	return markers + min(markers, 1)*indent/2
}

// bodyStart returns the first line after YAML or TOML front matter.
func (l lines) bodyStart() int {
	open := 0
	for open < l.count() && len(l.trimmed(open)) == 0 {
		open++
	}
	if open+1 >= l.count() {
		return 0
	}
	fence := string(l.trimmed(open))
	if fence != "---" && fence != "+++" || open > 0 && !yamlKey.Match(l.at(open+1)) {
		return 0
	}
	for n := open + 1; n < l.count(); n++ {
		line := string(bytes.TrimRight(l.at(n), " \t\r\n\u00a0"))
		if line == fence || fence == "---" && line == "..." {
			return n + 1
		}
	}
	return 0
}

// forParser returns the lines from first on as goldmark needs them: LF for a
// lone CR and plain spaces. Line numbers carry over; byte offsets may not.
func (l lines) forParser(first int) lines {
	plain := lines{src: l.src, starts: l.starts[first:], end: '\n'}
	if l.end == '\r' {
		plain.src = bytes.ReplaceAll(l.src, []byte{'\r'}, []byte{'\n'})
	}
	if !bytes.Contains(plain.src[plain.starts[0]:], nonBreakingSpace) {
		return plain
	}
	spaced := lines{end: '\n', starts: []int32{0}}
	for n := range plain.count() {
		spaced.src = append(spaced.src, bytes.ReplaceAll(plain.at(n), nonBreakingSpace, []byte{' '})...)
		spaced.starts = append(spaced.starts, int32(len(spaced.src)))
	}
	return spaced
}
