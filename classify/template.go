package classify

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"dedupe/segment"
)

// templateSlots are the rules of the template floor.
type templateSlots struct {
	keys     map[string]bool // false for a key that the user removed
	patterns []*regexp.Regexp
}

func parseTemplateSlots(table string, add, remove []string) (*templateSlots, error) {
	rows, err := parseTable(table)
	if err != nil {
		return nil, err
	}
	all := &templateSlots{keys: map[string]bool{}}
	for _, row := range rows {
		var matches func(key string) bool
		switch row.kind {
		case "key":
			all.keys[row.value] = true
			matches = func(key string) bool { return key == row.value }
		case "pattern":
			pattern, err := regexp.Compile(row.value)
			if err != nil {
				return nil, err
			}
			all.patterns = append(all.patterns, pattern)
			matches = pattern.MatchString
		default:
			return nil, fmt.Errorf("unknown kind %q", row.kind)
		}
		if err := row.check(func(heading string) bool { return matches(bucketOf(heading)) }); err != nil {
			return nil, err
		}
	}
	for _, heading := range add {
		all.keys[bucketOf(heading)] = true
	}
	for _, heading := range remove {
		all.keys[bucketOf(heading)] = false
	}
	return all, nil
}

func bucketOf(heading string) string {
	doc, err := segment.Parse("", []byte("# "+strings.TrimLeft(heading, "# ")))
	if err != nil {
		return heading
	}
	return doc.Blocks[0].BucketKey
}

func (s *templateSlots) has(key string) bool {
	if listed, found := s.keys[key]; found {
		return listed && key != ""
	}
	return slices.ContainsFunc(s.patterns, func(pattern *regexp.Regexp) bool { return pattern.MatchString(key) })
}
