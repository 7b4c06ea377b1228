package workflow

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"dedupe/classify"
	"dedupe/cmd/internal/baseline"
	"dedupe/cmd/internal/carry"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/decision"
	"dedupe/cmd/internal/gate"
	"dedupe/cmd/internal/merge"
	"dedupe/cmd/internal/textfile"
	"dedupe/cmd/internal/treepath"
	"dedupe/journal/advice"
	"dedupe/segment"
)

func (w Workspace) BaselinePath() string { return filepath.Join(w.Root.Dir, baseline.Name) }

// ReadBaseline returns nil if there is no such file.
func ReadBaseline(path string) (*baseline.File, error) {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil && !info.Mode().IsRegular() {
		return nil, advice.Errorf("%s is not a regular file; remove it and run %s", path, advice.Dedupe("baseline"))
	}
	data, err := textfile.ReadBytes(path, baseline.MaxSize)
	if errors.Is(err, textfile.ErrTooLarge) {
		return nil, advice.Errorf("%s is %w; remove it and run %s", path, err, advice.Dedupe("baseline"))
	}
	if err != nil {
		return nil, fmt.Errorf("%w; make it readable or remove it", err)
	}
	return baseline.Parse(data, path)
}

func (w Workspace) writeBaseline(file *baseline.File) error {
	data := file.Marshal()
	if len(data) > baseline.MaxSize {
		return fmt.Errorf("%s would be %w; exclude some folders in %s", baseline.Name, textfile.TooLarge(baseline.MaxSize), corpus.ConfigName)
	}
	return ReplaceFile(w.BaselinePath(), WriteBytes(data))
}

// matchBaseline compares the findings with the baseline, if there is one.
func (r *Results) matchBaseline() (err error) {
	if r.baseline, err = ReadBaseline(r.BaselinePath()); err != nil {
		return err
	}
	for _, s := range r.Corpus.Skipped {
		if s.Failed() {
			r.unread = append(r.unread, s)
		}
	}
	r.readSparseCopies()
	r.Baselined = r.baseline.Match(r.Findings, r.Tree())
	return nil
}

// readSparseCopies reads from the index the recorded files that a sparse checkout leaves out.
func (r *Results) readSparseCopies() {
	absent := slices.DeleteFunc(r.baseline.Paths(), func(path string) bool {
		return r.Corpus.File(path) != nil || !r.Corpus.InScope(path) || r.Corpus.Exists(path)
	})
	if len(absent) == 0 || r.Root.GitDir == "" {
		return
	}
	files := newStoredFiles(r.Root.Dir)
	defer files.blobs.Close()
	entries, _ := files.repo.Entries(context.Background(), false) // without git, an absent file is a removed one
	r.sparse = map[string]*segment.Document{}
	for _, e := range entries {
		if _, recorded := slices.BinarySearch(absent, e.Path); recorded && e.Absent {
			if r.sparse[e.Path] = files.parse(e.Path, e.Hash); r.sparse[e.Path] == nil {
				r.unread = append(r.unread, corpus.NotCheckedOut(e.Path))
			}
		}
	}
}

// Tree holds every copy that can be compared. One that cannot be read is not a removed one.
func (r *Results) Tree() baseline.Tree {
	return baseline.Tree{MinWords: r.Corpus.Config.MinWords, IsRecord: corpus.IsRecord, InScope: r.wasSeen, Doc: func(path string) *segment.Document {
		if f := r.Corpus.File(path); f != nil {
			return f.Doc
		}
		return r.sparse[path]
	}}
}

func (r *Results) wasSeen(path string) bool {
	_, sparse := r.sparse[path]
	return !sparse && r.Corpus.InScope(path) && !slices.ContainsFunc(r.unread, func(s corpus.Skipped) bool { return treepath.Within(path, s.Path) })
}

func (r *Results) asScan() baseline.Scan { return baseline.Scan{Tree: r.Tree(), Findings: r.Findings} }

// Unread returns the files that a gate would have to read and cannot.
func (r *Results) Unread() []corpus.Skipped {
	return slices.DeleteFunc(slices.Clone(r.unread), func(s corpus.Skipped) bool { return r.baseline.AcceptsUnread(s.Path) })
}

// AcceptAll rewrites the baseline so that both gates pass, and returns how many
// findings it accepts and how many other passages it watches.
func (r *Results) AcceptAll() (findings, passages int, err error) {
	var accepted []classify.Finding
	for _, f := range r.Findings {
		_, known := r.Baselined.Known[f.ID]
		wanted := gate.Gated(f) || r.DecisionOn(f.ID) == decision.Keep
		if wanted {
			findings++
		}
		if wanted || known {
			accepted = append(accepted, f)
		}
	}
	var unread []string
	for _, s := range r.unread {
		unread = append(unread, s.Path)
	}
	// An entry is rewritten from findings, and a file that is not checked out has none.
	scan, doc := r.asScan(), r.Tree().Doc
	scan.Doc = func(path string) *segment.Document {
		if r.sparse[path] != nil {
			return nil
		}
		return doc(path)
	}
	file := baseline.Rewrite(r.baseline, accepted, scan, unread)
	return findings, file.SharedPassages(), r.writeBaseline(file)
}

// AcceptOnly adds findings and divergences to the baseline, by their ids or the starts of them.
func (r *Results) AcceptOnly(given []string, reason string) (int, error) {
	known := slices.Clone(r.ids)
	for _, d := range r.Baselined.Diverged {
		known = append(known, d.FindingID)
	}
	slices.Sort(known)
	known = slices.Compact(known)
	ids := make([]string, len(given))
	for i, start := range given {
		var ok bool
		if ids[i], ok = completeID(known, start); !ok {
			return 0, fmt.Errorf("%q is not the id of one finding; `%s` lists them", strings.TrimSpace(start), r.Command("scan", "--all"))
		}
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	return len(ids), r.writeBaseline(baseline.Add(r.baseline, ids, reason, r.asScan()))
}

// AcceptCommand spells out the command that accepts some findings of this scan, or all of them.
func (r *Results) AcceptCommand(ids ...string) string {
	args := []string{"baseline"}
	if r.TrackedOnly {
		args = append(args, "--tracked")
	}
	if len(ids) > 0 {
		args = append(args, "--only", strings.Join(ids, ","))
	}
	return r.CommandOn(r.Corpus.Scope(), args...)
}

// KeptIDs returns the findings that the operator has kept.
func (r *Results) KeptIDs() []string {
	return slices.DeleteFunc(slices.Clone(r.ids), func(id string) bool { return r.DecisionOn(id) != decision.Keep })
}

// AcceptEdits records edits that are meant for their own files in the baseline, which it creates if need be. The
// gates then pass on the differences that the edits made, and on no older one.
func (w Workspace) AcceptEdits(edits []carry.Making, reason string) error {
	defer w.Lock()()
	accepted, earlier := make([]baseline.Edit, len(edits)), merge.Folder{}
	for i, e := range edits {
		accepted[i] = baseline.Edit{Path: e.Path, Digest: e.Digest, StartLine: e.StartLine, EndLine: e.EndLine}
		earlier[e.Path] = merge.File{Exists: e.Before != nil, Data: string(e.Before)}
	}
	var scans [2]*Results
	for i, replaced := range []merge.Folder{nil, earlier} {
		c, err := w.load([]string{"."}, corpus.Options{Replaced: replaced})
		if err == nil {
			scans[i], err = w.scanCorpus(c)
		}
		if err != nil {
			return err
		}
	}
	now, before := scans[0], scans[1]
	return w.writeBaseline(baseline.Accept(now.baseline, accepted, reason, now.asScan(), before.asScan()))
}
