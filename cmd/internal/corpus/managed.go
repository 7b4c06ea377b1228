package corpus

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"dedupe/segment"
)

// managedRegions finds the text between markers such as <!-- name:start --> and
// <!-- name:end -->, markers included, in order of their first line.
func managedRegions(doc *segment.Document) []LineRange {
	var regions []LineRange
	open := map[string]int{}
	for _, part := range doc.Parts {
		text := doc.Source[part.Start:part.End]
		if part.Kind == segment.Code || bytes.IndexByte(text, '<') < 0 {
			continue
		}
		separator := []byte{'\n'}
		if !bytes.Contains(text, separator) {
			separator[0] = '\r'
		}
		number := int(part.StartLine)
		for line := range bytes.SplitSeq(text, separator) {
			name, opens := regionMarker(bytes.TrimSpace(line))
			if start, isOpen := open[name]; isOpen && !opens {
				regions = append(regions, LineRange{start, number})
				delete(open, name)
			} else if !isOpen && opens && name != "" {
				open[name] = number
			}
			number++
		}
	}
	for name, start := range open {
		// These tools own the rest of the file when the closing marker is lost.
		if OneOf(name, "apm", "speckit", "nextjs", "openspec", laravelTag) {
			regions = append(regions, LineRange{start, int(doc.Parts[len(doc.Parts)-1].EndLine)})
		}
	}
	slices.SortFunc(regions, func(a, b LineRange) int { return a.Start - b.Start })
	return regions
}

const laravelTag = "laravel-boost-guidelines"

// regionMarker returns the name of the region that line opens or closes, or "".
func regionMarker(line []byte) (name string, opens bool) {
	if string(line) == "<"+laravelTag+">" || string(line) == "</"+laravelTag+">" {
		return laravelTag, line[1] != '/'
	}
	comment, ok := bytes.CutPrefix(line, []byte("<!--"))
	if !ok {
		return "", false
	}
	words := strings.FieldsFunc(strings.ToLower(string(comment)), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if len(words) == 1 && OneOf(words[0], "toc", "tocstop") {
		return "toc", words[0] == "toc"
	}
	edge := slices.IndexFunc(words, func(word string) bool { return OneOf(word, "start", "begin", "end", "stop") })
	if edge < 0 || len(words) < 2 {
		return "", false
	}
	named := words[:edge]
	if edge == 0 {
		named = words[1:2]
	}
	// These mark text that people write, for a tool to leave alone.
	if slices.ContainsFunc(named, func(word string) bool {
		return OneOf(word, "dedupe", "ignore", "manual", "human", "user", "custom", "of")
	}) {
		return "", false
	}
	return strings.Join(named, " "), OneOf(words[edge], "start", "begin")
}
