package report

import (
	"bufio"
	"fmt"
	"strings"
)

var (
	escapeMessage  = strings.NewReplacer("%", "%25", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// writeGitHub writes workflow commands. Every line is one, because the runner
// looks for commands inside plain lines too.
func writeGitHub(out *bufio.Writer, alerts []alert, remarks []string) {
	for _, a := range alerts {
		level, message, at := a.rule.level, a.message, a.sites[0]
		if level == "note" {
			level = "notice"
		}
		if a.finding != nil {
			message += "\nAlso at " + firstFew(places(a.sites[1:]), 10)
		}
		fmt.Fprintf(out, "::%s file=%s,line=%d,endLine=%d,title=%s::%s\n",
			level, escapeProperty.Replace(PrintablePath(at.Path)), at.StartLine, at.EndLine,
			escapeProperty.Replace("dedupe: "+a.rule.title), escapeMessage.Replace(message))
	}
	fmt.Fprintf(out, "::notice title=dedupe::%s\n", escapeMessage.Replace(strings.Join(remarks, "\n")))
}
