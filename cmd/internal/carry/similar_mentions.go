package carry

import (
	"iter"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/treepath"
	"dedupe/segment"
	"dedupe/segment/prose"
	"dedupe/segment/splice"
)

// A mention is some bytes that an edit did away with: a name, a path, or a run of whole lines.
type mention struct {
	old, new string // with LF; new is empty if nothing took its place
	isRun    bool
	hasLinks bool
	once     bool   // the edited file had it in one place, which may be a choice and no rename
	within   string // the skill, if it means something else outside
	// It is listed under the original's edit, or else under one of its own.
	of   *original
	edit *Edit
}

func occurrences(source, text string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; ; from++ {
			at := strings.Index(source[from:], text)
			if from += at; at < 0 || !yield(from) {
				return
			}
		}
	}
}

// placesOfName yields where a name stands whole, and not within a longer one.
func placesOfName(source, name string) iter.Seq[splice.Span] {
	inName := func(r rune, _ int) bool { return prose.IsSpacedLetter(r) || r == '-' || r == '_' }
	return func(yield func(splice.Span) bool) {
		for at := range occurrences(source, name) {
			end := at + len(name)
			joinsLeft := inName(utf8.DecodeRuneInString(name)) && inName(utf8.DecodeLastRuneInString(source[:at]))
			joinsRight := inName(utf8.DecodeLastRuneInString(name)) && inName(utf8.DecodeRuneInString(source[end:]))
			if !joinsLeft && !joinsRight && !yield(splice.Span{Start: at, End: end}) {
				return
			}
		}
	}
}

// addFileNames looks for the paths of the instructions that were renamed or deleted, and for the names that agents call them by.
func (s *similarSearch) addFileNames() {
	for _, c := range s.changes {
		old, new := c.From, c.Path
		if c.Removed {
			old, new = c.Path, ""
		}
		concernsAgents := agents.IsMarkdown(old) || skillOf(s.Paths, old) != ""
		if old == "" || !c.Carried || !concernsAgents {
			continue
		}
		e := &Edit{Place: wholeFile(c.Path), Old: old, New: new}
		add := func(old, new string) { s.names = append(s.names, &mention{old: old, new: new, edit: e}) }
		if strings.Contains(old, "/") || !s.hasName(old) {
			add(old, new)
		}
		if skill := skillOf(s.Paths, old); skill != "" && treepath.Within(new, skill) {
			s.names = append(s.names, &mention{old: treepath.Below(old, skill), new: treepath.Below(new, skill), within: skill, edit: e})
		}
		if name := calledBy(old); new != "" && name != calledBy(new) && !s.hasName(name) {
			for _, form := range []string{"/_", "`_`", "$_", "_" + path.Ext(old)} {
				add(strings.Replace(form, "_", name, 1), strings.Replace(form, "_", calledBy(new), 1))
			}
			if strings.ContainsAny(name, "-_") { // which is no plain word
				add(name, calledBy(new))
			}
		}
	}
}

// calledBy returns the name of a skill, command or other file.
func calledBy(file string) string {
	if agents.IsSkillFile(file) {
		return path.Base(path.Dir(file))
	}
	name, _, _ := strings.Cut(path.Base(file), ".")
	return name
}

// hasName reports whether some file that is left could be meant by a name.
func (s *similarSearch) hasName(name string) bool {
	return name == "" || slices.ContainsFunc(s.Paths, func(p string) bool {
		return strings.Contains(p, name) && (calledBy(p) == name || treepath.HasName(p, name)) && !s.isGone(p)
	})
}

func (s *similarSearch) isGone(file string) bool {
	f, err := s.File(file)
	return err == nil && !f.Exists
}

// addNames looks for each name that an edit replaced wherever its file had it: one in code, or any word that stood more than once.
func (s *similarSearch) addNames(e *editedFile) {
	const shortest = 4 // bytes
	for _, o := range e.originals {
		for _, c := range o.changes {
			if o.uniqueChange == nil || o.followsOwnFile {
				break
			}
			old, new := e.before.nameAround(c.old), e.after.nameAround(c.new)
			if len(old) < shortest || new == "" || !strings.ContainsFunc(old, prose.IsLetter) || slices.ContainsFunc(s.names, func(m *mention) bool { return m.old == old }) {
				continue
			}
			had, has := slices.Collect(placesOfName(e.Before, old)), slices.Collect(placesOfName(e.After, old))
			isCode := e.before.inCode(c.old.from) && (strings.ContainsAny(old, "-_./") || old[1:] != strings.ToLower(old[1:]))
			renamed := len(had) > 1 && len(slices.Collect(placesOfName(e.After, new))) == len(had)
			if len(has) == 0 && (isCode || renamed) {
				s.names = append(s.names, &mention{old: old, new: new, of: o, once: len(had) == 1 && !strings.Contains(e.Before, "\nname: "+old)})
			}
		}
	}
}

