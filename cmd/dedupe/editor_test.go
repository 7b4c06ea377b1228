//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEditorsFileIsDecodedOrKept(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	t.Setenv("VISUAL", `printf '\377\376\351\000' >`)
	if got, err := editText("draft"); got != "é" || err != nil {
		t.Errorf("UTF-16 gives %q, %v", got, err)
	}
	t.Setenv("VISUAL", `printf 'caf\351' >`)
	got, err := editText("draft")
	kept, _ := os.ReadDir(dir)
	if got != "draft" || err == nil || len(kept) != 1 || !strings.Contains(err.Error(), filepath.Join(dir, kept[0].Name())+": neither UTF-8") {
		t.Errorf("Latin-1 gives %q, %v, and leaves %v", got, err, kept)
	}
}
