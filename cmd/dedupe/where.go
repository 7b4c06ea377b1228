package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"dedupe/cmd/internal/carry"
	"dedupe/cmd/internal/report"
	"dedupe/cmd/internal/workflow"
)

func newWhereCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:     "where PATH:LINE",
		Short:   "List the other copies of the text at a line",
		Example: "  dedupe where skills/deploy/SKILL.md:12",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			colon := strings.LastIndexByte(args[0], ':')
			line, err := strconv.Atoi(args[0][colon+1:])
			if colon < 1 || err != nil {
				return fmt.Errorf("%q is not PATH:LINE; name a line, as in AGENTS.md:12", args[0])
			}
			w, relative, err := locate([]string{args[0][:colon]})
			if err != nil {
				return err
			}
			passage, copies, err := w.Where(cmd.Context(), relative[0], line)
			switch {
			case errors.Is(err, carry.ErrNoText):
				return fmt.Errorf("%s: %w; name a line of the passage", args[0], err)
			case err != nil:
				return err
			case format == "json":
				found := struct {
					carry.Place
					Copies  []carry.Match `json:"copies"`
					Similar []carry.Place `json:"similar"`
				}{passage.Place, []carry.Match{}, []carry.Place{}}
				for _, c := range copies {
					if c.Similar {
						found.Similar = append(found.Similar, c.Place)
					} else {
						found.Copies = append(found.Copies, c)
					}
				}
				return writeOutput("", workflow.WriteJSON(found))
			}
			return writeOutput("", func(out io.Writer) error { return report.WriteWhere(out, passage, copies, displayOptions(os.Stdout)) })
		},
	}
	addChoiceFlag(cmd, &format, "format", "text", "output `FORMAT`", "text", "json")
	return cmd
}
