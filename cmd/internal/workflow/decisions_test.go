package workflow

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"dedupe/cmd/internal/decision"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// analyzed runs the first two phases on the files of a workspace.
func analyzed(t *testing.T, w Workspace) *Results {
	c := must(w.Load([]string{"."}, false))
	m := NewManifest(c, []string{"."}, false)
	if err := errors.Join(
		w.WriteManifest(m, ManifestRows(c, must(Protected(c)))),
		w.WriteVerdicts(NewVerdicts(c, must(Classify(c, false)), RulesJudge), m),
	); err != nil {
		t.Fatal(err)
	}
	return must(w.OpenDecided())
}

func sampleWorkspace(t *testing.T) Workspace {
	t.Setenv("DEDUPE_CACHE_DIR", t.TempDir())
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../../../testdata/sample")); err != nil {
		t.Fatal(err)
	}
	w, _, err := Locate([]string{dir}, func(warning string) { t.Error(warning) })
	return must(w, err)
}

func decide(r *Results, rank int, kind decision.Kind) error {
	_, err := r.Decide(map[string]Decision{r.Findings[rank].ID: {Kind: kind}})
	return err
}

func TestAnOpenReportKeepsWhatAnotherDecides(t *testing.T) {
	w := sampleWorkspace(t)
	one, other := analyzed(t, w), must(w.OpenDecided())
	if err := errors.Join(decide(one, 0, decision.Keep), decide(other, 1, decision.Keep), decide(one, 2, decision.Approve)); err != nil {
		t.Fatal(err)
	}
	if r := must(w.OpenDecided()); len(r.Decided) != 3 || len(r.keptIDs) != 2 {
		t.Errorf("decided %v, kept %v", r.Decided, r.keptIDs)
	}

	if err := os.WriteFile(filepath.Join(w.Root.Dir, "new.md"), []byte("New.\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	if err := decide(analyzed(t, w), 2, decision.Skip); err != nil {
		t.Fatal(err)
	}
	if err := decide(one, 3, decision.Skip); !errors.As(err, new(Refusal)) {
		t.Errorf("an answer about replaced findings gave %v", err)
	}
}
