package source

import (
	"os"
	"path/filepath"
	"testing"

	"dedupe/cmd/internal/review/finding"
)

const change = `diff --git a/src/a.go b/src/a.go
--- a/src/a.go
+++ b/src/a.go
@@ -2,3 +2,3 @@ func f() {
 	x := 1
-	old(x)
+	use(x,  2)
 	done()
@@ -20,3 +20,2 @@
 before
--- gone
 after
diff --git "a/caf\303\251.go" "b/caf\303\251.go"
--- /dev/null
+++ "b/caf\303\251.go"
@@ -0,0 +1 @@
+fresh()
`

func openTree(t *testing.T) (*Tree, string) {
	t.Helper()
	outer := t.TempDir()
	for name, text := range map[string]string{
		"tree/src/a.go":    "func f() {\r\n\tx := 1\r\n\tuse(x,  2)\r\n\tdone()\r\n}\r\n\r\nvar unchanged = 7\r\n",
		"tree/.git/config": "secret", "outside.txt": "secret",
	} {
		path := filepath.Join(outer, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	diff, err := ParseDiff(change)
	if err != nil {
		t.Fatal(err)
	}
	tree, err := Open(filepath.Join(outer, "tree"), diff)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { tree.Close() })
	return tree, outer
}

func TestTouches(t *testing.T) {
	tree, _ := openTree(t)
	for at, want := range map[finding.Location]bool{
		finding.At("src/a.go", 3, 3): true, finding.At("src/a.go", 1, 9): true, finding.At("src/a.go", 0, 0): true,
		finding.At("src/a.go", 2, 2): false, finding.At("src/a.go", 4, 4): false, finding.At("b.go", 3, 3): false,
		finding.At("src/a.go", 20, 20): true, finding.At("src/a.go", 22, 22): false, finding.At("café.go", 1, 1): true,
		{Path: "src/a.go", Line: 21, EndLine: 21, OldSide: true}: true, {Path: "src/a.go", Line: 20, EndLine: 20, OldSide: true}: false,
	} {
		if tree.diff.Touches(at) != want {
			t.Errorf("Touches(%+v) is not %t", at, want)
		}
	}
}

func TestQuoted(t *testing.T) {
	tree, _ := openTree(t)
	for quote, want := range map[string]bool{
		"use(x, 2)": true, "x := 1\nuse(x,2)": true, "+ use(x, 2)": true, "-old(x)\n+use(x, 2)": true, "old(x)": true, "unchanged = 7": true,
		"fresh()": true, "x := 1\n...\ndone()": true, "3: use(x, 2)": true,
		"use(x, 3)": false, "done()\n...\nfresh(1)": false, "}": false, " x := 1\n+invented()": false, "USE(x, 2)": false,
	} {
		if tree.Quoted("src/a.go", quote) != want {
			t.Errorf("Quoted(%q) is not %t", quote, want)
		}
	}
}

func TestRelative(t *testing.T) {
	tree, outer := openTree(t)
	for _, name := range []string{"./src/a.go", `src\a.go`, "a.go", "b/src/a.go", "/home/runner/work/r/src/a.go", `C:\r\src\a.go`, filepath.Join(outer, "tree/src/a.go")} {
		if got := tree.Relative(name, "", nil); got != "src/a.go" {
			t.Errorf("Relative(%q) = %q", name, got)
		}
	}
}

func TestNothingOutsideTheTreeIsRead(t *testing.T) {
	tree, outer := openTree(t)
	names := []string{"../outside.txt", "src/../../outside.txt", filepath.Join(outer, "outside.txt"), ".git/config", "src"}
	for link, target := range map[string]string{"out": "../outside.txt", "config": ".git/config"} {
		if os.Symlink(target, filepath.Join(outer, "tree", link)) == nil {
			names = append(names, link)
		}
	}
	for _, name := range names {
		name = tree.Relative(name, "", nil)
		if tree.Has(name) || tree.Quoted(name, "secret") || tree.Excerpt(finding.At(name, 1, 1)) != "" {
			t.Errorf("%s was read", name)
		}
	}
}

func TestFunction(t *testing.T) {
	tree, _ := openTree(t)
	for line, want := range map[int]int{1: 1, 4: 1, 7: 0, 99: 0} {
		if got := tree.Function(finding.At("src/a.go", line, line)); got != want {
			t.Errorf("line %d is in the function at %d, want %d", line, got, want)
		}
	}
}

func TestDecode(t *testing.T) {
	for _, data := range []string{"aé\n", "\xef\xbb\xbfaé\r\n", "\xff\xfea\x00\xe9\x00\n\x00", "\xfe\xff\x00a\x00\xe9\x00\n", "aé\r", "\x1b[1;32maé\x1b[m\n"} {
		if got, err := Decode([]byte(data)); got != "aé\n" || err != nil {
			t.Errorf("Decode(%q) = %q, %v", data, got, err)
		}
	}
}
