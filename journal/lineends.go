package journal

import "bytes"

var lf, crlf = []byte("\n"), []byte("\r\n")

// inLineEndsOf returns f as it would be had it always had the line ends of now,
// which git converts on a checkout or stash. It returns f itself unless now has
// one kind of line end and the written file had another. The edits are copies.
func (f *file) inLineEndsOf(now []byte) *file {
	var end []byte
	switch bytes.Count(now, crlf) {
	case 0:
		end = lf
	case bytes.Count(now, lf):
		end = crlf
	}
	convert := func(text []byte) []byte { return bytes.ReplaceAll(bytes.ReplaceAll(text, crlf, lf), lf, end) }
	written := f.with(edit.live).Data
	if end == nil || !bytes.Contains(now, lf) || bytes.Contains(now, []byte{0}) || bytes.Equal(convert(written), written) {
		return f
	}
	g, from := *f, 0
	g.Old.Data, g.Edits, g.Verified.Data = nil, nil, convert(f.Verified.Data)
	for _, e := range f.Edits {
		g.Old.Data = append(g.Old.Data, convert(f.Old.Data[from:e.Start])...)
		old := convert(f.Old.Data[e.Start:e.End])
		from, e.Start, e.End, e.Text = e.End, len(g.Old.Data), len(g.Old.Data)+len(old), convert(e.Text)
		g.Old.Data, g.Edits = append(g.Old.Data, old...), append(g.Edits, e)
	}
	g.Old.Data = append(g.Old.Data, convert(f.Old.Data[from:])...)
	return &g
}
