package carry

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/textfile"
	"dedupe/cmd/internal/worddiff"
)

// A mirrored is one file of a [[mirror]], in its source and in each copy.
type mirrored struct {
	source    string
	copies    []string
	out, back *strings.Replacer // from the source's terms to the copies', and back
}

// sourceOf returns the file that a [[mirror]] makes a file a copy of.
func (p *Plan) sourceOf(file string) (string, bool) {
	for _, m := range p.Mirrors {
		for _, folder := range m.Copies {
			if corpus.Within(file, folder) {
				return path.Join(m.Source, corpus.Below(file, folder)), true
			}
		}
	}
	return "", false
}

// checkMirrors adds an edit for each mirrored file that would be out of step even with every other edit carried.
func (p *Plan) checkMirrors() {
	if len(p.Mirrors) == 0 {
		return
	}
	files := p.drafts(p.Edits)
	for _, m := range p.Mirrors {
		names := map[string]bool{}
		for _, file := range slices.Concat(p.Paths, slices.Collect(maps.Keys(files))) {
			for _, folder := range append([]string{m.Source}, m.Copies...) {
				if corpus.Within(file, folder) {
					names[corpus.Below(file, folder)] = true
				}
			}
		}
		file := mirrored{out: corpus.Replacer(m.Replace, false), back: corpus.Replacer(m.Replace, true)}
		for _, name := range slices.Sorted(maps.Keys(names)) {
			file.source, file.copies = path.Join(m.Source, name), nil
			for _, folder := range m.Copies {
				file.copies = append(file.copies, path.Join(folder, name))
			}
			if e := p.reflect(file, files, nil); len(e.Copies) > 0 {
				p.Edits = append(p.Edits, e)
			}
		}
	}
}

// reflect brings the drafts of one mirrored file into step: edits to the copies
// reach the source, and the source reaches every copy. It returns what that
// took. If allowed is not nil, only its patches are made.
func (p *Plan) reflect(m mirrored, files map[string]*draft, allowed []Copy) *Edit {
	e := &Edit{Place: Place{m.source, 1, 1}, Declared: true, mirrored: &m}
	note := func(file string, state State, reason string) {
		if corpus.Matches(p.Except, file) || corpus.Matches(p.Except, m.source) {
			state, reason = Skipped, reasonExcept
		}
		e.Copies = append(e.Copies, Copy{Place: Place{file, 1, 1}, State: state, Reason: reason})
	}
	source, err := p.open(m.source, files)
	if err != nil {
		if !errors.Is(err, textfile.ErrIrregular) {
			note(m.source, Conflict, err.Error())
		}
		return e
	}
	copies := map[string]*draft{}
	for _, file := range m.copies {
		switch d, err := p.open(file, files); {
		case errors.Is(err, textfile.ErrIrregular), errors.Is(err, corpus.ErrNotCommitted): // a link needs no syncing
		case err != nil:
			note(file, Conflict, err.Error())
		case source.missing && source.text == "" && !d.missing:
			note(file, Conflict, "its source, "+m.source+", does not exist; delete the copy or add the source")
		case !source.missing || source.text != "":
			copies[file] = d
		}
	}
	merged, rival := p.merge(m, plain(source.text), copies)
	if rival != "" {
		note(rival, Conflict, reasonEdited)
		return e
	}
	write := func(file string, d *draft, text string) {
		if text = inFormOf(d, text, source.text); text == d.text && d.runs == source.runs && !d.missing {
			return
		}
		note(file, Patch, "")
		c := &e.Copies[len(e.Copies)-1]
		if c.State != Patch || allowed != nil && !slices.ContainsFunc(allowed, func(c Copy) bool { return c.Path == file && c.State == Patch }) {
			return
		}
		switch {
		case d.missing:
			c.Reason = "missing"
		case text == d.text:
			c.Reason = "run bit"
		case e.Old+e.New == "" && isText(d.text) && isText(text):
			e.Old, e.New = d.text, text
			fallthrough
		default:
			c.StartLine = firstDifference(d.text, text)
			c.EndLine = c.StartLine
		}
		d.text, d.runs, files[file] = text, source.runs, d
	}
	if !source.missing {
		write(m.source, source, merged)
	}
	for _, file := range m.copies {
		if d := copies[file]; d != nil {
			write(file, d, inTerms(m.out, merged))
		}
	}
	return e
}

