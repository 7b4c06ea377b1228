package corpus

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"dedupe/cmd/internal/agents"

	"golang.org/x/text/encoding/unicode"
)

func TestWhichFilesAreListed(t *testing.T) {
	want := outcomes{
		"a.md": read, "B.MD": read, "c.mdx": read, "d.markdown": read, ".cursor/rules/e.mdc": read, ".cursorrules": read,
		".roorules": read, ".roorules-code": read, ".goosehints": read, ".clinerules/f.txt": read, ".roo/rules-code/g.txt": read,
		"with space/文档.md": read, "sub/kept.local.md": read,
	}
	want.pages(tree{
		".gitignore": "\ufeffnode_modules/\r\n*.local.md\r\n", "sub/.gitignore": "!kept.local.md\n",
		"a.local.md": page, "node_modules/p/README.md": page, "notes.txt": page, "nested/x.md": page, "nested/.git/HEAD": "ref: refs/heads/main\n",
		"nested/.git/objects/keep": "", "nested/.git/refs/keep": "",
	}).eachLister(t, func(t *testing.T, dir string) {
		want["nested"] = reasonRepository
		want.check(t, loadFrom(t, dir, Options{}))
		outcomes{"a.md": read, "a.local.md": reasonIgnored, "node_modules": reasonIgnored, "notes.txt": reasonNotMarkdown}.
			check(t, loadFrom(t, dir, Options{}, "a.md", "./a.md", "a.local.md", "node_modules", "notes.txt"))
		outcomes{"a.local.md": read, "node_modules": reasonVendored}.
			check(t, loadFrom(t, dir, Options{IncludeGitignored: true}, "a.local.md", "node_modules"))
	})
}

func TestGitDecidesWhatCounts(t *testing.T) {
	dir := tree{".gitignore": "forced.md\n", "forced.md": page, "deleted.md": page, "moved/x.md": page, "../outside/x.md": page}.write(t)
	runGit(t, dir, "init", "-q")
	runGit(t, dir, "add", "-f", ".")
	runGit(t, dir, "update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("1", 40)+",module")
	runGit(t, dir, "config", "core.fsmonitor", "touch ran.md; false")
	must(t, os.Mkdir(filepath.Join(dir, "module"), 0o777))
	must(t, os.Remove(filepath.Join(dir, "deleted.md")))
	must(t, os.RemoveAll(filepath.Join(dir, "moved")))
	must(t, os.Symlink("../outside", filepath.Join(dir, "moved")))
	t.Setenv("GIT_INDEX_FILE", filepath.Join(dir, "another-repository's"))
	c := loadFrom(t, dir, Options{})
	outcomes{"forced.md": read, "module": reasonRepository, "moved": reasonSymlink}.check(t, c)
	if c.Exists("ran.md") {
		t.Error("the repository's fsmonitor was run")
	}
}

func TestSymlinks(t *testing.T) {
	tree{
		"docs/guide.md": page, "CLAUDE.md": "-> docs/guide.md", "style/go.md": page, ".claude/rules": "-> ../style",
		"../secret.md": page, "out.md": "-> ../secret.md", "up": "-> ..", "loop.md": "-> loop.md", "gone.md": "-> nothing.md",
		"docs/back": "-> ..", ".gitignore": "private.md\n", "private.md": page, "public.md": "-> private.md",
	}.eachLister(t, func(t *testing.T, dir string) {
		c := loadFrom(t, dir, Options{})
		want := outcomes{"docs/guide.md": read, "style/go.md": read}
		for _, link := range strings.Fields("CLAUDE.md .claude/rules out.md up loop.md gone.md docs/back public.md") {
			want[link] = reasonSymlink
		}
		want.check(t, c)
		got := ""
		for _, f := range c.Files {
			got += fmt.Sprint(f.Aliases, f.Kind, f.Loading == Always, ";")
		}
		if want := "[CLAUDE.md] memory true;[.claude/rules/go.md] rule true;"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		if c.Lookup("out.md") != nil || c.Lookup("up/secret.md") != nil || c.Lookup("../secret.md") != nil || c.Exists("../secret.md") {
			t.Error("a file outside the root was reached")
		}
		outcomes{"CLAUDE.md": reasonSymlink, "docs/guide.md": read, ".claude/rules": reasonSymlink, "style/go.md": read}.
			check(t, loadFrom(t, dir, Options{}, "CLAUDE.md", ".claude"))
	})
}

func TestUnusableFilesAreListed(t *testing.T) {
	dir := tree{
		"binary.md": "a\x00b", "latin1.md": "caf\xe9", "odd.md": "\xff\xfea", "huge.md": "", "empty.md": "", "locked.md": page,
		"deep.md": strings.Repeat(">", 100_000) + " x\n",
	}.write(t)
	want := outcomes{
		"binary.md": reasonBinary, "latin1.md": reasonEncoding, "odd.md": reasonEncoding, "huge.md": reasonLimit,
		"deep.md": reasonLimit, "empty.md": read, "locked.md": reasonUnreadable,
	}
	must(t, os.Truncate(filepath.Join(dir, "huge.md"), MaxFileBytes+1))
	must(t, os.Chmod(filepath.Join(dir, "locked.md"), 0))
	if _, err := os.ReadFile(filepath.Join(dir, "locked.md")); err == nil {
		want["locked.md"] = read // root can read anything
	}
	if exec.Command("mkfifo", filepath.Join(dir, "pipe.md"), filepath.Join(dir, ".gitignore")).Run() == nil {
		want["pipe.md"] = reasonIrregular
	}
	want.check(t, loadFrom(t, dir, Options{}))
}

func TestUTF16IsDecodedAndDigestedAsItIsOnDisk(t *testing.T) {
	const text = "# A longer title\n\nText é 文.\n"
	files := tree{ConfigName: ""}
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		files[fmt.Sprint(len(files), ".md")], _ = unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	}
	c := files.load(t)
	for name, raw := range files {
		if got, want := c.Digests()[name], fmt.Sprintf("%x", sha256.Sum256([]byte(raw))); got != want {
			t.Errorf("%s: digest %q, want %q", name, got, want)
		}
		if f := c.File(name); name != ConfigName && (f == nil || !f.Transcoded || string(f.Doc.Source) != text) {
			t.Errorf("%s was read as %+v", name, f)
		}
	}
}

