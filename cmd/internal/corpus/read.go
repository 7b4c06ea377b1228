package corpus

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/sourcegraph/conc/iter"

	"dedupe/cmd/internal/textfile"
	"dedupe/segment"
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
	if skipped := c.SkipByPath(p); skipped != nil {
		return nil, skipped
	}
	if err := checkName(p); err != nil {
		return nil, &Skipped{p, reasonEncoding, err.Error()}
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
	var text []byte
	if err == nil {
		text, err = textfile.Decode(raw)
	}
	if err == nil {
		f := &File{Path: p, Doc: &segment.Document{Source: text}, Transcoded: !bytes.Equal(bytes.TrimPrefix(raw, []byte(textfile.Mark)), text), raw: raw}
		if !f.Transcoded {
			f.Doc.Source = raw // with its mark, so that offsets are those on disk
		}
		return f, nil
	}
	return nil, unusable(p, err)
}

// checkName refuses a path that JSON, and so any report or artifact, would alter.
func checkName(p string) error {
	if !utf8.ValidString(p) {
		return fmt.Errorf("the name %q is not UTF-8; rename it", p)
	}
	return nil
}

func unusable(p string, err error) *Skipped {
	for known, reason := range map[error]string{
		textfile.ErrIrregular: reasonIrregular, textfile.ErrTooLarge: reasonLimit, textfile.ErrBinary: reasonBinary, textfile.ErrEncoding: reasonEncoding,
	} {
		if errors.Is(err, known) {
			return &Skipped{p, reason, cause(err)}
		}
	}
	return &Skipped{p, reasonUnreadable, cause(err)}
}

func (c *Corpus) parse(f *File) (err error) {
	if f.Doc, err = segment.Parse(f.Path, f.Doc.Source); err != nil {
		return err
	}
	f.Aliases, f.Managed = c.aliases(f.Path), managedRegions(f.Doc)
	c.assignRole(f)
	return nil
}