// open returns the draft of a file, which need not exist.
func (p *Plan) open(file string, files map[string]*draft) (*draft, error) {
	for folder := path.Dir(file); folder != "."; folder = path.Dir(folder) {
		if _, isNoFolder := slices.BinarySearch(p.Paths, folder); isNoFolder {
			return nil, textfile.ErrIrregular
		}
	}
	data, runs, err := p.Bytes(file)
	d := files[file]
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return cmp.Or(d, &draft{missing: true}), nil
	case err != nil:
		return nil, err
	case d == nil:
		return &draft{old: string(data), text: string(data), ran: runs, runs: runs}, nil
	case !d.ran && !d.runs:
		d.ran, d.runs = runs, runs
	}
	return d, nil
}

// merge returns the source's text with the edits that were made to its copies, or else a copy that is in conflict.
func (p *Plan) merge(m mirrored, source string, copies map[string]*draft) (merged, rival string) {
	merged, back := source, m.inSourceTerms(source)
	order, settled := m.copies, m.source == p.From
	if n := slices.Index(order, p.From); n >= 0 { // the winner goes last
		order, settled = slices.Concat(order[:n], order[n+1:], order[n:n+1]), true
	}
	for _, file := range order {
		d := copies[file]
		if d == nil || d.missing || corpus.Matches(p.Except, file) || plain(d.text) == inTerms(m.out, merged) {
			continue
		}
		was, edited := p.Was(file)
		base, ours := back(plain(string(was))), back(plain(d.text))
		edited = edited && base != ours
		switch {
		case !edited && file == p.From && merged == source && !p.isEdited(m.source, source):
			merged = ours // it went its own way in an earlier commit
			continue
		case !edited:
			continue
		}
		if file != p.From && p.wasSynced(file, string(was), d.text) {
			continue
		}
		winner, loser := merged, ours
		sourceWas, _ := p.Was(m.source)
		follows := merged == source && p.From != m.source && p.wasSynced(m.source, string(sourceWas), source)
		if file == p.From || follows {
			winner, loser = ours, merged
		}
		text, clean := worddiff.Merge(base, winner, loser)
		if len(was) == 0 || !isText(ours) && base != merged { // there are no words to go by
			text, clean = winner, false
		}
		if merged = text; !clean && !settled && !follows {
			rival = file
		}
	}
	return merged, rival
}

func (p *Plan) isEdited(file, text string) bool {
	was, edited := p.Was(file)
	return edited && plain(string(was)) != text
}

// inSourceTerms returns a function that takes a copy's replacements back. The source may
// have some of the copies' terms itself, so a line that came from it goes back as it was.
func (m mirrored) inSourceTerms(source string) func(copy string) string {
	lines := sync.OnceValue(func() map[string]string {
		lines := map[string]string{}
		for line := range strings.Lines(source) {
			lines[m.out.Replace(line)] = line
		}
		return lines
	})
	return func(copy string) string {
		if !isText(copy) {
			return copy
		}
		var text strings.Builder
		for line := range strings.Lines(copy) {
			text.WriteString(cmp.Or(lines()[line], m.back.Replace(line)))
		}
		return text.String()
	}
}

func isText(data string) bool { return utf8.ValidString(data) && !strings.Contains(data, "\x00") }

func inTerms(terms *strings.Replacer, data string) string {
	if !isText(data) {
		return data
	}
	return terms.Replace(data)
}

// plain drops what a checkout may add to a text.
func plain(data string) string {
	if !isText(data) {
		return data
	}
	return strings.ReplaceAll(strings.TrimPrefix(data, textfile.Mark), "\r\n", "\n")
}

// inFormOf gives a plain text the line ends and byte-order mark of a file, or of its source if it is new.
func inFormOf(d *draft, text, source string) string {
	model := d.text
	if d.missing {
		model = source
	}
	switch {
	case plain(model) == text:
		return model
	case !isText(text) || !isText(model):
		return text
	case strings.HasPrefix(model, textfile.Mark):
		text = textfile.Mark + text
	}
	return withLineEnds(text, lineEnd(model))
}

func firstDifference(a, b string) (line int) {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return 1 + strings.Count(a[:n], "\n")
}
