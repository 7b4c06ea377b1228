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

// divergences gives each divergence the sync command that ends it. History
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
	defer files.close()
	for i := range all {
		d := &all[i]
		since := "origin/HEAD" // a guess that suits a shallow clone of a pull request
		if i < maxDatedDivergences {
			since = files.lastAgreed(d, since)
		}
		args := []string{"sync"}
		if since != "" {
			args = append(args, "--since", since)
		}
		d.Command = r.CommandOn([]string{d.Edited.Path}, args...)
	}
	return all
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
		blobs := s.list("ls-tree", "-r", "-z", commit)
		if !d.Since(func(path string) *segment.Document { return s.parse(path, blobs[path].hash) }) {
			continue
		}
		if i == 0 {
			return ""
		}
		return commit
	}
	return fallback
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
	defer files.close()
	index := files.list("ls-files", "-z", "--stage", "-t")
	r.sparse = map[string]*segment.Document{}
	for _, path := range absent {
		if blob := index[path]; blob.sparse {
			if r.sparse[path] = files.parse(path, blob.hash); r.sparse[path] == nil {
				r.unread = append(r.unread, corpus.NotCheckedOut(path))
			}
		}
	}
}

// storedFiles reads markdown from git's objects, each once. What cannot be read is absent.
type storedFiles struct {
	repo   git.Repo
	blobs  *git.Blobs
	lists  map[string]map[string]storedFile
	parsed map[string]*segment.Document
}

type storedFile struct {
	hash   string
	sparse bool
}

func newStoredFiles(dir string) *storedFiles {
	s := &storedFiles{repo: git.Repo{Dir: dir}, lists: map[string]map[string]storedFile{}, parsed: map[string]*segment.Document{}}
	s.blobs = s.repo.Blobs(context.Background())
	return s
}

func (s *storedFiles) close() {
	s.blobs.Close()
}

// list runs a command whose items have a hash as their third field, and a path after a tab.
func (s *storedFiles) list(args ...string) map[string]storedFile {
	key := strings.Join(args, " ")
	if s.lists[key] == nil {
		s.lists[key] = map[string]storedFile{}
		out, _ := s.repo.Run(context.Background(), "", args...)
		for _, item := range git.Items(out) {
			header, path, _ := strings.Cut(item, "\t")
			if fields := strings.Fields(header); len(fields) > 2 {
				s.lists[key][path] = storedFile{fields[2], fields[0] == "S"}
			}
		}
	}
	return s.lists[key]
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
