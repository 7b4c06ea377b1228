package journal

import (
	"fmt"
	"io/fs"
	"runtime"

	"dedupe/segment/splice"
)

// An Edit changes the Old of its [Change], on behalf of a finding. One finding may have many edits, in many files.
type Edit struct {
	Finding string
	splice.Edit
}

// A Change is everything that one apply does to one file.
type Change struct {
	// Path is relative to the root, with forward slashes.
	Path string
	// Was and Becomes say what stands at Path before and after. A file is deleted
	// only while all of its edits stand, so they must leave nothing of it. A new
	// link may take the place of a folder whose files the same finding deletes.
	Was, Becomes Type
	// Old is the content that the operator saw. That of a link is its target.
	Old []byte
	// Edits are sorted by Start and do not overlap. A link has just one.
	Edits []Edit
	// RunBit, unless zero, makes the file executable or not. It needs no Edits,
	// and does nothing on Windows.
	RunBit RunBit
	// Perm, unless zero, is the most that a new file may permit. The umask may take more away.
	Perm fs.FileMode
	// InStepWith names the files that a sync leaves with the same text. [Synced] hands it back.
	InStepWith []string
}

// A Type is what stands at a path.
type Type int

// The types of file.
const (
	Regular Type = iota
	Absent
	Symlink
)

// A RunBit is a change to whether a file is executable.
type RunBit int

// The changes to a run bit. Setting it lets whoever may read the file run it.
const (
	RunBitSet RunBit = iota + 1
	RunBitClear
)

const runBits fs.FileMode = 0o111

// on returns mode after the change.
func (b RunBit) on(mode fs.FileMode) fs.FileMode {
	switch {
	case runtime.GOOS == "windows", b == RunBitSet && mode&0o100 != 0:
	case b == RunBitSet:
		return mode | 0o100 | mode&0o044>>2
	case b == RunBitClear:
		return mode &^ runBits
	}
	return mode
}

// New returns the content of the file after the change. It fails if an edit is
// out of range, out of order or overlaps another.
func (c Change) New() ([]byte, error) {
	if c.Was == Absent && len(c.Old) > 0 {
		return nil, fmt.Errorf("%s: a file to be created cannot have old content", c.Path)
	}
	if c.Becomes == Symlink && len(c.Edits) != 1 {
		return nil, fmt.Errorf("%s: a link must be made by one edit", c.Path)
	}
	var edits []splice.Edit
	for _, e := range c.Edits {
		edits = append(edits, e.Edit)
	}
	if err := splice.Check(edits, len(c.Old)); err != nil {
		return nil, fmt.Errorf("%s: %w", c.Path, err)
	}
	text := []byte(splice.Apply(string(c.Old), edits))
	if c.Becomes == Absent && len(text) > 0 {
		return nil, fmt.Errorf("%s: a file to be deleted still has text", c.Path)
	}
	return text, nil
}
