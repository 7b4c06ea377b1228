package journal

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"dedupe/journal/worktree"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/config"
	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
	"github.com/go-git/go-git/v5/plumbing/format/index"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// goGit answers the gate without the git command.
type goGit struct{ repository }

func (g goGit) open() (*git.Repository, error) {
	return git.PlainOpenWithOptions(g.top, &git.PlainOpenOptions{EnableDotGitCommonDir: true})
}

func (g goGit) head(paths []string) (map[string]headEntry, error) {
	repo, err := g.open()
	if err != nil {
		return nil, err
	}
	ref, err := repo.Head()
	if errors.Is(err, plumbing.ErrReferenceNotFound) {
		return nil, errNoCommit
	} else if err != nil {
		return nil, err
	}
	commit, err := repo.CommitObject(ref.Hash())
	if err != nil {
		return nil, err
	}
	entries := map[string]headEntry{}
	list := func(prefix string, hash plumbing.Hash) error {
		tree, err := object.GetTree(repo.Storer, hash)
		if err != nil {
			return err
		}
		for _, e := range tree.Entries {
			entries[prefix+e.Name] = headEntry{e.Mode, e.Hash.String()}
		}
		return nil
	}
	if err := list("", commit.TreeHash); err != nil {
		return nil, err
	}
	done := map[string]bool{}
	for _, path := range paths {
		for _, folder := range parents(path) {
			if entry := entries[folder]; entry.mode == filemode.Dir && !done[folder] {
				done[folder] = true
				if err := list(folder+"/", plumbing.NewHash(entry.hash)); err != nil {
					return nil, err
				}
			}
		}
	}
	return entries, nil
}

func (g goGit) indexed(chosen func(*index.Entry) bool) ([]string, error) {
	repo, err := g.open()
	if err != nil {
		return nil, err
	}
	idx, err := repo.Storer.Index()
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, e := range idx.Entries {
		if chosen(e) {
			paths = append(paths, e.Name)
		}
	}
	return paths, nil
}

func (g goGit) hidden() ([]string, error) {
	return g.indexed(func(e *index.Entry) bool { return e.SkipWorktree })
}

func (g goGit) worktree() (*git.Worktree, error) {
	repo, err := g.open()
	if err != nil {
		return nil, err
	}
	return repo.Worktree()
}

func (g goGit) dirty() ([]string, error) {
	// Status misses changes in and around these, and writes into a submodule.
	unsure, err := g.indexed(func(e *index.Entry) bool { return e.Mode == filemode.Submodule || e.Stage != 0 || e.SkipWorktree })
	if err != nil {
		return nil, err
	}
	if len(unsure) > 0 {
		return nil, fmt.Errorf("%s is a submodule, in conflict or marked skip-worktree", shown(unsure[0]))
	}
	tree, err := g.worktree()
	if err != nil {
		return nil, err
	}
	status, err := tree.Status()
	if err != nil {
		return nil, err
	}
	ignore, _, err := g.ignoreRules()
	if err != nil {
		return nil, err
	}
	var paths []string
	for path, s := range status {
		clean := s.Staging == git.Unmodified && s.Worktree == git.Unmodified
		ignored := s.Staging == git.Untracked && ignore.Match(strings.Split(path, "/"), false)
		if !clean && !ignored {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths, nil
}

func (g goGit) ignored(paths []string) ([]string, error) {
	ignore, complete, err := g.ignoreRules()
	if err != nil {
		return nil, err
	}
	if !complete {
		return nil, errors.New("git's configuration includes other files, which may ignore a new file")
	}
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !ignore.Match(strings.Split(path, "/"), false) }), nil
}

// ignoreRules adds the rules that go-git does not read, in git's order of precedence.
func (g goGit) ignoreRules() (rules gitignore.Matcher, complete bool, err error) {
	tree, err := g.worktree()
	if err != nil {
		return nil, false, err
	}
	inTree, err := gitignore.ReadPatterns(tree.Filesystem, nil)
	if err != nil {
		return nil, false, err
	}
	common := g.gitDir
	if shared := strings.TrimSpace(string(readIfThere(filepath.Join(g.gitDir, "commondir")))); filepath.IsAbs(shared) {
		common = shared
	} else if shared != "" {
		common = filepath.Join(g.gitDir, shared)
	}
	global, complete := g.excludesFile(common)
	var patterns []gitignore.Pattern
	for _, name := range []string{global, filepath.Join(common, "info", "exclude")} {
		if info, err := os.Stat(name); err == nil && info.Size() > maxSettingsBytes {
			return nil, false, fmt.Errorf("%s is larger than %d MiB", name, maxSettingsBytes>>20)
		}
		for line := range strings.Lines(string(readIfThere(name))) {
			if line = strings.TrimRight(line, "\r\n"); line != "" && line[0] != '#' {
				patterns = append(patterns, gitignore.ParsePattern(line, nil))
			}
		}
	}
	return gitignore.NewMatcher(append(patterns, inTree...)), complete, nil
}

// excludesFile resolves core.excludesFile, and says whether it is sure.
func (g goGit) excludesFile(commonDir string) (name string, sure bool) {
	home, _ := os.UserHomeDir()
	user := worktree.UserFolder()
	name, sure = filepath.Join(user, "ignore"), true
	for _, source := range []string{filepath.Join(user, "config"), filepath.Join(home, ".gitconfig"), filepath.Join(commonDir, "config")} {
		settings := config.New()
		if config.NewDecoder(bytes.NewReader(readIfThere(source))).Decode(settings) != nil || settings.HasSection("include") || settings.HasSection("includeIf") {
			sure = false
		}
		if set := settings.Section("core").Option("excludesFile"); set != "" {
			name = set
		}
	}
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(home, rest), sure
	}
	if !filepath.IsAbs(name) {
		return filepath.Join(g.top, name), sure
	}
	return name, sure
}

const maxSettingsBytes = 8 << 20

// readIfThere treats a settings file that is unreadable or too large as empty, as git does.
func readIfThere(name string) []byte {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > maxSettingsBytes {
		return nil
	}
	data, _ := os.ReadFile(name)
	return data
}
