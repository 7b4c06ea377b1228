package workflow

import (
	"bufio"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/baseline"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/treepath"
)

// RefuseAsOutput keeps -o from replacing an instruction file, or a file that
// tells dedupe what to do, whether or not this run reads it.
func RefuseAsOutput(path string) error {
	target, info := existingFile(path)
	if info == nil {
		return nil
	}
	name := filepath.Base(target)
	_, inGit, isInGit := strings.Cut(filepath.ToSlash(target), "/.git/")
	switch {
	case isInGit && (filepath.Ext(name) == "" || strings.Contains(inGit, "dedupe/")),
		treepath.OneOf(name, corpus.ConfigName, baseline.Name, ".gitignore", ".gitattributes", "plugin.json", "marketplace.json"),
		slices.ContainsFunc(agents.All, func(a agents.Agent) bool { return a.Manifest == name }):
		return fmt.Errorf("%s is a file that dedupe reads; choose another path for -o", path)
	case isInstruction(target):
		return fmt.Errorf("%s is an instruction file; choose another path for -o", path)
	}
	return nil
}

// existingFile follows links. The info is nil unless they end at a regular file.
func existingFile(path string) (string, fs.FileInfo) {
	target, err := filepath.Abs(path)
	if err == nil {
		target, _ = filepath.EvalSymlinks(target)
	}
	if info, err := os.Stat(target); path != "-" && err == nil && info.Mode().IsRegular() {
		return target, info
	}
	return "", nil
}

func isInstruction(target string) bool {
	root, relative, err := corpus.Locate([]string{target})
	if err != nil {
		return false
	}
	if root.GitDir == "" { // no root says which of the folders above count, so those up to an agent's do
		if before, folder, after := agents.SplitAtFolder(filepath.ToSlash(target)); agents.IsFolder(folder) {
			root.Dir, relative[0] = filepath.FromSlash(before), folder+after
		}
	}
	return corpus.LayoutOf(root).IsInstruction(relative[0]) && !isOwnReport(target)
}

func isOwnReport(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	first, _ := bufio.NewReader(f).ReadSlice('\n')
	return strings.TrimSpace(string(first)) == "# dedupe report"
}

// RefuseAsOutput also spares the files that were read, and all other markdown
// in the tree but an earlier report: `-o *.md` takes the first file out of the scan.
func (r *Results) RefuseAsOutput(path string) error {
	target, info := existingFile(path)
	if info == nil {
		return nil
	}
	if slices.ContainsFunc(r.Corpus.Files, func(f *corpus.File) bool {
		source, err := os.Stat(filepath.Join(r.Root.Dir, f.Path))
		return err == nil && os.SameFile(source, info)
	}) {
		return fmt.Errorf("%s is one of the files being read; choose another path for -o", path)
	}
	inside, _ := filepath.Rel(r.Root.Dir, target)
	for _, m := range r.Corpus.Config.Mirrors {
		if slices.ContainsFunc(append([]string{m.Source}, m.Copies...), func(side string) bool { return treepath.Within(filepath.ToSlash(inside), side) }) {
			return fmt.Errorf("%s is part of a declared mirror; choose another path for -o", path)
		}
	}
	if filepath.IsLocal(inside) && agents.IsMarkdown(inside) && info.Size() > 0 && !isOwnReport(target) {
		return fmt.Errorf("%s is markdown that dedupe did not write; choose another path for -o, or remove it first", path)
	}
	return nil
}
