package corpus

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"dedupe/cmd/internal/git"
	"dedupe/cmd/internal/memo"
	"dedupe/cmd/internal/treepath"
	"dedupe/journal/worktree"
)

// A gitPattern is a pattern of a .gitignore or .gitattributes file. go-git's
// matcher is not used: it disagrees with git on negation and character classes.
type gitPattern struct {
	glob                           string
	anchored, foldersOnly, negated bool
}

// gitGlob rewrites what git and doublestar read differently.
var gitGlob = strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`,
	"[:digit:]", "0-9", "[:alpha:]", "a-zA-Z", "[:alnum:]", "a-zA-Z0-9", "[:upper:]", "A-Z", "[:lower:]", "a-z", "[:space:]", " \t")

func parseGitPattern(text string) (gitPattern, bool) {
	var p gitPattern
	text, p.negated = strings.CutPrefix(text, "!")
	text, p.foldersOnly = strings.CutSuffix(text, "/")
	p.anchored = strings.Contains(text, "/")
	p.glob = gitGlob.Replace(strings.TrimPrefix(text, "/"))
	if strings.HasSuffix(p.glob, "/**") {
		p.glob += "/*" // for git, a/** is what a holds and not a itself
	}
	return p, p.glob != "" && doublestar.ValidatePattern(p.glob)
}

// matches takes a path relative to the folder of the pattern's file.
func (p gitPattern) matches(relative string, isFolder bool) bool {
	if !p.anchored {
		relative = path.Base(relative)
	}
	return (isFolder || !p.foldersOnly) && doublestar.MatchUnvalidated(p.glob, relative)
}

// ignores answers as `git check-ignore --no-index` does, without a process for
// each question.
type ignores struct {
	root     Root
	disk     *disk
	once     sync.Once
	foldCase bool
	outer    []gitPattern // the user's own, then info/exclude
	err      error        // why outer is not whole
	patterns memo.Map[[]gitPattern]
	folders  memo.Map[bool]
}

func (g *ignores) match(p string, isFolder bool) bool {
	if p == "." || !filepath.IsLocal(filepath.FromSlash(p)) {
		return false
	}
	g.once.Do(g.loadSettings)
	p = path.Clean(p)
	parent := path.Dir(p)
	if treepath.OneOf(path.Base(p), ".git") || g.folders.Get(parent, func() bool { return g.match(parent, true) }) {
		return true
	}
	for folder := parent; ; folder = path.Dir(folder) {
		patterns := g.patterns.Get(folder, func() []gitPattern {
			return g.parse(g.disk.text(path.Join(folder, ".gitignore")))
		})
		if ignored, decided := g.lastMatch(patterns, treepath.Below(p, folder), isFolder); decided {
			return ignored
		}
		if folder == "." {
			ignored, _ := g.lastMatch(g.outer, p, isFolder)
			return ignored
		}
	}
}

func (g *ignores) lastMatch(patterns []gitPattern, relative string, isFolder bool) (ignored, decided bool) {
	if g.foldCase {
		relative = strings.ToLower(relative)
	}
	for _, pattern := range slices.Backward(patterns) {
		if pattern.matches(relative, isFolder) {
			return !pattern.negated, true
		}
	}
	return false, false
}

func (g *ignores) parse(text string) []gitPattern {
	if g.foldCase {
		text = strings.ToLower(text)
	}
	var patterns []gitPattern
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		trimmed := strings.TrimRight(line, " ")
		if strings.HasSuffix(trimmed, `\`) && trimmed != line {
			trimmed += " "
		}
		if pattern, ok := parseGitPattern(trimmed); ok && line[0] != '#' {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

func (g *ignores) loadSettings() {
	if g.root.GitDir == "" {
		return
	}
	// Both fail when the key is unset or git is missing, which leaves the default.
	repo := git.Repo{Dir: g.root.Dir}
	foldCase, _ := repo.Run(context.Background(), "", "config", "--type=bool", "core.ignoreCase")
	own, _ := repo.Run(context.Background(), "", "config", "--type=path", "core.excludesFile")
	g.foldCase = strings.TrimSpace(foldCase) == "true"
	if own = strings.TrimSpace(own); own == "" && worktree.UserFolder() != "" {
		own = filepath.Join(worktree.UserFolder(), "ignore")
	}
	for _, name := range []string{joinUnlessAbsolute(g.root.Dir, own), filepath.Join(g.root.commonGitDir(), "info", "exclude")} {
		text, err := readSmall(name)
		g.outer, g.err = append(g.outer, g.parse(text)...), cmp.Or(g.err, err)
	}
}
