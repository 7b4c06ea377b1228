// Package references holds the five documents that define dedupe's terms.
//
// They are the only home of those definitions: the judge's prompt and the two
// floor tables are read from them, and `dedupe explain` prints them.
package references

import (
	"embed"
	"strings"
)

//go:embed *.md
var documents embed.FS

// Topics returns the names of the documents, in reading order.
func Topics() []string {
	return []string{"verdict-taxonomy", "counterfactual-prompt", "segmentation-protocol", "safety-markers", "template-headings"}
}

// Text returns a document's markdown, with LF line ends, and whether the topic exists.
func Text(topic string) (string, bool) {
	text, err := documents.ReadFile(topic + ".md")
	return strings.ReplaceAll(string(text), "\r\n", "\n"), err == nil
}
