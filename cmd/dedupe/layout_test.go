package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

// sources parses the non-test Go files of the module, by package folder.
func sources(t *testing.T) map[string][]*ast.File {
	t.Helper()
	module, packages := os.DirFS("../.."), map[string][]*ast.File{}
	err := fs.WalkDir(module, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == "testdata" || name != "." && entry.Name()[0] == '.') {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path.Join("../..", name), nil, parser.SkipObjectResolution)
		packages[path.Dir(name)] = append(packages[path.Dir(name)], file)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return packages
}

func TestImportsFlowOneWay(t *testing.T) {
	mayImport := map[string][]string{
		"references": nil, "segment": nil, "journal": nil,
		"classify":              {"references", "segment"},
		"cmd/internal/agents":   {"segment"},
		"cmd/internal/merge":    {"segment"},
		"cmd/internal/corpus":   {"cmd/internal/merge", "cmd/internal/agents", "cmd/internal/mdedit", "segment"},
		"cmd/internal/baseline": {"segment", "classify"},
		"cmd/internal/mdedit":   {"segment"},
		"cmd/internal/plan":     {"cmd/internal/carry", "cmd/internal/survey", "cmd/internal/agents", "segment", "classify", "journal", "cmd/internal/mdedit", "cmd/internal/corpus"},
		"cmd/internal/survey":   {"segment", "classify", "cmd/internal/agents", "cmd/internal/corpus", "cmd/internal/mdedit"},
		"cmd/internal/carry":    {"segment", "cmd/internal/merge", "journal", "cmd/internal/corpus", "cmd/internal/mdedit"},
		"cmd/internal/workflow": {"cmd/internal/merge", "cmd/internal/carry", "cmd/internal/agents", "cmd/internal/survey", "segment", "classify", "journal", "cmd/internal/corpus", "cmd/internal/plan", "cmd/internal/baseline", "cmd/internal/history", "cmd/internal/report"},
		"cmd/internal/report":   {"cmd/internal/carry", "cmd/internal/agents", "cmd/internal/survey", "classify", "cmd/internal/corpus", "cmd/internal/plan", "cmd/internal/baseline", "cmd/internal/history"},
	}
	pure := []string{"cmd/internal/merge", "cmd/internal/carry", "references", "segment", "classify", "cmd/internal/agents", "cmd/internal/mdedit", "cmd/internal/plan", "cmd/internal/baseline"}
	for folder, files := range sources(t) {
		for _, file := range files {
			for _, spec := range file.Imports {
				imported := strings.Trim(spec.Path.Value, `"`)
				ours, isOurs := strings.CutPrefix(imported, "dedupe/")
				withinReview := strings.HasPrefix(folder, "cmd/internal/review") && (strings.HasPrefix(ours, "cmd/internal/review") || slices.Contains([]string{"classify", "cmd/internal/llm", "cmd/internal/report"}, ours))
				plumbing := strings.HasPrefix(folder, "cmd/") && slices.Contains([]string{"cmd/internal/git", "cmd/internal/textfile"}, ours) || strings.HasPrefix(ours, "segment/")
				ownInternal := strings.HasPrefix(folder, "classify") && strings.HasPrefix(ours, "classify/internal/")
				if isOurs && !ownInternal && folder != "cmd/dedupe" && !withinReview && !plumbing && !slices.Contains(mayImport[folder], ours) {
					t.Errorf("%s imports %s", folder, ours)
				}
				if slices.ContainsFunc(pure, func(p string) bool { return strings.HasPrefix(folder, p) }) && slices.Contains([]string{"os", "os/exec", "net", "net/http"}, imported) {
					t.Errorf("%s must do no I/O, but imports %s", folder, imported)
				}
			}
		}
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	root := newRootCommand()
	for _, cmd := range append([]*cobra.Command{root}, root.Commands()...) {
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example of its own", cmd.CommandPath())
		}
	}
}
