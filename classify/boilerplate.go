package classify

import (
	"bytes"
	"regexp"

	"dedupe/segment"
)

var (
	linkOrImage = regexp.MustCompile(`\[(?:[^\[\]]|\[[^\[\]]*\])*\](?:\([^)]*\)|\[[^\]]*\])|\[[^\]]+\]: \S+|<(?:img|a|/a|source)\b[^>]*>|https?://\S+`)
	licence     = regexp.MustCompile(`(?i)spdx-license-identifier|copyright (?:\(c\)|©|\d{4})|all rights reserved|licensed under the|licensed to the .* under one or more` +
		`|(?:may obtain|received) a copy of the (?:gnu|licen[cs]e)|permission is hereby granted|software is provided "as is"|is free software[:;]` +
		`|copyright notice and this permission notice|distributed under the licen[cs]e is distributed|distributed in the hope that it will be useful`)
	linkHints    = [][]byte{[]byte("]("), []byte("]["), []byte("]: "), []byte("://"), []byte("<img")}
	licenceHints = [][]byte{[]byte("icense"), []byte("opyright"), []byte("hereby granted"), []byte("AS IS"), []byte("WARRANTY")}
)

// isBoilerplate reports whether canonical text is something that every project
// repeats and no agent acts on: badges, an entry of a link list, or a licence.
func isBoilerplate(kind segment.Kind, text []byte) bool {
	if kind != segment.Prose && kind != segment.Item {
		return false
	}
	return containsAny(text, linkHints) && isLinks(kind, text) ||
		kind == segment.Prose && containsAny(text, licenceHints) && licence.Match(text)
}

// isLinks allows each link a short label or, in a list, a short description after it.
func isLinks(kind segment.Kind, text []byte) bool {
	const labelWords, descriptionWords, longestLink = 2, 10, 25
	links := 0
	for _, hint := range linkHints {
		links += bytes.Count(text, hint)
	}
	if bytes.Count(text, []byte{' '}) > links*longestLink {
		return false
	}
	found := linkOrImage.FindAllIndex(text, -1)
	if len(found) == 0 {
		return false
	}
	words, from := 0, 0
	for _, link := range append(found, []int{len(text), len(text)}) {
		_, count := appendTerms(nil, text[from:link[0]])
		words, from = words+count, link[1]
	}
	opensWithLink := len(bytes.Trim(text[:found[0][0]], "-* ")) == 0
	if kind == segment.Item && opensWithLink {
		return words <= descriptionWords*len(found)
	}
	return words <= labelWords*len(found)
}
