package input

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"dedupe/cmd/internal/memo"
	"dedupe/cmd/internal/review/finding"
)

// Parts of the patterns below. Each location pattern names its groups.
const (
	linesPattern = `L?(?P<first>\d{1,9})(?:(?::|C)\d+)?(?: ?(?:-|–|—|\.\.|to) ?L?(?P<last>\d{1,9})(?:C\d+)?)?`
	pathPattern  = `(?P<path>(?:[A-Za-z]:[\\/])?[\pL\pN_./\\@+~$-]*(?:[\[(][\w.-]+[\])][\pL\pN_./-]+)*` +
		`(?:\.[A-Za-z]\w{0,9}|/[\w-]*[A-Za-z][\w-]*|[A-Z][a-z]+file))`
	marks = "[`*_\"']*"
)

var (
	wholeLocation = memo.Regexp(`^(?P<path>.+?)(?::\s*|#|,? \(?lines? )` + linesPattern + `(?:[,;)\s].*|:)?$`)
	onlyLines     = memo.Regexp(`^` + linesPattern + `(?:\.0)?(?:[,;] ?\d+)*$`)
	mentionedLine = memo.Regexp(`(?:(?i:\blines?) |^L)` + linesPattern + `\b`)

	proseLocations = []func() *regexp.Regexp{
		memo.Regexp(`(?P<url>(?:https?://[^\s()]+/blob/[^/\s]+/|\]\()(?P<path>[^\s#()?]+))(?:\?[^\s#]*)?#` + linesPattern),
		memo.Regexp("`" + `(?P<path>[\pL\pN_./-]+/[\pL\pN_./ -]+\.\w+):` + linesPattern + "`"),
		memo.Regexp(pathPattern + marks + `(?::|#L)` + linesPattern + `\b`),
		memo.Regexp(`(?i:\blines?) ` + linesPattern + ` (?:of|in) (?:the file |file )?` + marks + pathPattern),
		memo.Regexp(pathPattern + marks + `[,:]? \(?(?:at |on |around )?(?i:lines?) ` + linesPattern),
	}
	blobPrefix = memo.Regexp(`^https?://\S+?/blob/[^/]+/`)
	anyPath    = memo.Regexp(pathPattern + `\b`)
	webAddress = memo.Regexp(`https?://\S+`)
)

// sourceEndings tell a file name from a dotted identifier when no line follows it.
const sourceEndings wordList = `go py rb js jsx mjs cjs ts tsx java kt scala c cc cpp h hpp cs rs swift php sh sql html css scss vue svelte
	yml yaml toml json xml md tf proto ex exs erl lua dart`

// A wordList is words with white space between them.
type wordList string

func (l wordList) has(word string) bool { return slices.Contains(strings.Fields(string(l)), word) }

// located builds a location from a match of one of the patterns.
func located(pattern *regexp.Regexp, match []string) finding.Location {
	group := func(name string) string {
		if i := pattern.SubexpIndex(name); i >= 0 {
			return match[i]
		}
		return ""
	}
	first, _ := strconv.Atoi(group("first"))
	last, _ := strconv.Atoi(group("last"))
	file := group("path")
	if group("url") != "" || strings.HasPrefix(file, "file:") || blobPrefix().MatchString(file) {
		file = decodeURI(blobPrefix().ReplaceAllString(file, ""))
	}
	return finding.At(strings.TrimSpace(file), first, last)
}

// parseLocation reads a field that holds nothing but a location.
func parseLocation(field string) finding.Location {
	field = strings.TrimSpace(strings.ReplaceAll(field, "`", ""))
	if match := wholeLocation().FindStringSubmatch(field); match != nil {
		return located(wholeLocation(), match)
	}
	if isBlank(field) {
		return finding.Location{}
	}
	return finding.Location{Path: field}
}

// parseLines reads N or N-M.
func parseLines(field string) (first, last int, ok bool) {
	match := onlyLines().FindStringSubmatch(field)
	if match == nil {
		return 0, 0, false
	}
	at := located(onlyLines(), match)
	return at.Line, at.EndLine, true
}

// findLocation returns the first path with a line in prose, and the text that spelled it.
func findLocation(text string) (at finding.Location, spelled string) {
	if !strings.ContainsAny(text, "0123456789") {
		return at, ""
	}
	earliest := len(text)
	for i, compiled := range proseLocations {
		pattern := compiled()
		if i == 1 {
			// Links to code are found by now, and host:port is no location.
			text = webAddress().ReplaceAllStringFunc(text, func(address string) string { return strings.Repeat(" ", len(address)) })
		}
		span := pattern.FindStringIndex(text)
		if span == nil || span[0] >= earliest {
			continue
		}
		match := pattern.FindStringSubmatch(text[span[0]:])
		// A link's target has the whole path, and its label often only the end.
		if other := located(pattern, match); !strings.HasSuffix(at.Path, other.Path) || at.Line != other.Line {
			at, spelled, earliest = other, match[0], span[0]
		}
	}
	return at, spelled
}

// findPath returns the first thing in prose that is surely a file name.
func findPath(text string) string {
	for _, name := range anyPath().FindAllString(webAddress().ReplaceAllString(text, ""), -1) {
		if sourceEndings.has(strings.TrimPrefix(path.Ext(name), ".")) && name != "Node.js" && name != "Next.js" {
			return name
		}
	}
	return ""
}

// guessLocation finds a location in prose, which may name the file and the line apart.
func guessLocation(text, defaultPath string) finding.Location {
	if at, _ := findLocation(text); at.Path != "" {
		return at
	}
	at := finding.Location{Path: cmp.Or(defaultPath, findPath(text))}
	if match := mentionedLine().FindStringSubmatch(strings.TrimSpace(text)); match != nil && at.Path != "" {
		lines := located(mentionedLine(), match)
		at.Line, at.EndLine = lines.Line, lines.EndLine
	}
	return at
}

// isBlank reports whether a field holds one of the ways to say that it is empty.
func isBlank(field string) bool {
	return slices.Contains([]string{"", "-", "—", "n/a", "none", "not stated", "unknown"}, strings.ToLower(strings.Trim(field, " \n.()*_`")))
}
