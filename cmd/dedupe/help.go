package main

import (
	"strings"

	"github.com/spf13/cobra"
)

// groupCommands arranges --help by what a user wants. What is in no group is listed last.
func groupCommands(root *cobra.Command) {
	commands := map[string]*cobra.Command{}
	for _, cmd := range root.Commands() {
		commands[cmd.Name()] = cmd
	}
	for _, group := range []struct{ title, names string }{
		{"Find copies and drift:", "scan where context"},
		{"Keep copies in step:", "sync baseline hook skill"},
		{"Consolidate, in four phases:", "setup analyze report apply"},
		{"Undo:", "rollback log"},
		{"Review:", "review"},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for name := range strings.FieldsSeq(group.names) {
			if cmd := commands[name]; cmd != nil {
				cmd.GroupID = group.title
				// Commands are listed in the order in which they were added.
				root.RemoveCommand(cmd)
				root.AddCommand(cmd)
			}
		}
	}
}
