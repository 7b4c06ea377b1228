package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// artifactSchema is the format version of the manifest, verdicts and decisions.
const artifactSchema = 1

// errNoArtifact is wrapped when a phase has not been run.
var errNoArtifact = errors.New("has not been run here")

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
func readArtifact[T interface{ schema() int }](w workspace, a artifact) (T, error) {
	var value T
	path := filepath.Join(w.state, a.name)
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return value, refusal("%s %w; run `%s` first", a.phase, errNoArtifact, w.command(a.phase))
	}
	if err != nil {
		return value, refusal("%w; fix that, or remove the file and run `%s`", err, w.command(a.phase))
	}
	defer f.Close()
	err = json.NewDecoder(f).Decode(&value)
	switch {
	case value.schema() > artifactSchema:
		return value, refusal("%s has format %d, from a newer dedupe; upgrade, or remove the file and run `%s`", path, value.schema(), w.command(a.phase))
	case err != nil || value.schema() < 1:
		return value, refusal("%s is damaged; remove it and run `%s`", path, w.command(a.phase))
	}
	return value, nil
}

func (w workspace) writeState(name string, write func(io.Writer) error) error {
	if err := w.checkState(); err != nil {
		return err
	}
	if err := os.MkdirAll(w.state, 0o777); err != nil {
		return failure("%w; dedupe keeps its artifacts there, so make it writable", err)
	}
	return replaceFile(filepath.Join(w.state, name), write)
}

func writeArtifact[T any](w workspace, a artifact, value T) error {
	return w.writeState(a.name, func(out io.Writer) error { return newEncoder(out).Encode(value) })
}

func newEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}

// digestOf identifies a value by its JSON.
func digestOf[T any](value T) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("an artifact cannot be encoded: %v", err))
	}
	return hexDigest(data)
}
