// Package textfile turns files into text: by their byte-order mark, else as UTF-8.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The reasons why a file cannot be used. None names the file.
var (
	ErrEncoding  = errors.New("neither UTF-8 nor UTF-16 with a byte-order mark; save it as UTF-8")
	ErrBinary    = errors.New("it holds NUL bytes; if it is text, save it as UTF-8")
	ErrIrregular = errors.New("not a regular file")
	ErrTooLarge  = errors.New("larger than")
)

// Mark is the byte-order mark in UTF-8.
const Mark = "\ufeff"

// Decode returns raw as UTF-8, without a byte-order mark. The result may share raw's bytes.
func Decode(raw []byte) ([]byte, error) {
	if utf8.Valid(raw) && bytes.IndexByte(raw, 0) < 0 {
		return bytes.TrimPrefix(raw, []byte(Mark)), nil // nearly every file, and the library would copy it
	}
	// Behind a UTF-8 mark the library would replace bad bytes instead of refusing them.
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), bytes.TrimPrefix(raw, []byte(Mark)))
	switch {
	case bytes.IndexByte(text, 0) >= 0:
		return nil, ErrBinary
	case err != nil, bytes.ContainsRune(text, utf8.RuneError) && !utf8.Valid(raw): // broken UTF-16 is replaced too
		return nil, ErrEncoding
	}
	return text, nil
}

// TooLarge is the error for something past a limit in bytes.
func TooLarge(limit int) error {
	return fmt.Errorf("%w %d MiB", ErrTooLarge, limit>>20)
}

// ReadBytes returns a regular file of at most limit bytes, a whole number of
// MiB. It looks before it opens, because opening a FIFO blocks.
func ReadBytes(name string, limit int) ([]byte, error) {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, ErrIrregular
	case info.Size() > int64(limit):
		return nil, TooLarge(limit)
	}
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // else os.Open sets and clears that flag, in four more calls
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, info.Size())
	_, err = io.ReadFull(file, data)
	return data, err
}

// ReadAll decodes a stream of at most limit bytes, such as stdin or a pipe.
func ReadAll(r io.Reader, limit int) ([]byte, error) {
	raw, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	switch {
	case err != nil:
		return nil, err
	case len(raw) > limit:
		return nil, TooLarge(limit)
	}
	return Decode(raw)
}

// Read is [ReadBytes] and then [Decode].
func Read(name string, limit int) ([]byte, error) {
	raw, err := ReadBytes(name, limit)
	if err != nil {
		return nil, err
	}
	return Decode(raw)
}
