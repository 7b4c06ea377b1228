package journal

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"go.etcd.io/bbolt"
)

var everyBit = flag.Bool("every-bit", false, "flip every bit of the journal's page headers and tables, not a sample")

// TestDamagedJournal wants an error that changes nothing, or a perfect rollback.
func TestDamagedJournal(t *testing.T) {
	w := newTree(t)
	for range 12 { // enough for a branch page
		w.apply(w.changes()...)
		w.rollback(Undo{})
	}
	before := w.snapshot()
	w.apply(w.changes()...)
	applied, intact := w.snapshot(), []byte(w.read(".git/dedupe/journal.db"))
	intact = intact[:usedBytes(w)]
	log, err := Log(w.root)
	w.must(err)
	texts := map[string]string{}
	for _, name := range log[len(log)-1].Paths {
		texts[name] = w.read(name)
	}

	noticed := 0
	try := func(what string, damaged []byte) {
		w.must(os.Remove(w.journal())) // a new file, since a panic in bbolt.Open leaks its lock
		w.must(os.WriteFile(w.journal(), damaged, 0o600))
		if _, err := Rollback(w.root, Undo{}); err != nil {
			noticed++
			w.wantError(fmt.Errorf("%s: %w", what, err), nil, "journal.db is damaged")
			w.wantSnapshot(applied)
			return
		}
		if !reflect.DeepEqual(w.snapshot(), before) {
			t.Fatalf("%s: the rollback left %q", what, w.snapshot())
		}
		if after, err := Log(w.root); err == nil && len(after) != len(log) {
			t.Fatalf("%s: the log has %d entries", what, len(after))
		}
		for name, text := range texts {
			w.write(name, text)
		}
	}
	pageSize := os.Getpagesize()
	for size := 0; size < len(intact); size += pageSize / 2 {
		try(fmt.Sprint("cut to ", size), intact[:size])
	}
	if want := len(intact) / (pageSize / 2); noticed != want {
		t.Errorf("%d of %d cuts were noticed", noticed, want)
	}
	flip := func(bit int) {
		damaged := bytes.Clone(intact)
		damaged[bit/8] ^= 1 << (bit % 8)
		try(fmt.Sprint("bit ", bit), damaged)
	}
	stride := 61
	if *everyBit {
		stride = 1
	}
	for start := 0; start < len(intact); start += pageSize {
		zeroed := bytes.Clone(intact)
		clear(zeroed[start : start+pageSize])
		try(fmt.Sprint("zeroed at ", start), zeroed)
		for bit := start / pageSize % stride; bit < 128*8; bit += stride {
			flip(start*8 + bit)
		}
	}
	for at := range intact {
		if bytes.HasPrefix(intact[at:], []byte("Only in A")) {
			flip(at * 8)
		}
	}
}

func usedBytes(w *tree) (size int64) {
	db, err := bbolt.Open(w.journal(), 0, &bbolt.Options{ReadOnly: true})
	w.must(err)
	defer db.Close()
	w.must(db.View(func(tx *bbolt.Tx) error { size = tx.Size(); return nil }))
	return size
}

func TestALostMetaPageDoesNotLoseAnInterruptedApply(t *testing.T) {
	for page := range metaPages {
		w := newTree(t)
		before := w.snapshot()
		if !kill(t, w, job{Root: w.root}, 16) {
			t.Fatal("not killed")
		}
		data := []byte(w.read(".git/dedupe/journal.db"))
		clear(data[page*os.Getpagesize():][:os.Getpagesize()])
		w.must(os.WriteFile(w.journal(), data, 0o600))
		w.rollback(Undo{})
		w.wantSnapshot(before)
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	w := newTree(t)
	w.apply(w.changes()...)
	db, err := bbolt.Open(w.journal(), 0, nil)
	w.must(err)
	w.must(commit(db, func(b *bbolt.Bucket) error { return put(b, headerKey, header{Version: linkFormat + 1}) }))
	w.must(db.Close())
	w.wantRollbackRefused(Undo{}, "newer dedupe")
}

// The sample was written by format 1 and must never be regenerated: the fixture's
// changes were applied, then a rollback of "fix" was killed after its write.
func TestFormat1StaysReadable(t *testing.T) {
	sample, err := os.ReadFile("../testdata/formats/journal-v1.db")
	w := newTree(t)
	w.must(err)
	before := w.snapshot()
	w.write(".git/dedupe/journal.db", string(sample))
	w.replace("a/one.md", steps, pointer)
	w.write("b/two.md", strings.Replace(textB, steps, pointer, 1))
	w.write(shared, steps)

	log, err := Log(w.root)
	w.must(err)
	w.wantEntry(log[0], "1 rollback unfinished [fix move] back=[] paths="+allPaths+" kept=[]")
	w.wantError(Check(w.root), ErrRefused, "dedupe rollback 1 --finding fix")
	w.rollback(Undo{})
	w.wantSnapshot(before)
}
