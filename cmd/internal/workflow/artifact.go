package workflow

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/lockedfile"

	"dedupe/cmd/internal/textfile"
)

// artifactSchema is the format version of the manifest, verdicts and decisions.
const artifactSchema = 1

// maxArtifactBytes has room for the verdicts on the most pairs that --exhaustive allows.
const maxArtifactBytes = 512 << 20

// ErrNoArtifact is wrapped when a phase has not been run.
var ErrNoArtifact = errors.New("has not been run here")

// An artifact is a file that one phase leaves for the next.
type artifact struct{ name, phase string }

var (
	manifestArtifact  = artifact{"manifest.jsonl", "setup"}
	verdictsArtifact  = artifact{"verdicts.json", "analyze"}
	decisionsArtifact = artifact{"decisions.json", "report"}
)

// versioned opens every artifact.
type versioned struct {
	Schema int `json:"schema"`
}

func (v versioned) schema() int { return v.Schema }

// readArtifact decodes the first JSON value of an artifact.
func readArtifact[T interface{ schema() int }](w Workspace, a artifact) (T, error) {
	var value T
	path := filepath.Join(w.state, a.name)
	data, err := textfile.ReadBytes(path, maxArtifactBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return value, refusal("%s %w; run `%s` first", a.phase, ErrNoArtifact, w.Command(a.phase))
	}
	if err != nil {
		return value, refusal("%s: %w; remove it and run `%s`", path, err, w.Command(a.phase))
	}
	err = json.NewDecoder(bytes.NewReader(data)).Decode(&value)
	switch {
	case value.schema() > artifactSchema:
		return value, refusal("%s has format %d, from a newer dedupe; upgrade, or remove the file and run `%s`", path, value.schema(), w.Command(a.phase))
	case err != nil || value.schema() < 1:
		return value, refusal("%s is damaged; remove it and run `%s`", path, w.Command(a.phase))
	}
	return value, nil
}

func (w Workspace) writeState(name string, write func(io.Writer) error) error {
	if err := w.CheckState(); err != nil {
		return err
	}
	if err := os.MkdirAll(w.state, 0o777); err != nil {
		return Failure{fmt.Errorf("%w; dedupe keeps its artifacts there, so make it writable", err)}
	}
	return ReplaceFile(filepath.Join(w.state, name), write)
}

// digestOf identifies a value by its JSON.
func digestOf[T any](value T) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("an artifact cannot be encoded: %v", err))
	}
	return hexDigest(data)
}

// ReplaceFile leaves path wholly old or wholly new.
func ReplaceFile(path string, write func(io.Writer) error) error {
	err := textfile.Replace(path, 0o666, func(w io.Writer) error { return Buffered(w, write) })
	if err == nil {
		return nil
	}
	if onPath, ok := errors.AsType[*os.PathError](err); ok {
		err = onPath.Err
	}
	return Failure{fmt.Errorf("cannot write %s: %w; check the folder's permissions and free space", path, err)}
}

// A Refusal is an error after which nothing has changed.
type Refusal struct{ error }

// A Failure is an error that a write met.
type Failure struct{ error }

func (r Refusal) Unwrap() error { return r.error }

func refusal(format string, args ...any) error { return Refusal{fmt.Errorf(format, args...)} }

// WriteBytes adapts data to [ReplaceFile].
func WriteBytes(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// Buffered calls write with a buffer in front of w.
func Buffered(w io.Writer, write func(io.Writer) error) error {
	buffer := bufio.NewWriterSize(w, 64<<10)
	return cmp.Or(write(buffer), buffer.Flush())
}

// WriteJSON adapts a value to [ReplaceFile], as one line of JSON.
func WriteJSON[T any](value T) func(io.Writer) error {
	return func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		return encoder.Encode(value)
	}
}

// Lock waits until no other command is changing decisions or the baseline. Where
// no lock can be had, as on a read-only disk, the caller goes on without one.
func (w Workspace) Lock() (unlock func()) {
	if w.state != "" && os.MkdirAll(w.state, 0o777) == nil {
		if unlock, err := lockedfile.MutexAt(filepath.Join(w.state, "lock")).Lock(); err == nil {
			return unlock
		}
	}
	return func() {}
}
