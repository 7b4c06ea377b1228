package classify

import (
	"bytes"
	"slices"
	"strings"

	"dedupe/segment"
	"dedupe/segment/prose"
)

var (
	// licenceHints are cheap to look for, and every licencePhrase holds one in its usual case.
	licenceHints   = bytesOf("icense", "icence", "opyright", "ights reserved", "hereby granted", "AS IS", "free software", "WARRANTY")
	licencePhrases = bytesOf("spdx-license-identifier", "copyright (c)", "copyright ©", "copyright 19", "copyright 20", "all rights reserved",
		"licensed under the", "contributor license agreements", "obtain a copy of the licen", "received a copy of the gnu",
		"permission is hereby granted", `software is provided "as is"`, "is free software:", "is free software;",
		"this permission notice shall be included", "distributed under the license is distributed", "in the hope that it will be useful")
	linkHints, urlHints = bytesOf("](", "][", "]: "), bytesOf("//", "<img")
)

func bytesOf(texts ...string) [][]byte {
	list := make([][]byte, len(texts))
	for i, text := range texts {
		list[i] = []byte(text)
	}
	return list
}

// isBoilerplate reports whether canonical text is something that every project
// repeats and no agent acts on: badges, an entry of a link list, or a licence.
func isBoilerplate(kind segment.Kind, text []byte, mayBeLicence bool) bool {
	if kind != segment.Prose && kind != segment.Item {
		return false
	}
	mayLink := bytes.IndexByte(text, ']') >= 0 && containsAny(text, linkHints) || bytes.IndexByte(text, '/') >= 0 && containsAny(text, urlHints)
	return mayLink && isLinks(kind, text) ||
		mayBeLicence && kind == segment.Prose && containsAny(text, licenceHints) && containsAny(bytes.ToLower(text), licencePhrases)
}

// mayHoldLicence reports whether a block is where licences stand: at either end of a file, or under a heading that says so.
func mayHoldLicence(doc *segment.Document, block int) bool {
	key := doc.Blocks[block].BucketKey
	return block < 2 || block == len(doc.Blocks)-1 || strings.Contains(key, "licen") || strings.Contains(key, "copyright")
}

// isLinks allows each link a short label, or a short description if the link
// opens a list item or is a pointer to more markdown.
func isLinks(kind segment.Kind, text []byte) bool {
	const labelWords, descriptionWords = 2, 10
	links, words, allowed := 0, 0, labelWords
	for inWord := false; len(text) > 0; {
		if n := linkLength(text); n > 0 {
			opensItem := kind == segment.Item && links+words == 0 && text[0] == '['
			if opensItem || kind == segment.Prose && links == 0 && words == 1 && isPointer(text[:n]) {
				allowed = descriptionWords
			}
			links, text, inWord = links+1, text[n:], false
			continue
		}
		const leadOfThreeBytes = 0xe0 // as in scripts without spaces, where a letter is much of a word
		if c := text[0]; c >= leadOfThreeBytes || !inWord && (prose.IsASCIIWord(c) || c >= 0xc0) {
			words, inWord = words+1, true
		} else if c <= ' ' {
			inWord = false
		}
		text = text[1:]
	}
	return links > 0 && words <= allowed*links
}

func isPointer(link []byte) bool {
	return !bytes.Contains(link, []byte("://")) && (bytes.Contains(link, []byte(".md")) || bytes.Contains(link, []byte("](#")))
}

var (
	urlStarts  = bytesOf("http://", "https://")
	htmlStarts = bytesOf("<img ", "<a ", "<source ")
)

// linkLength returns the length of the link, image or URL that opens text, or 0.
func linkLength(text []byte) int {
	const longestLink = 1000
	opens := func(starts [][]byte) bool {
		return slices.ContainsFunc(starts, func(start []byte) bool { return bytes.HasPrefix(text, start) })
	}
	switch text = text[:min(len(text), longestLink)]; {
	case text[0] == 'h' && opens(urlStarts):
		return max(0, bytes.IndexAny(text, " \n"))
	case text[0] == '<' && opens(htmlStarts):
		return bytes.IndexByte(text, '>') + 1
	case text[0] != '[':
		return 0
	}
	depth := 0
	for i, c := range text[:len(text)-1] {
		switch c {
		case '[':
			depth++
		case ']':
			depth--
		}
		if depth > 0 {
			continue
		}
		if opener := bytes.IndexByte([]byte("([:"), text[i+1]); opener >= 0 {
			if end := bytes.IndexByte(text[i+2:], ")]\n"[opener]); end >= 0 {
				return i + 3 + end
			}
		}
		break
	}
	return 0
}