// nameAround returns the one name, such as lint-all or docs/a.md, that a span is all or part of, or "".
func (t *text) nameAround(s span) string {
	inName := func(i int) bool { return t.tokens[i].weight > 0 || strings.Trim(t.tokenText(i), "-_./") == "" }
	for s.from > 0 && t.gapAt(s.from) == glued && inName(s.from-1) {
		s.from--
	}
	for t.gapAt(s.to) == glued && inName(s.to) {
		s.to++
	}
	for i := s.from; i < s.to; i++ {
		if !inName(i) || i > s.from && t.gapAt(i) != glued {
			return ""
		}
	}
	return strings.TrimRight(t.excerpt(s), ".")
}

// inCode reports whether a token is in a fence, in front matter or between backticks.
func (t *text) inCode(i int) bool {
	i = min(i, len(t.tokens)-1)
	return t.tokens[i].code || strings.Count(t.excerpt(span{t.blockAround(i).from, i}), "`")%2 == 1
}

func (s *similarSearch) namesIn(t *target) (sightings []sighting) {
	for _, m := range slices.SortedStableFunc(slices.Values(s.names), func(a, b *mention) int { return corpus.LongestFirst(a.old, b.old) }) {
		if m.within != "" && !treepath.Within(t.path, m.within) {
			continue
		}
		for at := range placesOfName(t.now.source, m.old) {
			if !slices.ContainsFunc(sightings, func(l sighting) bool {
				return l.Writable() && l.patches[0].Start < at.End && at.Start < l.patches[0].End
			}) {
				sightings = append(sightings, t.sightingAt(m, at, m.new))
			}
		}
	}
	return sightings
}

// finishRenames makes copies of the other mentions of a name in a file whose copies get its new one. Half a rename would break it.
func (p *Plan) finishRenames(t *target, editOf map[*uniqueChange]*Edit) {
	var patches []splice.Edit
	renames := map[*mention]Copy{}
	isPatched := func(l sighting, patches []splice.Edit) bool {
		return slices.ContainsFunc(patches, func(e splice.Edit) bool { return e.Start <= l.patches[0].End && l.patches[0].Start <= e.End })
	}
	isName := func(l sighting) bool { return l.mention != nil && !l.mention.isRun && l.of != nil && l.Writable() }
	for _, c := range t.copies {
		if e := editOf[c.original.uniqueChange]; c.State != Patch || e == nil || e.Contested() {
			continue
		}
		patches = append(patches, c.patches...)
		for _, l := range t.sightings {
			if isName(l) && isPatched(l, c.patches) && strings.Contains(c.original.file.after.excerpt(c.original.file.after.sentences(c.original.new)), l.mention.new) {
				renames[l.mention] = c
			}
		}
	}
	t.sightings = slices.DeleteFunc(t.sightings, func(l sighting) bool {
		c, isRenamed := renames[l.mention]
		if isRenamed && !isPatched(l, patches) {
			e := editOf[c.original.uniqueChange]
			e.Copies = append(e.Copies, Copy{Place: l.Place, State: Patch, patches: l.patches, original: c.original})
		}
		return isRenamed
	})
}

func (t *target) sightingAt(m *mention, at splice.Span, new string) sighting {
	l := sighting{Similar{Place: Place{t.path, t.now.lineAt(at.Start), t.now.lineAt(at.End - 1)}}, m.of, m, m.once}
	if new != "" {
		l.patches = []splice.Edit{{Span: at, Text: new}}
	}
	return l
}

// shortRun is how many words some lines must have to be looked for.
const shortRun = 6

