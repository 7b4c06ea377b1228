package report

import (
	"strings"

	"dedupe/segment/prose"
)

// oneLine makes prose printable on one line.
func oneLine(s string) string {
	return strings.Join(strings.Fields(prose.Printable(s)), " ")
}

var lineBreakers = strings.NewReplacer("\n", `\n`, "\t", `\t`)

// PrintablePath is like oneLine, but keeps every space.
func PrintablePath(path string) string {
	return lineBreakers.Replace(prose.Printable(path))
}
