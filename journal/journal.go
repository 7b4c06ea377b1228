// Package journal writes changes to the files of a git work tree so that they
// can be undone byte for byte, even after a crash.
//
// Start with [Apply], which refuses unless the tree is clean, and [Rollback].
// [Sync] writes beside uncommitted work.
// Every error is a sentence fit to show to a user, and is one of three kinds:
// it wraps [ErrRefused] if nothing was changed because it was not safe to, it
// wraps [io/fs.ErrNotExist] if an apply or finding id is unknown, and otherwise
// a write failed or the journal is damaged.
//
// The journal is kept in the work tree's own git directory. Journals written by
// earlier releases stay readable.
package journal

import (
	"errors"
	"time"
)

// ErrRefused is wrapped by every refusal. No file has been changed.
var ErrRefused = errors.New("refused")

// A Kind says which function wrote an entry. Where this package speaks of an
// apply that is in the journal, it means either kind.
type Kind string

// The kinds of entry.
const (
	KindApply Kind = "apply"
	KindSync  Kind = "sync"
)

// An Entry describes one apply or sync.
type Entry struct {
	ID   string
	Kind Kind
	Time time.Time
	// State is "unfinished" (the apply was interrupted), "applied",
	// "rollback unfinished" (a rollback was interrupted), "partly rolled back"
	// or "rolled back".
	State string
	// Findings lists the findings that were applied, and RolledBack those of
	// them that have been undone since.
	Findings   []string
	RolledBack []string
	// Paths lists the files that the apply changed or created. In the result of
	// [Rollback] it lists only the files that this call restored or removed.
	Paths []string
	// Kept lists the files in which a rollback left something of the apply.
	Kept []string
}

// An Undo says what [Rollback] should undo. The zero value means all of the
// latest apply.
type Undo struct {
	// ApplyID names an earlier apply.
	ApplyID string
	// Finding limits the rollback to the edits of one finding.
	Finding string
	// KeepLaterEdits reverses the edits inside files that have changed since
	// the apply, where the rollback would otherwise be refused.
	KeepLaterEdits bool
}
