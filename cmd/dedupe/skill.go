package main

import (
	"bytes"
	_ "embed"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
)

// The source is not named SKILL.md, so that no agent working on dedupe loads it.
//
//go:embed agent-skill.md
var skillText []byte

func newSkillCommand() *cobra.Command {
	var directory string
	cmd := &cobra.Command{
		Use:     "skill",
		Short:   "Print or install the skill that lets an agent run dedupe",
		Example: "  dedupe skill\n  dedupe skill --install .claude/skills/dedupe",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if directory == "" {
				return writeOutput("", writeBytes(skillText))
			}
			return installSkill(directory)
		},
	}
	cmd.Flags().StringVar(&directory, "install", "", "write `DIR`/SKILL.md, or DIR/dedupe/SKILL.md if DIR is named skills")
	return cmd
}

func installSkill(directory string) error {
	// Agents look for a skill in a folder of its own under skills/.
	if filepath.Base(filepath.Clean(directory)) == "skills" {
		directory = filepath.Join(directory, "dedupe")
	}
	path := filepath.Join(directory, "SKILL.md")
	if existing, err := os.ReadFile(path); err == nil && !bytes.Equal(existing, skillText) {
		return refusal("%s exists and differs; remove it first, or choose another folder", path)
	}
	if err := os.MkdirAll(directory, 0o777); err != nil {
		return failure("%w; choose a folder that can be written to", err)
	}
	if err := replaceFile(path, writeBytes(skillText)); err != nil {
		return err
	}
	say("Wrote %s. Ask your agent to \"find duplicate instructions\".", path)
	return nil
}
