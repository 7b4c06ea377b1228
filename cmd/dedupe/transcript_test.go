package main

import (
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// transcriptCommand is `transcript FILE`: run the commands of a page's console
// blocks in one shell, and require the output that the page shows. A line of
// just … stands for any lines.
func transcriptCommand(ts *testscript.TestScript, _ bool, args []string) {
	const prompt = "$ "
	script, want, inBlock := "", "", false
	for line := range strings.Lines(ts.ReadFile(args[0])) {
		switch {
		case strings.HasPrefix(line, "```"):
			inBlock = line == "```console\n"
		case !inBlock:
		case strings.HasPrefix(line, prompt):
			script += "echo '" + prompt + "'\n{ " + line[len(prompt):] + "} || exit\n"
			want += regexp.QuoteMeta(prompt + "\n")
		case line == "…\n":
			want += `(?:(?:[^$\n].*)?\n)+`
		default:
			want += regexp.QuoteMeta(line)
		}
	}
	ts.Check(ts.Exec("sh", "-c", script))
	if got := ts.ReadFile("stdout"); want == "" || !regexp.MustCompile(`\A`+want+`\z`).MatchString(got) {
		ts.Fatalf("%s does not show what its commands print", args[0])
	}
}
