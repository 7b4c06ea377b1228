package history

import (
	"errors"
	"os"

	"dedupe/cmd/internal/git"
	"dedupe/cmd/internal/textfile"
)

const maxFileSize = 2 << 20

var errTooLarge = errors.New("too much text to trace")

// A library reads texts, each once.
type library struct {
	root  *os.Root
	blobs *git.Blobs
	texts map[string]string // by blob, or by "/" and path
}

func (l *library) working(path string) (string, error) {
	return l.load("/"+path, func() ([]byte, error) {
		if info, err := l.root.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxFileSize {
			return nil, errors.Join(errTooLarge, err)
		}
		return l.root.ReadFile(path)
	})
}

func (l *library) blob(hash string) (string, error) {
	return l.load(hash, func() ([]byte, error) { return l.blobs.Read(hash, maxFileSize) })
}

func (l *library) load(key string, read func() ([]byte, error)) (string, error) {
	if t, ok := l.texts[key]; ok {
		return t, nil
	}
	data, err := read()
	if err == nil {
		data, err = textfile.Decode(data)
	}
	if err != nil {
		return "", err
	}
	l.texts[key] = string(data)
	return l.texts[key], nil
}
