package history

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

type fixture struct {
	testing.TB
	root string
}

func newFixture(t testing.TB) fixture {
	for _, name := range []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"} {
		t.Setenv(name, "")
		os.Unsetenv(name)
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	f := fixture{t, t.TempDir()}
	f.git("", "init", "-q", "-b", "main", "--template=")
	return f
}

func (f fixture) git(stdin string, args ...string) string {
	f.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "maintenance.auto=false"}, args...)...)
	cmd.Dir, cmd.Stdin = f.root, strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	if err != nil {
		f.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// write takes names and contents in turn; an empty content removes the file.
func (f fixture) write(files ...string) {
	f.Helper()
	for pair := range slices.Chunk(files, 2) {
		name := filepath.Join(f.root, pair[0])
		err := os.MkdirAll(filepath.Dir(name), 0o777)
		if pair[1] == "" {
			err = os.Remove(name)
		} else if err == nil {
			err = os.WriteFile(name, []byte(pair[1]), 0o666)
		}
		if err != nil {
			f.Fatal(err)
		}
	}
}

func (f fixture) commit(subject string, files ...string) {
	f.Helper()
	f.write(files...)
	f.git("", "add", "-A")
	f.git("", "commit", "-q", "--date=2024-03-05T12:00:00Z", "-m", subject)
}

// copies finds the sections headed "## Release" in the working files.
func (f fixture) copies(paths ...string) (copies []Copy) {
	for _, path := range paths {
		data, _ := os.ReadFile(filepath.Join(f.root, path))
		inside := false
		for i, line := range strings.Split(string(data), "\n") {
			if strings.HasPrefix(line, "#") {
				if inside = strings.HasPrefix(line, "## Release"); inside {
					copies = append(copies, Copy{Path: path, StartLine: i + 1})
				}
			}
			if inside {
				copies[len(copies)-1].EndLine = i + 1
			}
		}
	}
	return copies
}

// told gives a story as "last identical > subject:path ...".
func (f fixture) told(paths ...string) string {
	story := Trace(f.Context(), f.root, [][]Copy{f.copies(paths...)})[0]
	if story == nil {
		return "none"
	}
	told := "never >"
	if story.LastIdentical != nil {
		told = story.LastIdentical.Subject + " >"
	}
	for _, c := range story.Changes {
		told += " " + c.Subject + ":" + c.Path
	}
	return told
}

const (
	lastStep = "- Announce the release in the team channel.\n"
	release  = "- Tag the build and push the tag.\n- Watch the canary for 30 minutes.\n" + lastStep
	setup    = "## Setup\n\nInstall every tool listed by your package manager.\nOpen an editor.\nCopy example settings.\nPick some port.\nStart one server.\n\n"
	support  = "## Support\n\nAsk somebody on call when nothing helps.\n"
)

func section(body string) string { return "## Release\n\n" + body + "\n" }
func page(body string) string    { return "# Page\n\n" + setup + section(body) + support }
func minutes(n int) string       { return strings.Replace(release, "30", fmt.Sprint(n), 1) }

func TestStories(t *testing.T) {
	oneLine := strings.ReplaceAll(strings.ReplaceAll(release, "\n", " "), "- ", "") + "\n"
	const chinese = "发布之前先给构建打上标签，然后观察金丝雀三十分钟。\n"
	for name, c := range map[string]struct {
		start string // the body of both copies, if not the usual
		then  func(fixture)
		paths string
		want  string
	}{
		"identical": {then: func(fixture) {}, want: "none"},
		"both sides change": {then: func(f fixture) {
			f.commit("other", "other.txt", "x")
			f.commit("slower", "a.md", page(minutes(45)))
			f.commit("faster", "b.md", page(minutes(10)))
		}, want: "other > slower:a.md faster:b.md"},
		"drifted, synced, drifted": {then: func(f fixture) {
			f.commit("one", "a.md", page(minutes(45)))
			f.commit("sync", "b.md", page(minutes(45)))
			f.commit("two", "b.md", page(minutes(50)))
		}, want: "sync > two:b.md"},
		"shifts, wrapping and line ends are no change": {then: func(f fixture) {
			f.commit("fix", "a.md", page(minutes(45)))
			f.commit("shift", "a.md", "New.\n\n"+page(minutes(45)), "b.md", "# Page\n\n"+section(release))
			f.commit("style", "a.md", strings.NewReplacer("\n", "\r\n", "- ", "* ", "the team", "the\r\n  team").Replace(page(minutes(45))))
		}, want: "start > fix:a.md"},
		"unlike headings": {then: func(f fixture) {
			f.commit("retitle", "b.md", strings.Replace(page(release), "Release", "Release steps", 1))
			f.commit("fix", "a.md", page(minutes(45)))
		}, want: "retitle > fix:a.md"},
		"last step removed": {then: func(f fixture) {
			f.commit("drop", "a.md", page(strings.TrimSuffix(release, lastStep)))
		}, want: "start > drop:a.md"},
		"step added, next section removed": {then: func(f fixture) {
			f.commit("add", "a.md", "# Page\n\n"+setup+section(release+"- Close milestones.\n"))
		}, want: "start > add:a.md"},
		"last step replaced": {then: func(f fixture) {
			f.commit("swap", "a.md", page(strings.Replace(release, lastStep, "- Close milestones.\n", 1)),
				"b.md", page(strings.Replace(release, lastStep, "- Go home.\n", 1)))
		}, want: "start > swap:a.md swap:b.md"},
		"one long line": {start: oneLine, then: func(f fixture) {
			f.commit("fix", "a.md", page(strings.Replace(oneLine, "30", "45", 1)))
		}, want: "start > fix:a.md"},
		"no spaces": {start: chinese, then: func(f fixture) {
			f.commit("fix", "a.md", page(strings.Replace(chinese, "三十", "四十五", 1)))
		}, want: "start > fix:a.md"},
		"moved in its file": {then: func(f fixture) {
			f.commit("fix", "a.md", page(minutes(45)))
			f.commit("move", "a.md", "# Page\n\n"+section(minutes(45))+setup+support)
		}, want: "start > fix:a.md"},
		"renamed twice": {then: func(f fixture) {
			f.commit("fix", "a.md", page(minutes(45)))
			f.commit("rename", "a.md", "", "c.md", page(minutes(45)))
			f.commit("again", "c.md", "", "d/[é] x.md", page(minutes(50)))
		}, paths: "d/[é] x.md,b.md", want: "start > fix:d/[é] x.md again:d/[é] x.md"},
		"a third copy, taken later": {then: func(f fixture) {
			f.commit("fix", "a.md", page(minutes(45)))
			f.commit("copy", "c.md", page(release))
		}, paths: "a.md,b.md,c.md", want: "start > fix:a.md"},
		"unlike from its start": {then: func(f fixture) {
			f.commit("copy", "c.md", page(minutes(45)))
		}, paths: "a.md,b.md,c.md", want: "none"},
		"pasted unlike, then changed": {then: func(f fixture) {
			f.commit("empty", "c.md", setup+support)
			f.commit("paste", "c.md", setup+section(minutes(45))+support)
			f.commit("fix", "c.md", setup+section(minutes(50))+support)
		}, paths: "a.md,c.md", want: "never > fix:c.md"},
		"two copies in one file": {then: func(f fixture) {
			f.commit("twice", "a.md", page(release)+section(release))
			f.commit("fix", "a.md", page(release)+section(minutes(45)))
		}, paths: "a.md", want: "twice > fix:a.md"},
		"merged": {then: func(f fixture) {
			f.git("", "checkout", "-q", "-b", "side")
			f.commit("fix", "a.md", page(minutes(45)))
			f.git("", "checkout", "-q", "main")
			f.commit("other", "other.txt", "x")
			f.git("", "merge", "-q", "-m", "merge", "side")
		}, want: "other > merge:a.md"},
		"uncommitted": {then: func(f fixture) { f.write("a.md", page(minutes(45))) }, want: "start > :a.md"},
		"untracked":   {then: func(f fixture) { f.write("c.md", page(minutes(45))) }, paths: "a.md,c.md", want: "none"},
		"deleted, then untracked": {then: func(f fixture) {
			f.commit("delete", "a.md", "")
			f.write("a.md", page(minutes(45)))
		}, want: "none"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.commit("start", "a.md", page(cmp.Or(c.start, release)), "b.md", page(cmp.Or(c.start, release)))
			c.then(f)
			if got := f.told(strings.Split(cmp.Or(c.paths, "a.md,b.md"), ",")...); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func drifted(t *testing.T) fixture {
	f := newFixture(t)
	f.commit("start", "a.md", page(release), "b.md", page(release))
	f.commit("fix", "a.md", page(minutes(45)))
	return f
}

func TestAChangeNamesItsCommitAndCopy(t *testing.T) {
	f := drifted(t)
	copies := f.copies("a.md", "b.md")
	stories := Trace(t.Context(), f.root, [][]Copy{{{"../x", 1, 2}}, {{"a.md", 900, 901}, copies[1]}, nil, copies})
	if stories[0] != nil || stories[1] != nil || stories[2] != nil {
		t.Errorf("bad copies have stories: %v", stories)
	}
	want := []Change{{Commit{f.git("", "rev-parse", "HEAD"), "2024-03-05", "fix"}, "a.md", copies[0].StartLine}}
	if !slices.Equal(stories[3].Changes, want) {
		t.Errorf("got %v, want %v", stories[3].Changes, want)
	}
}

func TestALongStoryKeepsItsEnds(t *testing.T) {
	f := drifted(t)
	for i := range maxChanges + 5 {
		f.commit(fmt.Sprint("edit", i), "b.md", page(minutes(100+i)))
	}
	got := f.told("a.md", "b.md")
	if !strings.HasPrefix(got, "start > fix:a.md edit0:") || !strings.HasSuffix(got, "edit24:b.md") || strings.Count(got, ":") != maxChanges {
		t.Errorf("got %s", got)
	}
}

func TestNoHistory(t *testing.T) {
	f := drifted(t)
	f.commit("again", "b.md", page(minutes(10)))
	shallow, plain := fixture{t, t.TempDir()}, fixture{t, t.TempDir()}
	f.git("", "clone", "-q", "--no-local", "--depth=2", ".", shallow.root)
	plain.write("a.md", page(release), "b.md", page(minutes(45)))
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if got := shallow.told("a.md", "b.md") + plain.told("a.md", "b.md"); got != "nonenone" {
		t.Errorf("got %s", got)
	}
	if Trace(cancelled, f.root, [][]Copy{f.copies("a.md", "b.md")})[0] != nil {
		t.Error("a story after cancelling")
	}
	t.Setenv("PATH", t.TempDir())
	if got := f.told("a.md", "b.md"); got != "none" {
		t.Errorf("without git: %s", got)
	}
}

// BenchmarkTrace is a hard case: every one of 3,000 commits edits a traced file,
// and the copies parted at the very beginning.
func BenchmarkTrace(b *testing.B) {
	const findings, copies, commits = 20, 3, 3000
	f := newFixture(b)
	path := func(file int) string { return fmt.Sprintf("skills/s%d/page.md", file) }
	var stream strings.Builder
	put := func(file, revision int) {
		var text strings.Builder
		for line := range 200 + revision/100 {
			fmt.Fprintf(&text, "Line %d of page %d, in its form number %d.\n", line, file, (revision+line*37)/1000)
		}
		body := release
		if revision > 0 && file%copies == 0 {
			body = minutes(45)
		}
		text.WriteString(section(body) + support)
		fmt.Fprintf(&stream, "M 644 inline %s\ndata %d\n%s\n", path(file), text.Len(), text.String())
	}
	for i := range commits {
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter test <test@example.com> %d +0000\ndata 4\nwork\n", 1e9+i)
		for file := range findings * copies {
			if i == 0 || i%(findings*copies) == file {
				put(file, i)
			}
		}
	}
	f.git(stream.String(), "fast-import", "--quiet")
	f.git("", "reset", "-q", "--hard")
	var all [][]Copy
	for i := range findings {
		all = append(all, f.copies(path(i*copies), path(i*copies+1), path(i*copies+2)))
	}
	for b.Loop() {
		for _, story := range Trace(b.Context(), f.root, all) {
			if story == nil || story.LastIdentical == nil || len(story.Changes) != 1 {
				b.Fatalf("got %+v", story)
			}
		}
	}
}
