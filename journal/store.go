package journal

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

const (
	// A journal moves to syncFormat with its first sync or run bit, which a
	// reader of firstFormat would undo only in part, and to linkFormat with its
	// first deletion or symbolic link.
	firstFormat = 1
	syncFormat  = 2
	linkFormat  = 3

	bucketName = "journal"
	headerKey  = "header"
	// lockWait outlasts a passing `dedupe log` and is still no wait to a person.
	lockWait = 300 * time.Millisecond
)

// The header counts the applies, so that a lost record is noticed.
type header struct{ Version, Applies int }

func recordKey(number int) string { return fmt.Sprintf("apply/%08d", number) }
func filesKey(number int) string  { return fmt.Sprintf("files/%08d", number) }

// A store is the open journal. bbolt's lock on it is the lock on the work tree.
type store struct {
	path    string
	db      *bbolt.DB
	raw     *os.File  // the file under db
	records []*record // oldest first
}

type access int

const (
	readOnly access = iota
	readWrite
	createIfAbsent
)

// openStore locks and checks the journal. One that does not exist reads as empty.
func openStore(gitDir string, how access) (*store, error) {
	s := &store{path: filepath.Join(gitDir, "dedupe", "journal.db")}
	info, err := os.Stat(s.path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && how != createIfAbsent:
		return s, nil
	case errors.Is(err, fs.ErrNotExist):
		if err := createStore(s.path); err != nil {
			return nil, fail("cannot create the journal %s: %v; no file was changed, so fix that and run the command again", s.path, cause(err))
		}
	case err == nil && info.Size() == 0: // bbolt would start afresh
		return nil, s.damaged(errors.New("it is empty"))
	}
	err = shielded(func() error { return s.open(how) })
	if err == nil {
		return s, nil
	}
	s.close()
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, refuse("another dedupe is using %s; run the command again when it has finished", s.path)
	}
	if errors.Is(err, ErrRefused) {
		return nil, err
	}
	if s.raw == nil {
		return nil, fail("cannot open the journal %s: %v; fix that and run the command again", s.path, cause(err))
	}
	return nil, s.damaged(err)
}

// createStore builds the journal under another name, so that a crash cannot
// leave one that looks truncated.
func createStore(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	gitDir, err := os.OpenRoot(filepath.Dir(filepath.Dir(path)))
	if err != nil {
		return err
	}
	defer gitDir.Close()
	temp := filepath.Join("dedupe", "journal-"+rand.Text()+".tmp")
	defer func() { _ = gitDir.Remove(temp) }()
	db, err := bbolt.Open(filepath.Join(gitDir.Name(), temp), 0o600, nil)
	if err != nil {
		return err
	}
	err = commit(db, func(b *bbolt.Bucket) error { return put(b, headerKey, header{Version: firstFormat}) })
	if err := errors.Join(err, db.Close()); err != nil {
		return err
	}
	// If it exists by now another process made it, and the lock decides between us.
	if err := renameNew(gitDir, temp, filepath.Join("dedupe", filepath.Base(path))); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return errors.Join(syncFolder(gitDir, "dedupe"), syncFolder(gitDir, "."))
}

func (s *store) open(how access) (err error) {
	s.db, err = bbolt.Open(s.path, 0o600, &bbolt.Options{
		Timeout: lockWait, ReadOnly: how == readOnly, PreLoadFreelist: true,
		OpenFile: func(name string, flag int, mode fs.FileMode) (_ *os.File, err error) {
			s.raw, err = os.OpenFile(name, flag, mode)
			return s.raw, err
		},
	})
	if err != nil {
		return err
	}
	return s.db.View(func(tx *bbolt.Tx) error {
		if err := checkPages(tx, s.raw); err != nil {
			return err
		}
		b := tx.Bucket([]byte(bucketName))
		h, err := get[header](b, headerKey)
		if err != nil {
			return err
		}
		if h.Version < firstFormat || h.Version > linkFormat {
			return refuse("the journal %s has format %d and this dedupe reads up to format %d; use a newer dedupe", s.path, h.Version, linkFormat)
		}
		for number := 1; number <= h.Applies; number++ {
			r, err := get[record](b, recordKey(number))
			if err != nil {
				return err
			}
			s.records = append(s.records, &r)
		}
		return nil
	})
}

// close can drop its errors: every commit has been synced.
func (s *store) close() {
	if s.db != nil {
		_ = s.db.Close()
	} else if s.raw != nil { // bbolt panicked while opening
		_ = s.raw.Close()
	}
}

func (s *store) damaged(err error) error {
	return fail("the journal %s is damaged (%v); no file was changed. Undo with git instead (%s shows what is not committed), "+
		"then move the journal away so that dedupe can start a new one", s.path, err, statusCommand)
}

func (s *store) files(r *record) (files []*file, err error) {
	err = shielded(func() error {
		return s.db.View(func(tx *bbolt.Tx) (err error) {
			files, err = get[[]*file](tx.Bucket([]byte(bucketName)), filesKey(r.Number))
			return err
		})
	})
	if err != nil {
		return nil, s.damaged(err)
	}
	return files, nil
}

// save stores a record and, unless they are nil, its files, all or nothing.
func (s *store) save(r *record, files []*file) error {
	version := max(firstFormat, r.Format)
	for _, earlier := range s.records {
		version = max(version, earlier.Format)
	}
	err := step("journal", func() error {
		return commit(s.db, func(b *bbolt.Bucket) error {
			err := errors.Join(
				put(b, headerKey, header{version, max(r.Number, len(s.records))}),
				put(b, recordKey(r.Number), r))
			if err != nil || files == nil {
				return err
			}
			return put(b, filesKey(r.Number), files)
		})
	})
	if err != nil {
		return fail("cannot write the journal %s: %v", s.path, cause(err))
	}
	return nil
}

func commit(db *bbolt.DB, write func(*bbolt.Bucket) error) error {
	return shielded(func() error {
		err := db.Update(func(tx *bbolt.Tx) error {
			b, err := tx.CreateBucketIfNotExists([]byte(bucketName))
			if err != nil {
				return err
			}
			return write(b)
		})
		if err == nil {
			// bbolt silently falls back on the previous commit when the newest meta
			// page is damaged. An empty commit makes the two the same. The data is
			// durable whether or not it succeeds.
			_ = db.Update(func(*bbolt.Tx) error { return nil })
		}
		return err
	})
}

// seal is stored before each value: bbolt has no checksum on data pages.
func seal(key string, value []byte) []byte {
	h := sha256.New()
	h.Write([]byte(key))
	h.Write(value)
	return h.Sum(nil)
}

func put[T any](b *bbolt.Bucket, key string, value T) error {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(value); err != nil {
		return err
	}
	return b.Put([]byte(key), append(seal(key, encoded.Bytes()), encoded.Bytes()...))
}

func get[T any](b *bbolt.Bucket, key string) (value T, err error) {
	stored := b.Get([]byte(key))
	if len(stored) < sha256.Size || !bytes.Equal(stored[:sha256.Size], seal(key, stored[sha256.Size:])) {
		return value, fmt.Errorf("%s is missing or fails its checksum", key)
	}
	err = gob.NewDecoder(bytes.NewReader(stored[sha256.Size:])).Decode(&value)
	return value, err
}

// shielded turns the panics and memory faults with which bbolt meets a damaged
// file into errors.
func shielded(do func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%v", r)
		}
	}()
	return do()
}
