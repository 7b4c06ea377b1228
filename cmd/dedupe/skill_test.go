package main

import (
	"regexp"
	"strings"
	"testing"
)

func TestSkillNamesOnlyRealCommandsAndFlags(t *testing.T) {
	commands := regexp.MustCompile("`dedupe ([^`]+)`").FindAllSubmatch(skillText, -1)
	if len(commands) == 0 {
		t.Fatal("the skill names no command")
	}
	for _, command := range commands {
		words := strings.Fields(string(command[1]))
		cmd, _, err := newRootCommand().Find(words[:1])
		if err != nil {
			t.Errorf("%s: %v", command[0], err)
			continue
		}
		for _, word := range words {
			if name, isFlag := strings.CutPrefix(word, "--"); isFlag && cmd.Flag(name) == nil {
				t.Errorf("%s: there is no %s", command[0], word)
			}
		}
	}
}
