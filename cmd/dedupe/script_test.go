package main

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "rewrite the expected output in the scripts")

var syncSeeds = flag.Int("sync-seeds", 30, "how many random histories TestNoSyncLosesALine tries")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"dedupe": main})
}

func TestScripts(t *testing.T) {
	testdata, err := filepath.Abs("../../testdata")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:           filepath.Join(testdata, "script"),
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			// testscript starts from an empty environment, so no key or endpoint gets in.
			env.Vars = append(append(env.Vars, isolatedEnv(filepath.Join(env.WorkDir, ".tmp"))...), "TESTDATA="+testdata)
			if runtime.GOOS == "windows" {
				env.T().Skip("the scripts need a POSIX shell")
			}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exitsCommand, "commit": commitCommand, "finding": findingCommand, "transcript": transcriptCommand,
			"swap": swapCommand, "append": appendCommand, "page": pageCommand,
		},
	})
}

// isolatedEnv keeps a test away from the user's git settings, config and cache.
func isolatedEnv(home string) []string {
	return []string{
		"HOME=" + home, "XDG_CONFIG_HOME=" + filepath.Join(home, "config"), "XDG_CACHE_HOME=" + filepath.Join(home, "cache"),
		"GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com", "GORACE=atexit_sleep_ms=0",
	}
}

// exitsCommand is `exits STATUS PROGRAM ARGS...`: exec, with an exact exit status.
func exitsCommand(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits STATUS PROGRAM ARGS...")
	}
	got := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ran := err.(interface{ ExitCode() int })
		if !ran {
			ts.Fatalf("%v", err)
		}
		got = exit.ExitCode()
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// commitCommand is `commit [MESSAGE]`: commit everything in the working directory, making it a repository if need be.
func commitCommand(ts *testscript.TestScript, _ bool, args []string) {
	if _, err := os.Stat(ts.MkAbs(".git")); err != nil {
		ts.Check(ts.Exec("git", "init", "-q", "-b", "main"))
		ts.Check(os.MkdirAll(ts.MkAbs(".git/info"), 0o777))
		ts.Check(os.WriteFile(ts.MkAbs(".git/info/exclude"), []byte("/.tmp/\n"), 0o666))
	}
	ts.Check(ts.Exec("git", "add", "-A"))
	ts.Check(ts.Exec("git", "commit", "-q", "--allow-empty", "-m", strings.Join(append(args, "files")[:max(1, len(args))], " ")))
}

// swapCommand is `swap FILE OLD NEW`: replace the first OLD, which must be there.
func swapCommand(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s lacks %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(text, args[1], args[2], 1)), 0o666))
}

// appendCommand is `append FILE LINE...`. It makes the file and its folder if need be.
func appendCommand(ts *testscript.TestScript, _ bool, args []string) {
	name := ts.MkAbs(args[0])
	text, _ := os.ReadFile(name)
	ts.Check(os.MkdirAll(filepath.Dir(name), 0o777))
	ts.Check(os.WriteFile(name, append(text, strings.Join(args[1:], "\n")+"\n"...), 0o666))
}

// findingCommand is `finding VAR [N]`: set VAR to the id of the Nth finding, from 1, of the current report.
func findingCommand(ts *testscript.TestScript, _ bool, args []string) {
	rank := 1
	if len(args) > 1 {
		rank, _ = strconv.Atoi(args[1])
	}
	ts.Check(ts.Exec("dedupe", "report", "--format", "json"))
	var report struct{ Findings []struct{ ID string } }
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &report))
	if rank < 1 || rank > len(report.Findings) {
		ts.Fatalf("there is no finding %d of %d", rank, len(report.Findings))
	}
	ts.Setenv(args[0], report.Findings[rank-1].ID)
}
