package journal

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"io/fs"
	"slices"
	"strconv"
	"time"

	"dedupe/segment/splice"
)

// The types in this file are stored with encoding/gob, so their field names are
// part of the journal's format.

const (
	stateUnfinished = "unfinished"
	stateApplied    = "applied"
	stateUndoing    = "rollback unfinished"
	statePartly     = "partly rolled back"
	stateRolledBack = "rolled back"
)

// A record is what is known about one apply without reading its files.
type record struct {
	Number                            int
	Kind                              Kind // empty in format 1
	Format                            int  // that a reader must know, if not the first
	Time                              time.Time
	State                             string
	Findings, RolledBack, Paths, Kept []string
	Folders                           []string // that the apply made, parents first
	Emptied                           []folder // that it removed with their last file, parents first
	Undoing                           intent   // set in stateUndoing
}

type folder struct {
	Path string
	Mode fs.FileMode
}

// An intent is a rollback that was begun.
type intent struct {
	Findings       []string
	KeepLaterEdits bool
}

// A file holds all that is needed to undo one change.
type file struct {
	Path  string
	Temp  string // where new content waits for its rename
	Old   content
	Edits []edit
	// Becomes, Perm and InStepWith are those of the Change.
	Becomes    Type
	Perm       fs.FileMode
	InStepWith []string
	// Folder, if set, gives way to a link: the file is that link, or lay in the folder.
	Folder string
	// Verified, if HasVerified, is what the verify command made of the file.
	Verified    content
	HasVerified bool
	Kept        bool
	// Missed says that the last rollback found its edits gone from the file, as
	// they are on another branch or while stashed. They may come back.
	Missed bool
	// NamedBy lists the files that named this one before it was created.
	NamedBy []string
	// Next is the digest of what an unfinished rollback means to write.
	Next []byte
}

// An edit is an [Edit] as it is stored, with its part in a rollback.
type edit struct {
	Finding    string
	Start, End int
	Text       []byte
	RunBit     RunBit // set in an edit of no bytes
	Undone     bool
	Undoing    bool // undone if the file has come to match Next
}

// A content is the state of one path. The zero value is an absent file.
type content struct {
	Exists bool
	Link   bool // Data is the target of a symbolic link
	Data   []byte
	Mode   fs.FileMode // zero in a link, and in a file yet to be created
	perm   fs.FileMode // what such a file is created with, less the umask
}

func (c content) fileType() Type {
	switch {
	case !c.Exists:
		return Absent
	case c.Link:
		return Symlink
	}
	return Regular
}

func (c content) sameBytes(other content) bool {
	return c.fileType() == other.fileType() && bytes.Equal(c.Data, other.Data)
}

func (c content) same(other content) bool { return c.sameBytes(other) && c.Mode == other.Mode }

// digest identifies a content of f. The mode counts only where f changes it.
func (f *file) digest(c content) []byte {
	if !c.Exists {
		return []byte("absent")
	}
	sum := sha256.Sum256(c.Data)
	if c.Link {
		return append(sum[:], "link"...)
	}
	if f.changesRunBit() {
		return append(sum[:], byte(c.Mode&runBits))
	}
	return sum[:]
}

func (e edit) splice() splice.Edit { return splice.Replace(e.Start, e.End, string(e.Text)) }

func (e edit) live() bool { return !e.Undone }

// stays reports whether the edit will outlast the rollback being planned.
func (e edit) stays() bool { return !e.Undone && !e.Undoing }

// with returns the file as the chosen edits alone would leave it.
func (f *file) with(chosen func(edit) bool) content {
	var edits []splice.Edit
	var bit RunBit
	for _, e := range f.Edits {
		if chosen(e) {
			bit = max(bit, e.RunBit)
			edits = append(edits, e.splice())
		}
	}
	if len(edits) == 0 {
		return f.Old
	}
	c := content{Exists: true, Link: f.Becomes == Symlink, Data: []byte(splice.Apply(string(f.Old.Data), edits))}
	switch {
	case f.Becomes == Absent && len(edits) == len(f.Edits):
		return content{}
	case c.Link:
	case f.Old.fileType() == Regular:
		c.Mode = bit.on(f.Old.Mode)
	default:
		c.perm = bit.on(cmp.Or(f.Perm, 0o666))
	}
	return c
}

// staysRegular reports whether the file is one of lines both before and after its change.
func (f *file) staysRegular() bool { return f.Old.fileType() == Regular && f.Becomes == Regular }

// format returns the oldest format whose readers would undo the change whole.
func (f *file) format() int {
	switch {
	case f.Becomes != Regular, f.Old.Link:
		return linkFormat
	case f.changesRunBit():
		return syncFormat
	}
	return firstFormat
}

func (f *file) changesRunBit() bool {
	return len(f.Edits) > 0 && f.Edits[len(f.Edits)-1].RunBit != 0
}

// settle ends the file's part in a rollback, whose write did or did not happen.
func (f *file) settle(written bool) {
	for i := range f.Edits {
		e := &f.Edits[i]
		e.Undone, e.Undoing = e.Undone || e.Undoing && written, false
	}
	f.Next = nil
}

func (r *record) id() string { return strconv.Itoa(r.Number) }

func (r *record) kind() Kind { return cmp.Or(r.Kind, KindApply) }

func (r *record) name() string { return string(r.kind()) + " " + r.id() }

func (r *record) interrupted() bool { return r.State == stateUnfinished || r.State == stateUndoing }

// conclude derives the state after a rollback from what is left in the files.
func (r *record) conclude(files []*file) {
	live := map[string]bool{}
	r.Kept, r.Undoing = nil, intent{}
	for _, f := range files {
		for _, e := range f.Edits {
			live[e.Finding] = live[e.Finding] || e.live()
		}
		if f.Kept {
			r.Kept = append(r.Kept, f.Path)
		}
	}
	slices.Sort(r.Kept)
	r.RolledBack = slices.DeleteFunc(slices.Clone(r.Findings), func(id string) bool { return live[id] })
	r.State = statePartly
	if len(r.RolledBack) == len(r.Findings) {
		r.State = stateRolledBack
	}
}

func (r *record) entry() Entry {
	return Entry{
		ID: r.id(), Kind: r.kind(), Time: r.Time, State: r.State,
		Findings: r.Findings, RolledBack: r.RolledBack, Paths: r.Paths, Kept: r.Kept,
	}
}
