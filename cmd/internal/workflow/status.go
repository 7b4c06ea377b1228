package workflow

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/git"
	"dedupe/cmd/internal/textfile"
)

// Config reads the repository's settings and no markdown.
func (w Workspace) Config() (corpus.Config, error) {
	tree, err := corpus.Open(w.Root, nil, nil, false)
	if err != nil {
		return corpus.Config{}, err
	}
	return tree.Config, nil
}

// PreCommitHook reports whether git runs dedupe before each commit here, and
// otherwise names a hook manager's file that asks for it.
func (w Workspace) PreCommitHook(ctx context.Context) (installed bool, configuredIn string) {
	const maxBytes = 1 << 20
	read := func(path string) string {
		if !filepath.IsAbs(path) {
			path = filepath.Join(w.Root.Dir, path)
		}
		data, _ := textfile.ReadBytes(path, maxBytes) // a hook that cannot be read is none
		return string(data)
	}
	runsDedupe := func(script string) bool {
		return slices.ContainsFunc(strings.Split(script, "\n"), func(line string) bool {
			code, _, _ := strings.Cut(line, "#")
			return strings.Contains(code, "dedupe")
		})
	}
	var script string
	if path, err := (git.Repo{Dir: w.Root.Dir}).Run(ctx, "", "rev-parse", "--git-path", "hooks/pre-commit"); err == nil {
		if script = read(path); script != "" {
			script = "# " + path + "\n" + script // husky is known by its folder
		}
	}
	for _, manager := range []struct{ file, mark string }{
		{".pre-commit-config.yaml", "--hook-type"}, {"lefthook.yml", "lefthook"}, {".husky/pre-commit", "husky"},
	} {
		if runsDedupe(read(manager.file)) {
			installed, configuredIn = installed || strings.Contains(script, manager.mark), manager.file
		}
	}
	return installed || runsDedupe(script), configuredIn
}

// Uncommitted reports whether any of some root-relative files differs from the last commit.
func (w Workspace) Uncommitted(ctx context.Context, paths []string) bool {
	changed, _ := git.Repo{Dir: w.Root.Dir}.ChangedSince(ctx, "HEAD")
	return slices.ContainsFunc(paths, func(path string) bool { return changed[path] })
}
