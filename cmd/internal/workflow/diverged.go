package workflow

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"dedupe/cmd/internal/baseline"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/git"
	"dedupe/cmd/internal/textfile"
	"dedupe/segment"
)

// How far history is searched for the commit at which copies still agreed.
const (
	maxDatedDivergences = 50
	maxDatedCommits     = 30
)

// nearLines is how far from a passage an addition to it lands: past one blank line.
const nearLines = 2

// divergences gives each divergence the sync command that carries it, if one would. History
// changes only what is said of one, never whether there is one.
func (r *Results) divergences() []baseline.Divergence {
	all := slices.Clone(r.Baselined.Diverged)
	for i := range all {
		all[i].Accept = r.AcceptCommand(all[i].FindingID)
	}
	if len(all) == 0 || r.Root.GitDir == "" {
		return all
	}
	files := newStoredFiles(r.Root.Dir)
	defer files.blobs.Close()
	syncs := map[string]*Sync{} // by --since; nil if it fails, as it then will with advice of its own
	for i := range all {
		d := &all[i]
		since := "origin/HEAD" // a guess that suits a shallow clone of a pull request
		if i < maxDatedDivergences {
			since = files.lastAgreed(d, since)
		}
		s, tried := syncs[since]
		if !tried {
			if s, _ = r.Sync(context.Background(), SyncOptions{Since: since}); s != nil {
				s.Close()
			}
			syncs[since] = s
		}
		if s == nil || s.reaches(d.Unchanged) {
			d.Command = r.SyncCommand(SyncOptions{Since: since, Paths: []string{d.Edited.Path}})
		}
	}
	return all
}

// reaches reports whether a sync finds a copy behind at one of some places.
func (s *Sync) reaches(places []baseline.Place) bool {
	for _, e := range s.Edits {
		for _, c := range e.Copies {
			touches := func(p baseline.Place) bool {
				return p.Path == c.Path && (e.Declared || c.StartLine <= p.EndLine+nearLines && p.Line <= c.EndLine+nearLines)
			}
			if c.Behind() && slices.ContainsFunc(places, touches) {
				return true
			}
		}
	}
	return false
}

// lastAgreed returns the newest commit at which the copies agreed, or "" if
// that is HEAD, or the fallback.
func (s *storedFiles) lastAgreed(d *baseline.Divergence, fallback string) string {
	revisions := "HEAD\n--\n"
	for _, p := range slices.Concat(d.Changed, d.Unchanged) {
		revisions += p.Path + "\n"
	}
	out, err := s.repo.Run(context.Background(), revisions, "rev-list", "--first-parent", "--abbrev-commit", fmt.Sprint("--max-count=", maxDatedCommits), "--stdin")
	if err != nil || out == "" {
		return ""
	}
	for i, commit := range strings.Fields(out) {
		if s.commits[commit] == nil {
			s.commits[commit], _ = s.repo.FilesAt(context.Background(), commit)
		}
		if !d.Since(func(path string) *segment.Document { return s.parse(path, s.commits[commit][path].Regular()) }) {
			continue
		}
		if i == 0 {
			return ""
		}
		return commit
	}
	return fallback
}

// storedFiles reads markdown from git's objects, each once. What cannot be read is absent.
type storedFiles struct {
	repo    git.Repo
	blobs   *git.Blobs // to be closed
	commits map[string]map[string]git.Blob
	parsed  map[string]*segment.Document // by blob
}

func newStoredFiles(dir string) *storedFiles {
	repo := git.Repo{Dir: dir}
	return &storedFiles{repo, repo.Blobs(context.Background()), map[string]map[string]git.Blob{}, map[string]*segment.Document{}}
}

func (s *storedFiles) parse(path, hash string) *segment.Document {
	doc, seen := s.parsed[hash]
	if seen || hash == "" {
		return doc
	}
	data, err := s.blobs.Read(hash, corpus.MaxFileBytes)
	if err == nil {
		data, err = textfile.Decode(data)
	}
	if err == nil {
		doc, _ = segment.Parse(path, data)
	}
	s.parsed[hash] = doc
	return doc
}
