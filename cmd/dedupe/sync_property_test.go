//go:build unix

package main

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A scribe makes random edits, and remembers each line that it has written and not taken away since.
type scribe struct {
	sampleRepo
	random  *rand.Rand
	written map[string]string // the folder of each line
}

func (s *scribe) line() string {
	var words []string
	for range 6 + s.random.IntN(6) {
		words = append(words, fmt.Sprintf("w%x", s.random.Uint32()))
	}
	return "- " + strings.Join(words, " ") + ".\n"
}

func (s *scribe) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *scribe) write(name string, lines []string) {
	s.must(os.MkdirAll(filepath.Dir(name), 0o777))
	s.must(os.WriteFile(name, []byte(strings.Join(lines, "")), 0o666))
}

func (s *scribe) files(folder string) (names []string) {
	_ = filepath.WalkDir(folder, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			names = append(names, name)
		}
		return err
	})
	return names
}

func (s *scribe) read(name string) []string {
	text, err := os.ReadFile(name)
	s.must(err)
	return slices.Collect(strings.Lines(string(text)))
}

// edit adds, replaces or removes a line of a folder, or adds, renames or removes a file.
func (s *scribe) edit(folder string) {
	names := s.files(folder)
	name, fresh := names[s.random.IntN(len(names))], s.line()
	lines, kind := s.read(name), s.random.IntN(9)
	at, other := s.random.IntN(max(len(lines), 1)), filepath.Join(folder, fmt.Sprint("new", s.random.IntN(3), filepath.Ext(name)))
	_, taken := os.Stat(other)
	movable := filepath.Base(name) != "SKILL.md" && taken != nil
	var gone []string
	switch {
	case kind == 0 && movable:
		s.must(os.Rename(name, other))
	case kind == 1 && movable:
		gone = lines
		s.must(os.Remove(name))
	case kind == 2 && taken != nil:
		s.written[fresh] = folder
		s.write(other, []string{fresh})
	case kind == 3 && len(lines) > 1:
		gone = []string{lines[at]}
		s.write(name, slices.Delete(lines, at, at+1))
	case kind < 6 && len(lines) > 0:
		gone, lines[at], s.written[fresh] = []string{lines[at]}, fresh, folder
		s.write(name, lines)
	default:
		s.written[fresh] = folder
		s.write(name, slices.Insert(lines, at, fresh))
	}
	for _, line := range gone {
		delete(s.written, line)
	}
}

// TestNoSyncLosesALine holds every kind of sync to one promise: a line that was written on
// one side stays on that side until a person takes it away, or lets another side win.
func TestNoSyncLosesALine(t *testing.T) {
	for seed := range uint64(*syncSeeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			env := append(isolatedEnv(t.TempDir()), "PATH="+os.Getenv("PATH"))
			s := &scribe{sampleRepo{t, t.TempDir(), env}, rand.New(rand.NewPCG(seed, 20)), map[string]string{}}
			sides := s.setUp(seed % 3)
			for range 4 {
				for range 1 + s.random.IntN(3) {
					s.edit(sides[s.random.IntN(len(sides))])
					s.run("sh", "-c", []string{"true", "true", "git -C app add -A", commitBoth}[s.random.IntN(4)])
				}
				s.sync(sides)
			}
		})
	}
}

const commitBoth = "for r in app kit; do git -C $r add -A && git -C $r commit -qm x --allow-empty; done"

// setUp commits one skill in three trees of app and in the repository kit. Those of app are twins, or declared.
func (s *scribe) setUp(declared uint64) (sides []string) {
	for _, tree := range []string{"app/.claude", "app/.agents", "app/bundle", "kit"} {
		sides = append(sides, filepath.Join(s.dir, tree, "skills/ship"))
	}
	for _, name := range []string{"SKILL.md", "run.sh", "references/ports.md"} {
		lines := []string{s.line(), s.line(), s.line(), s.line(), s.line(), s.line()}
		for _, side := range sides {
			s.write(filepath.Join(side, name), lines)
		}
	}
	config := [][]string{nil, {"[[mirror]]\nsource = '.claude/skills'\ncopies = ['.agents/skills', 'bundle/skills']\n"}, {
		"[[mirror]]\nsource = '.claude/skills'\ncopies = ['.agents/skills']\nreplace = {Claude = 'Codex'}\n",
		"[[shared]]\nsource = 'bundle/skills/ship/SKILL.md'\ncopies = ['.claude/**/SKILL.md']\n",
	}}
	s.write(filepath.Join(s.dir, "app/.dedupe.toml"), config[declared])
	s.run("sh", "-c", "git init -q app && git init -q kit && "+commitBoth+" && "+commitBoth)
	return sides
}

func (s *scribe) sync(sides []string) {
	side := sides[s.random.IntN(3)]
	args := [][]string{
		{}, {}, {"--staged"}, {"--commit", "HEAD"}, {"--since", "HEAD~1"}, {side}, {"--except", ".agents"}, {"--from", side},
		{"--upstream", "../kit"}, {"-C", "../kit", "--into", "../app"}, {"-C", "../kit", "--into", "../app", "--commit", "HEAD"},
	}[s.random.IntN(11)]
	dedupe := []string{"dedupe", "-C", "app", "sync"}
	winner := ""
	if slices.Contains(args, "--from") { // which may take only what is in conflict without it
		if out, _ := s.command(append(dedupe, "--check")...).CombinedOutput(); strings.Contains(string(out), "conflict") {
			winner = side
		}
	}
	out, err := s.command(slices.Concat(dedupe, []string{"--yes"}, args)...).CombinedOutput()
	if err != nil && err.Error() != "exit status 1" {
		s.Fatalf("sync %v: %v\n%s", args, err, out)
	}
	s.Logf("sync %v\n%s", args, out)
	for line, folder := range s.written {
		switch {
		case slices.ContainsFunc(s.files(folder), func(name string) bool { return slices.Contains(s.read(name), line) }):
		case winner != "" && winner != folder:
			delete(s.written, line)
		default:
			s.Fatalf("%s has lost %q", folder, line)
		}
	}
}
