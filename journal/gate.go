package journal

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"dedupe/journal/advice"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// Check returns the refusal that [Apply] would give whatever its changes: root
// is not a clean git work tree, or an earlier apply or rollback is running or
// was interrupted. It writes nothing.
func Check(root string) error {
	repo, err := findRepository(root)
	if err != nil {
		return err
	}
	s, err := openStore(repo.gitDir, readOnly)
	if err != nil {
		return err
	}
	s.close()
	return gate(KindApply, repo, s.records)
}

// A witness answers the gate's questions about the whole work tree: git if it
// is installed, else go-git.
type witness interface {
	// dirty lists the paths that `git status` would.
	dirty() ([]string, error)
	// hidden lists the tracked paths whose changes `git status` would not show.
	hidden() ([]string, error)
	// ignored returns those of the untracked paths that git would ignore.
	ignored(paths []string) ([]string, error)
}

func (r repository) witness() witness {
	if r.hasGit {
		return installedGit{r}
	}
	return goGit{r}
}

// operations are named by what they leave in the git directory.
var operations = []struct{ marker, name string }{
	{"MERGE_HEAD", "a merge"},
	{"rebase-merge", "a rebase"},
	{"rebase-apply", "a rebase or `git am`"},
	{"CHERRY_PICK_HEAD", "a cherry-pick"},
	{"REVERT_HEAD", "a revert"},
	{"sequencer", "a cherry-pick or revert"},
	{"index.lock", "another git command"},
}

func gate(kind Kind, repo repository, records []*record) error {
	// First, because advice to commit a half-written tree would be bad advice.
	if i := slices.IndexFunc(records, (*record).interrupted); i >= 0 {
		return refuseInterrupted(records[i])
	}
	if kind == KindSync {
		return nil
	}
	for _, op := range operations {
		marker := filepath.Join(repo.gitDir, op.marker)
		if _, err := os.Lstat(marker); err == nil {
			return refuse("%s is under way (%s exists); finish or abort it, then run %s", op.name, marker, applyCommand)
		}
	}
	dirty, err := repo.witness().dirty()
	if err != nil {
		return repo.doubt(err)
	}
	if len(dirty) > 0 {
		return refuse("the git work tree is not clean: %s; commit or stash that (%s), then run %s%s",
			listed(dirty), advice.Git("stash", "-u"), applyCommand, repo.caveat())
	}
	if _, err := repo.head(nil); err != nil {
		return repo.doubt(err)
	}
	return nil
}

func refuseInterrupted(r *record) error {
	if r.State == stateUnfinished {
		return refuse("%s was interrupted, so only some files may have been changed; run %s to restore them all", r.name(), advice.Dedupe("rollback"))
	}
	return refuse("the rollback of %s was interrupted; run %s to finish it", r.name(), r.command(r.Undoing))
}

func (r repository) doubt(err error) error {
	return refuse("cannot tell that the work tree %s is clean: %v; fix that, then run %s%s", r.top, err, applyCommand, r.caveat())
}

func (r repository) caveat() string {
	if r.hasGit {
		return ""
	}
	return ". git is not installed, and without it any doubt is a refusal"
}

// A headEntry is what the HEAD commit holds at a path.
type headEntry struct {
	mode filemode.FileMode
	hash string
}

// head returns at least the entries for the given paths and the folders above them.
func (r repository) head(paths []string) (map[string]headEntry, error) {
	entries, err := goGit{r}.head(paths)
	if err != nil && r.hasGit {
		return installedGit{r}.head(paths)
	}
	return entries, err
}

// gateTargets proves that git could restore each file to be edited and will
// notice each write. A clean status shows neither.
func gateTargets(repo repository, files []*file) error {
	var paths, created []string
	for _, f := range files {
		paths = append(paths, f.Path)
		if !f.Old.Exists {
			created = append(created, f.Path)
		}
	}
	head, err := repo.head(paths)
	if err != nil {
		return repo.doubt(err)
	}
	hidden, err := repo.witness().hidden()
	if err != nil {
		return repo.doubt(err)
	}
	slices.Sort(hidden)
	for _, f := range files {
		if err := gateTarget(repo, f, head); err != nil {
			return err
		}
		if _, found := slices.BinarySearch(hidden, f.Path); found {
			return refuse("%s is marked skip-worktree or assume-unchanged, so git would not see the edit; "+
				"clear the mark with %s, then run %s", shown(f.Path), advice.Git("update-index"), applyCommand)
		}
	}
	if len(created) == 0 {
		return nil
	}
	ignored, err := repo.witness().ignored(created)
	if err != nil {
		return repo.doubt(err)
	}
	if len(ignored) > 0 {
		return refuse("git would ignore %s, so other clones would never get it; %s", listed(ignored), chooseHome)
	}
	return nil
}

// gateSparse keeps a sync from creating a file that is only absent because it
// lies outside a sparse checkout.
func gateSparse(repo repository, files []*file) error {
	if files[0].Old.Exists || !repo.hasGit { // new files come first
		return nil
	}
	hidden, err := installedGit{repo}.hidden()
	if err != nil {
		return refuse("cannot list the files of %s: %v; fix that and run the command again", repo.top, err)
	}
	slices.Sort(hidden)
	for _, f := range files {
		if _, found := slices.BinarySearch(hidden, f.Path); found && !f.Old.Exists {
			return refuse("cannot create %s: git has a file of that name that is not checked out; %s", shown(f.Path), errLeaveFileOut)
		}
	}
	return nil
}

func gateTarget(repo repository, f *file, head map[string]headEntry) error {
	for _, folder := range parents(f.Path) {
		if entry, ok := head[folder]; ok && entry.mode != filemode.Dir {
			return refuse("cannot write %s: git has %s as a submodule, link or file; %s", shown(f.Path), shown(folder), chooseHome)
		}
	}
	entry, tracked := head[f.Path]
	switch {
	case !f.Old.Exists && tracked && !f.replacesFolder():
		return refuse("cannot create %s: git has a file of that name that is not checked out; %s", shown(f.Path), chooseHome)
	case !f.Old.Exists:
		return nil
	case !tracked || !entry.mode.IsFile() || (entry.mode == filemode.Symlink) != f.Old.Link:
		return refuse("%s is not a committed file, so git could not restore it; commit it, or %s", shown(f.Path), leaveFindingOut)
	case isBlob(entry.hash, f.Old.Data), isBlob(entry.hash, bytes.ReplaceAll(f.Old.Data, []byte("\r\n"), []byte("\n"))):
		return nil
	case repo.hasGit && installedGit{repo}.hashesTo(f.Path, entry.hash):
		return nil
	}
	return refuse("%s differs from the last commit, although %s does not show it; commit or restore it, then run %s%s",
		shown(f.Path), statusCommand, applyCommand, repo.caveat())
}

func isBlob(name string, data []byte) bool {
	h := sha1.New()
	if len(name) == hex.EncodedLen(sha256.Size) {
		h = sha256.New()
	}
	fmt.Fprintf(h, "blob %d\x00%s", len(data), data)
	return name == hex.EncodeToString(h.Sum(nil))
}