func TestLookupReadsOutsideTheScope(t *testing.T) {
	c := tree{"AGENTS.md": page, "a/x.md": page, "a.txt": page}.load(t, "a")
	if f := c.Lookup("AGENTS.md"); f == nil || f.Kind != agents.Memory || c.File("AGENTS.md") != nil || c.InScope("AGENTS.md") {
		t.Errorf("Lookup = %+v", f)
	}
	if c.Lookup("a.txt") != nil || c.Lookup("b.md") != nil || c.Lookup("a/x.md") != c.Files[0] {
		t.Error("Lookup finds what it should not, or misses a file that was read")
	}
}

func TestIgnoredAgreesWithGit(t *testing.T) {
	paths := strings.Fields(`a1.tmp b1.tmp o o2/k.md o2/l.md d/x.tmp d/e/x.md x.md {a,b}.md a.md #h.md !n.md sub/top.md top.md
		sub/deep/top.md doc/a/b/z.md doc/z.md own.md info.md 7.md X.MD`)
	for _, rules := range []string{
		"[!a]*.tmp", "o/**\no2/**\n!o2/k.md", "*\n!*/\n!*.md", "*.tmp\n!d/", "o2/\n!o2/k.md", "{a,b}.md", "#h.md\n\\!n.md", "\\#h.md",
		"/top.md", "sub/top.md", "**/deep", "doc/**/z.md", "x.md  ", "!own.md\n!info.md", "[[:digit:]].md", "d/*", "?.md", "[",
	} {
		dir := tree{".gitignore": rules + "\n", "sub/.gitignore": "/deep/top.md\n", "../config/git/ignore": "own.md\n"}.write(t)
		runGit(t, dir, "init", "-q")
		must(t, os.MkdirAll(filepath.Join(dir, ".git/info"), 0o777))
		must(t, os.WriteFile(filepath.Join(dir, ".git/info/exclude"), []byte("info.md\n"), 0o666))
		runGit(t, dir, "config", "core.ignoreCase", fmt.Sprint(len(rules)%2 == 0))
		c := loadFrom(t, dir, Options{})
		out, _ := exec.Command("git", append([]string{"-C", dir, "check-ignore"}, paths...)...).Output() // it fails when nothing is ignored
		for _, p := range paths {
			if want := slices.Contains(strings.Fields(string(out)), p); c.Ignored(p) != want {
				t.Errorf("with %q, git ignores %s: %v", rules, p, want)
			}
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	run := func(b *testing.B, dir string) {
		b.ReportAllocs()
		for b.Loop() {
			if len(loadFrom(b, dir, Options{}).Files) == 0 {
				b.Fatal("no file was read")
			}
		}
	}
	for _, count := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(count, " skills"), func(b *testing.B) {
			files := tree{".gitignore": "node_modules\n"}
			for n := range count {
				files[fmt.Sprintf("skills/s%d/SKILL.md", n)] = "---\nname: s\n---\n" + manual(n)
				files[fmt.Sprintf("node_modules/p%d/README.md", n/100)] = page
			}
			run(b, files.write(b))
		})
	}
	if dir := os.Getenv("DEDUPE_BENCH_DIR"); dir != "" {
		b.Run("DEDUPE_BENCH_DIR", func(b *testing.B) { run(b, dir) })
	}
}
