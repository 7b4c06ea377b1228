package corpus

import (
	"bytes"
	"errors"
	"unicode/utf8"

	"github.com/sourcegraph/conc/iter"
	"golang.org/x/text/encoding/unicode"

	"dedupe/segment"
)

const byteOrderMark = "\ufeff"

var (
	errBinary   = errors.New("it holds NUL bytes")
	errEncoding = errors.New("neither UTF-8 nor UTF-16")
)

func (c *Corpus) readAll(paths []string) {
	files, skipped := make([]*File, len(paths)), make([]*Skipped, len(paths))
	iter.ForEachIdx(paths, func(n int, p *string) { files[n], skipped[n] = c.admit(*p) })
	for n := range paths {
		if skipped[n] != nil {
			c.Skipped = append(c.Skipped, *skipped[n])
		} else {
			c.Files = append(c.Files, files[n])
		}
	}
}

// admit reads and parses p unless it is to be skipped, cheapest test first.
func (c *Corpus) admit(p string) (*File, *Skipped) {
	if skipped := c.skipByPath(p); skipped != nil {
		return nil, skipped
	}
	f, skipped := c.read(p)
	if skipped != nil {
		return nil, skipped
	}
	if err := c.parse(f); err != nil {
		return nil, &Skipped{p, reasonLimit, err.Error()}
	}
	return f, c.skipByContent(f)
}

// read returns a file whose Doc holds only its Source.
func (c *Corpus) read(p string) (*File, *Skipped) {
	raw, err := c.disk.Read(p)
	f := &File{Path: p, Doc: &segment.Document{}, raw: raw}
	if err == nil {
		f.Doc.Source, f.Transcoded, err = decode(raw)
	}
	if err == nil {
		return f, nil
	}
	reason, known := map[error]string{
		errIrregular: reasonIrregular, errTooLarge: reasonLimit, errBinary: reasonBinary, errEncoding: reasonEncoding,
	}[err]
	if !known {
		reason = reasonUnreadable
	}
	return nil, &Skipped{p, reason, cause(err)}
}

func (c *Corpus) parse(f *File) (err error) {
	if f.Doc, err = segment.Parse(f.Path, f.Doc.Source); err != nil {
		return err
	}
	f.Aliases, f.Managed = c.aliases(f.Path), managedRegions(f.Doc)
	c.assignRole(f)
	return nil
}

// decode returns raw as UTF-8.
func decode(raw []byte) (text []byte, transcoded bool, err error) {
	text = raw
	if order, ok := utf16Order(raw); ok {
		text, err = unicode.UTF16(order, unicode.UseBOM).NewDecoder().Bytes(raw)
		if transcoded = true; err != nil || len(raw)%2 != 0 {
			return nil, false, errEncoding
		}
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, false, errBinary
	}
	if !utf8.Valid(text) {
		return nil, false, errEncoding
	}
	return text, transcoded, nil
}

// utf16Order recognises UTF-16 by its byte order mark, or by an opening of
// printable ASCII with a NUL beside each character.
func utf16Order(raw []byte) (unicode.Endianness, bool) {
	const sample = 16
	asciiAt := func(offset int) bool {
		for n := 0; n < sample; n += 2 {
			if b := raw[n+offset]; raw[n+1-offset] != 0 || b >= utf8.RuneSelf || b < '\t' {
				return false
			}
		}
		return true
	}
	if bytes.HasPrefix(raw, []byte{0xff, 0xfe}) || len(raw) >= sample && asciiAt(0) {
		return unicode.LittleEndian, true
	}
	return unicode.BigEndian, bytes.HasPrefix(raw, []byte{0xfe, 0xff}) || len(raw) >= sample && asciiAt(1)
}
