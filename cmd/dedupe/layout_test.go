package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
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

// A layoutRow is what docs/development.md says of one package.
type layoutRow struct {
	uses []string // of the product's packages, by their last names
	pure bool
}

func documentedLayout(t *testing.T) map[string]layoutRow {
	t.Helper()
	text, err := os.ReadFile("../../docs/development.md")
	if err != nil {
		t.Fatal(err)
	}
	rows := map[string]layoutRow{}
	for _, m := range regexp.MustCompile("(?m)^\\| `([a-z/]+)` \\|[^|]+\\|([^|]*)\\|([^|]*)\\|$").FindAllStringSubmatch(string(text), -1) {
		rows[m[1]] = layoutRow{strings.Fields(strings.ReplaceAll(m[2], ",", "")), strings.TrimSpace(m[3]) == "no"}
	}
	return rows
}

// rowOf returns the name under which the table has a package. A subpackage without a row is part of its parent.
func rowOf(rows map[string]layoutRow, folder string) string {
	for name := strings.TrimPrefix(folder, "cmd/internal/"); name != "."; name = path.Dir(name) {
		if _, documented := rows[name]; documented {
			return name
		}
	}
	return folder
}

func TestLayoutIsAsDocumented(t *testing.T) {
	rows, found := documentedLayout(t), map[string][]string{}
	// Any package may use these, so the table leaves them out.
	plumbing := []string{"segment/prose", "segment/splice", "journal/advice", "journal/worktree", "treepath", "textfile", "memo"}
	for folder, files := range sources(t) {
		name := rowOf(rows, folder)
		found[name] = append(found[name], path.Base(name))
		for _, file := range files {
			for _, spec := range file.Imports {
				imported := strings.Trim(spec.Path.Value, `"`)
				if ours, isOurs := strings.CutPrefix(imported, "dedupe/"); isOurs && !slices.Contains(plumbing, rowOf(rows, ours)) {
					found[name] = append(found[name], path.Base(rowOf(rows, ours)))
				}
				if rows[name].pure && slices.Contains([]string{"os", "os/exec", "net", "net/http"}, imported) {
					t.Errorf("%s must do no I/O, but imports %s", folder, imported)
				}
			}
		}
	}
	if got, want := slices.Sorted(maps.Keys(found)), slices.Sorted(maps.Keys(rows)); !slices.Equal(got, want) {
		t.Errorf("the packages are %v, and the table has %v", got, want)
	}
	delete(found, "cmd/dedupe") // it may use any
	for name, uses := range found {
		slices.Sort(uses)
		uses = slices.DeleteFunc(slices.Compact(uses), func(used string) bool { return used == path.Base(name) })
		if !slices.Equal(uses, rows[name].uses) {
			t.Errorf("%s uses %s, and the table says %v", name, strings.Join(uses, ", "), rows[name].uses)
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