// addRuns looks for each run of lines that was changed in any way. An identical copy then ends identical or is named,
// even where the change is to layout alone, or its words are carried only in part.
func (s *similarSearch) addRuns(e *editedFile) {
	for _, r := range changedRuns(withLineEnds(e.before.source, "\n"), withLineEnds(e.after.source, "\n")) {
		addsBeside := strings.HasPrefix(r.new, r.old+"\n\n") || strings.HasSuffix(r.new, "\n\n"+r.old)
		m, old := &mention{old: r.old, new: r.new, isRun: true}, newText(r.old)
		if r.new == "" || addsBeside || old.weight(old.all()) < shortRun*wordWeight {
			continue
		}
		within := slices.DeleteFunc(slices.Clone(e.originals), func(o *original) bool { return !e.before.place("", o.old).overlaps(r.before) })
		if slices.ContainsFunc(within, func(o *original) bool { return o.uniqueChange == nil || o.removes() || o.followsOwnFile }) {
			continue
		}
		if m.edit = (&Edit{Place: Place{e.Path, r.after.StartLine, r.after.EndLine}, Old: r.old, New: r.new}); len(within) > 0 {
			m.of = within[0]
		} else if s.Source == Here && s.skip(e.Path, r.after.StartLine) != "" {
			continue
		}
		m.hasLinks = strings.Contains(r.new, "](") && !slices.Equal(old.links(old.all()), newText(r.new).allLinks())
		first := old.runs(span{0, 1})
		if key := fingerprint(old.keysOf(first)); len(s.runs[key]) < maxRivals {
			s.runs[key], s.clues = append(s.runs[key], m), append(s.clues, old.clueTo(first))
		}
	}
}

func (t *text) allLinks() []string { return t.links(t.all()) }

// A changedRun is some lines between blank ones, before and after an edit.
type changedRun struct {
	old, new      string
	before, after Place
}

func changedRuns(before, after string) (runs []changedRun) {
	old, new := strings.Split(before, "\n"), strings.Split(after, "\n")
	isBlank := func(line int) bool { return strings.TrimSpace(old[line]) == "" }
	var changes []change // of lines
	for _, d := range prose.Differences(old, new) {
		c := change{span{d.Start, d.End}, span{d.ReplStart, d.ReplEnd}}
		// A change to blank lines alone is known by the runs on both sides, and a short run by the one above too.
		onlyBlanks := strings.TrimSpace(strings.Join(slices.Concat(old[d.Start:d.End], new[d.ReplStart:d.ReplEnd]), "")) == ""
		for more := onlyBlanks; c.old.to < len(old) && (more || !isBlank(c.old.to)); c.old.to, c.new.to = c.old.to+1, c.new.to+1 {
			more = more && isBlank(c.old.to)
		}
		for more := onlyBlanks; c.old.from > 0; c.old.from, c.new.from = c.old.from-1, c.new.from-1 {
			isShort := len(strings.Fields(strings.Join(old[c.old.from:min(c.old.to, c.old.from+shortRun)], " "))) < shortRun
			if more = more && isBlank(c.old.from-1); isBlank(c.old.from-1) && !more && (!isShort || c.old.to-c.old.from > shortRun) {
				break
			}
		}
		if last := len(changes) - 1; last >= 0 && c.old.from <= changes[last].old.to {
			changes[last].old.to, changes[last].new.to = c.old.to, c.new.to
		} else {
			changes = append(changes, c)
		}
	}
	text := func(lines []string, s span) string { return strings.Trim(strings.Join(lines[s.from:s.to], "\n"), "\n") }
	for _, c := range changes {
		r := changedRun{text(old, c.old), text(new, c.new), Place{"", c.old.from + 1, c.old.to}, Place{"", c.new.from + 1, c.new.to}}
		if r.old != r.new {
			runs = append(runs, r)
		}
	}
	return runs
}

func (s *similarSearch) runsIn(t *target) (sightings []sighting) {
	end := segment.LineEnd(t.now.source)
	for run := range t.now.eachRun(t.now.all()) {
		start := int(t.now.tokens[run.from].start) - len(t.now.indent(run.from))
		for _, m := range s.runs[fingerprint(t.now.keysOf(run))] {
			old, new := withLineEnds(m.old, end), withLineEnds(m.new, end)
			rest, isThere := strings.CutPrefix(t.now.source[start:], old)
			if !isThere || rest != "" && !strings.HasPrefix(rest, end) || strings.HasPrefix(t.now.source[start:], new) && len(new) > len(old) {
				continue
			}
			if m.hasLinks { // they may need another base here
				new = ""
			}
			sightings = append(sightings, t.sightingAt(m, splice.Span{Start: start, End: start + len(old)}, new))
		}
	}
	return sightings
}
