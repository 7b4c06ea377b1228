package segment

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

const (
	idBytes        = 6
	idLines        = 3
	fieldSeparator = 0x1f
)

var (
	inlineLink   = regexp.MustCompile(`!?\[([^\]]*)\](?:\([^)]*\)|\[[^\]]*\])`)
	inlineTag    = regexp.MustCompile(`</?(?:a|b|i|em|strong|code|span|img|br|sup|sub|kbd|small)\b[^<>]*>`)
	underscores  = regexp.MustCompile(`(^|[^\pL\pN_])_{1,3}([^_\s](?:.*?[^_\s])?)_{1,3}($|[^\pL\pN_])`)
	inlineMarker = strings.NewReplacer("`", "", "*", "", "~~", "", `\`, "")
)

// plainText removes the inline markup of a heading.
func plainText(heading string) string {
	heading = norm.NFC.String(heading)
	if !strings.ContainsAny(heading, "[<_`*~\\") {
		return heading
	}
	heading = inlineLink.ReplaceAllString(heading, "$1")
	heading = inlineTag.ReplaceAllString(heading, "")
	heading = underscores.ReplaceAllString(inlineMarker.Replace(heading), "$1$2$3")
	return singleSpaced(heading)
}

func singleSpaced(text string) string {
	if text = strings.TrimSpace(text); !strings.Contains(text, "  ") && !strings.ContainsAny(text, "\t\r\n") {
		return text
	}
	return strings.Join(strings.Fields(text), " ")
}

func bucketKey(plain string) string {
	return strings.TrimRight(strings.ToLower(plain), ".,:;!? ")
}

// identify fills in each block's FirstLines and ID.
func identify(doc *Document, text lines) {
	seen := make(map[[sha256.Size]byte]int, len(doc.Blocks))
	var key []byte
	for i := range doc.Blocks {
		block := &doc.Blocks[i]
		block.FirstLines = firstLines(block.Parts, text)
		key = append(append(key[:0], doc.Path...), fieldSeparator)
		key = append(append(key, block.BucketKey...), fieldSeparator)
		key = append(key, strings.Join(block.HeadingChain, "/")...)
		for _, line := range block.FirstLines {
			key = appendLower(append(key, fieldSeparator), line)
		}
		sum := sha256.Sum256(key)
		earlier := seen[sum]
		seen[sum]++
		if earlier > 0 {
			sum = sha256.Sum256(strconv.AppendInt(append(key, fieldSeparator), int64(earlier), 10))
		}
		block.ID = hex.EncodeToString(sum[:idBytes])
	}
}

func appendLower(dst []byte, text string) []byte {
	start := len(dst)
	if dst = append(dst, text...); !isASCII(dst[start:]) {
		return append(dst[:start], strings.ToLower(text)...)
	}
	for i, c := range dst[start:] {
		if c-'A' <= 'Z'-'A' {
			dst[start+i] = c + 'a' - 'A'
		}
	}
	return dst
}

func firstLines(parts []Part, text lines) []string {
	found := make([]string, 0, idLines)
	for i, part := range parts {
		if part.Nesting != 0 || i == 0 && part.Kind == Heading {
			continue
		}
		for n := part.StartLine - 1; n < part.EndLine; n++ {
			line := text.trimmed(int(n))
			if len(line) == 0 {
				continue
			}
			if !isASCII(line) {
				line = norm.NFC.Bytes(bytes.ReplaceAll(line, nonBreakingSpace, []byte{' '}))
			}
			if found = append(found, string(line)); len(found) == idLines {
				return found
			}
		}
	}
	return found
}
