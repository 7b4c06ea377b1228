package segment

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"
)

const (
	idBytes        = 6
	idLines        = 3
	fieldSeparator = "\x1f"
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
	if strings.ContainsAny(heading, "[<") {
		heading = inlineTag.ReplaceAllString(inlineLink.ReplaceAllString(heading, "$1"), "")
	}
	if heading = inlineMarker.Replace(heading); strings.Count(heading, "_") > 1 {
		heading = underscores.ReplaceAllString(heading, "$1$2$3")
	}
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

// identities are worked out on demand, a bucket at a time: most blocks are never named.
type identities struct {
	sync.Mutex
	byBlock []string
	buckets map[string][]int
}

// ID returns the id of d.Blocks[block]. It survives a clone, a line shift and a change of line ends.
func (d *Document) ID(block int) string {
	d.ids.Lock()
	defer d.ids.Unlock()
	if d.ids.byBlock == nil {
		d.ids.byBlock, d.ids.buckets = make([]string, len(d.Blocks)), make(map[string][]int, len(d.Blocks))
		for i := range d.Blocks {
			d.ids.buckets[d.Blocks[i].BucketKey] = append(d.ids.buckets[d.Blocks[i].BucketKey], i)
		}
	}
	if d.ids.byBlock[block] == "" {
		d.identify(d.ids.buckets[d.Blocks[block].BucketKey])
	}
	return d.ids.byBlock[block]
}

func (d *Document) identify(blocks []int) {
	seen := map[[sha256.Size]byte]int{}
	key := make([]byte, 0, 1024)
	for _, i := range blocks {
		key = append(key[:0], d.Path+fieldSeparator+d.Blocks[i].BucketKey+fieldSeparator+strings.Join(d.Blocks[i].HeadingChain, "/")...)
		for _, line := range d.FirstLines(i) {
			key = append(append(key, fieldSeparator...), strings.ToLower(line)...)
		}
		sum := sha256.Sum256(key)
		if seen[sum]++; seen[sum] > 1 {
			sum = sha256.Sum256(append(key, fieldSeparator+strconv.Itoa(seen[sum]-1)...))
		}
		d.ids.byBlock[i] = hex.EncodeToString(sum[:idBytes])
	}
}

// FirstLines returns the first three non-blank body lines of d.Blocks[block], trimmed.
func (d *Document) FirstLines(block int) []string {
	found := make([]string, 0, idLines)
	for i, part := range d.Blocks[block].Parts {
		if part.Nesting != 0 || i == 0 && part.Kind == Heading {
			continue
		}
		text := d.Source[part.Start:part.End]
		for line := range bytes.SplitSeq(text, []byte{lineEndOf(text)}) {
			if line = bytes.TrimSpace(line); len(line) == 0 {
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
