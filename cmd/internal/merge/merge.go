// Package merge joins what two sides did to a folder of any files since a
// version that both once had. It does no I/O. Start with [Folders].
package merge

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"dedupe/segment/prose"
)

// A Folder is files by name. It may leave out those that no side has changed.
type Folder map[string]File

// A Side is one of the two that are merged.
type Side int

// The sides. Where Neither wins, a conflict stands.
const (
	Neither Side = iota
	Ours
	Theirs
)

// An Outcome is what becomes of one of our files.
type Outcome struct {
	Name string
	// File is what it becomes, under NewName if that is set. If it is in conflict, nothing is to be written.
	File    File
	NewName string
	// Conflict says why it could not be merged, and Lines where in our text, from 1.
	Conflict string
	Lines    []int
	// Overruled is set if it was in conflict, and their side has won.
	Overruled bool
}

// The conflicts.
const (
	EditedDifferently = "edited differently"
	NoBase            = "differs, and the two never agreed"
	DeletedByUs       = "deleted here, and edited on the other side"
	DeletedByThem     = "edited here, and deleted on the other side"
	RenamedApart      = "renamed differently"
	RenamedAndDeleted = "renamed on one side and deleted on the other"
	TypesDiffer       = "a symlink on one side and a file on the other"
	MidMerge          = "one side has merge-conflict markers"
)

// Folders returns, by name, what becomes of each of our files that does not stay
// as it is. An edit follows a file that the other side renamed. winner says
// which side takes the places where a file is in conflict.
func Folders(base, ours, theirs Folder, winner func(name string) Side) (outcomes []Outcome) {
	ourNames, theirNames := RenamesIn(base, ours), RenamesIn(base, theirs)
	// A name that the other side has given to another file is merged as a file of its own.
	maps.DeleteFunc(ourNames, func(old, new string) bool { return theirs[new].Exists && theirNames[old] != new })
	maps.DeleteFunc(theirNames, func(old, new string) bool { return ours[new].Exists && ourNames[old] != new })
	renamed := map[string]bool{}
	for _, names := range []map[string]string{ourNames, theirNames} {
		for _, new := range names {
			renamed[new] = true
		}
	}
	for _, name := range Names(base, ours, theirs) {
		if renamed[name] {
			continue
		}
		here, there := cmp.Or(ourNames[name], name), cmp.Or(theirNames[name], name)
		wins := cmp.Or(winner(here), winner(there))
		o := files(base[name], ours[here], theirs[there], wins)
		if here != there && ours[here].Exists != theirs[there].Exists {
			o = settle(ours[here], theirs[there], wins, RenamedAndDeleted)
		}
		o.Name = here
		switch {
		case there == here, there == name:
		case here == name, wins == Theirs:
			o.NewName = there
		case wins == Neither:
			o.NewName, o.Conflict = there, RenamedApart
		}
		if o.Conflict != "" || !o.File.Same(ours[here]) || o.NewName != "" && o.File.Exists {
			outcomes = append(outcomes, o)
		}
	}
	return outcomes
}

// Names returns, sorted, the names in some folders.
func Names(folders ...Folder) (names []string) {
	for _, f := range folders {
		names = slices.AppendSeq(names, maps.Keys(f))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// settle gives a whole file to the winner, if there is one.
func settle(ours, theirs File, winner Side, conflict string, lines ...int) Outcome {
	switch winner {
	case Ours:
		return Outcome{File: ours}
	case Theirs:
		return Outcome{File: theirs.InFormOf(ours), Overruled: true}
	}
	return Outcome{File: ours, Conflict: conflict, Lines: lines}
}

func files(base, ours, theirs File, winner Side) Outcome {
	conflict := func(reason string, lines ...int) Outcome { return settle(ours, theirs, winner, reason, lines...) }
	midMerge := func(f File) bool { return HasConflictMarkers(f.Data) && !HasConflictMarkers(base.Data) }
	switch {
	case ours.Same(theirs):
		return Outcome{File: ours}
	case midMerge(ours), midMerge(theirs):
		return conflict(MidMerge)
	case ours.Exists && theirs.Exists && ours.IsLink() != theirs.IsLink():
		return conflict(TypesDiffer)
	case theirs.Same(base):
		return Outcome{File: ours}
	case ours.Same(base):
		return Outcome{File: theirs.InFormOf(ours)}
	case !ours.Exists:
		return conflict(DeletedByUs)
	case !theirs.Exists:
		return conflict(DeletedByThem)
	}
	merged := ours
	var offsets []int
	switch {
	case theirs.SameData(ours), theirs.SameData(base):
	case ours.SameData(base):
		merged.Data = theirs.Data
	case !base.Exists:
		return conflict(NoBase)
	case !base.IsText() || !ours.IsText() || !theirs.IsText():
		return conflict(EditedDifferently)
	case winner == Theirs:
		merged.Data, offsets = prose.Merge(Plain(base.Data), Plain(theirs.Data), Plain(ours.Data))
	default:
		text := Plain(ours.Data)
		if merged.Data, offsets = prose.Merge(Plain(base.Data), text, Plain(theirs.Data)); offsets != nil && winner == Neither {
			return conflict(EditedDifferently, linesAt(text, offsets)...)
		}
	}
	if ours.Runs() == base.Runs() {
		merged = merged.WithRunBit(theirs.Runs())
	}
	return Outcome{File: merged.InFormOf(ours), Overruled: offsets != nil && winner == Theirs}
}

// linesAt returns the distinct lines of some ascending offsets.
func linesAt(text string, offsets []int) (lines []int) {
	line, counted := 1, 0
	for _, offset := range offsets {
		offset = min(offset, max(len(text)-1, 0))
		line, counted = line+strings.Count(text[counted:offset], "\n"), offset
		lines = append(lines, line)
	}
	return slices.Compact(lines)
}

// Conflicts reports whether what two sides did to a file cannot be joined.
func Conflicts(base, ours, theirs File) bool {
	return files(base, ours, theirs, Neither).Conflict != ""
}
