package carry

import (
	"io/fs"
	"slices"

	"dedupe/cmd/internal/merge"
	"dedupe/journal"
)

// lastSynced returns the sync that left a file as it is, and what the file was before it.
func lastSynced(syncs []journal.Change, now merge.File) (n int, before merge.File) {
	n = slices.IndexFunc(syncs, func(c journal.Change) bool {
		text, err := c.New()
		runsAsWritten := c.RunBit == 0 || now.Runs() == (c.RunBit == journal.RunBitSet)
		return err == nil && c.Becomes == typeOf(now) && runsAsWritten && merge.Plain(string(text)) == merge.Plain(now.Data)
	})
	if n < 0 || syncs[n].Was == journal.Absent {
		return n, merge.File{}
	}
	before = regular(string(syncs[n].Old))
	if syncs[n].Was == journal.Symlink {
		before.Mode = fs.ModeSymlink
	}
	return n, before.WithRunBit(syncs[n].RunBit == journal.RunBitClear || syncs[n].RunBit == 0 && now.Runs())
}

// syncedAlone reports whether recent syncs, and nothing else, made one version of a file into another.
func (p *Plan) syncedAlone(path string, before, after merge.File) bool {
	if p.Synced == nil {
		return false
	}
	for syncs := p.Synced(path); ; {
		var n int
		if n, after = lastSynced(syncs, after); n < 0 || after.Same(before) {
			return n >= 0
		}
		syncs = syncs[n+1:]
	}
}
