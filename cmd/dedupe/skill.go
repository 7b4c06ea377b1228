package main

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"dedupe/cmd/internal/textfile"
)

// The source is not named SKILL.md, so that no agent working on dedupe loads it.
//
//go:embed agent-skill.md
var skillText []byte

const maxSkillBytes = 1 << 20

// earlierSkills holds the SHA-256 of each text that a release has installed.
var earlierSkills = []string{
	"2bc83009a7ab06013b33bb69a0ffe63f21e6154258e4e840a3cb9e64d42c587b",
	"01b3d80614f8f1832ca456cb2308f4284de6e0d9eda895bbeadc051a69fe36d9",
}

// isOurSkill reports whether text can be replaced without losing a user's edit.
func isOurSkill(text []byte) bool {
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) // git may have checked it out so
	return bytes.Equal(text, skillText) || slices.Contains(earlierSkills, fmt.Sprintf("%x", sha256.Sum256(text)))
}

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
	existing, err := textfile.Read(path, maxSkillBytes)
	if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) && !isOurSkill(existing) {
		return refusal("%s exists and is not a skill as dedupe wrote it; remove it first, or choose another folder", path)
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
