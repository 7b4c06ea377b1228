package journal

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"

	"go.etcd.io/bbolt"
)

// The layout of a page in bbolt's file format 2.
const (
	metaPages   = 2
	pageHeader  = 16
	pageElement = 16
)

// checkPages proves that every page has exactly one use and every element lies
// within its page. A damaged link can otherwise send bbolt into a loop, or have
// it overwrite live data. Tx.Check will not do: it follows such links itself,
// on a goroutine whose faults cannot be caught.
func checkPages(tx *bbolt.Tx, raw *os.File) error {
	info, err := raw.Stat()
	if err != nil {
		return err
	}
	if info.Size() < tx.Size() {
		return errors.New("it is truncated")
	}
	size := tx.DB().Info().PageSize
	w := pageWalk{tx: tx, raw: raw, size: size, used: make([]bool, int(tx.Size())/size)}
	if err := w.visit(uint64(tx.Cursor().Bucket().Root()), nil); err != nil {
		return err
	}
	b := tx.Bucket([]byte(bucketName))
	if b == nil {
		return errors.New("it holds no journal")
	}
	if b.Root() != 0 { // a small bucket lives inside its parent's page
		if err := w.visit(uint64(b.Root()), nil); err != nil {
			return err
		}
	}
	return w.checkTheRestIsFree()
}

type pageWalk struct {
	tx   *bbolt.Tx
	raw  *os.File
	size int
	used []bool
}

func badPage(id uint64) error { return fmt.Errorf("page %d is not what it should be", id) }

type page struct {
	kind            string
	elements, pages int
}

// claim marks a page and its overflow as used.
func (w *pageWalk) claim(id uint64) (page, error) {
	if id < metaPages || id >= uint64(len(w.used)) {
		return page{}, badPage(id)
	}
	var ownID [8]byte
	if _, err := w.raw.ReadAt(ownID[:], int64(id)*int64(w.size)); err != nil || binary.NativeEndian.Uint64(ownID[:]) != id {
		return page{}, badPage(id)
	}
	p, err := w.tx.Page(int(id))
	if err != nil || p.OverflowCount < 0 || p.OverflowCount >= len(w.used)-int(id) {
		return page{}, badPage(id)
	}
	for i := int(id); i <= int(id)+p.OverflowCount; i++ {
		if w.used[i] || w.free(i) {
			return page{}, badPage(id)
		}
		w.used[i] = true
	}
	return page{p.Type, p.Count, p.OverflowCount + 1}, nil
}

func (w *pageWalk) free(id int) bool {
	p, err := w.tx.Page(id)
	return err == nil && p.Type == "free"
}

// visit checks a page and those below it. Unless first is nil, it is the key
// under which the parent lists the page.
func (w *pageWalk) visit(id uint64, first []byte) error {
	p, err := w.claim(id)
	if err != nil {
		return err
	}
	body := io.NewSectionReader(w.raw, int64(id)*int64(w.size)+pageHeader, int64(p.pages)*int64(w.size)-pageHeader)
	table := make([]byte, p.elements*pageElement)
	if _, err := body.ReadAt(table, 0); err != nil || len(table) == 0 {
		return badPage(id)
	}
	for at := 0; at < len(table); at += pageElement {
		word := func(i int) int64 { return int64(binary.NativeEndian.Uint32(table[at+4*i:])) }
		offset, keySize, valueSize := word(0), word(1), int64(0) // in a branch; the child follows
		if p.kind == "leaf" {
			offset, keySize, valueSize = word(1), word(2), word(3) // after the flags
		} else if p.kind != "branch" {
			return badPage(id)
		}
		if int64(at)+offset+keySize+valueSize > body.Size() {
			return badPage(id)
		}
		key := make([]byte, keySize)
		if _, err := body.ReadAt(key, int64(at)+offset); err != nil || at == 0 && first != nil && !bytes.Equal(key, first) {
			return badPage(id)
		}
		if p.kind == "branch" {
			if err := w.visit(binary.NativeEndian.Uint64(table[at+8:]), key); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *pageWalk) checkTheRestIsFree() error {
	lists, free := 0, 0
	for id := metaPages; id < len(w.used); id++ {
		if w.free(id) {
			free++
		} else if !w.used[id] {
			if p, err := w.claim(uint64(id)); err != nil || p.kind != "freelist" {
				return badPage(uint64(id))
			}
			lists++
		}
	}
	if lists != 1 || free != w.tx.DB().Stats().FreePageN {
		return errors.New("its list of free pages is wrong")
	}
	return nil
}
