package classify

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
)

func generate(n int, body func(i int) string) tree {
	bodies := make([]string, n)
	for i := range bodies {
		bodies[i] = body(i)
	}
	return under("Release", bodies...)
}

func oneFile(n int, section func(i int) string) tree {
	var text strings.Builder
	for i := range n {
		text.WriteString(section(i))
	}
	return tree{"big.md": text.String()}
}

// shapes are the inputs on which an all-pairs step would show.
var shapes = map[string]func(n int) tree{
	"one heading": func(n int) tree { return generate(n, func(i int) string { return filler(n+i, 40) }) },
	"copies":      func(n int) tree { return generate(n, func(int) string { return canary }) },
	"near copies": func(n int) tree {
		return generate(n, func(i int) string { return strings.Replace(canary, "30", fmt.Sprint(i), 1) })
	},
	"passages": func(n int) tree {
		return generate(n, func(i int) string { return filler(n+i, 60) + "\n" + canary })
	},
	"shared paragraph": func(n int) tree {
		return generate(n, func(i int) string {
			return fmt.Sprintf("Team %s ships on Mondays from the main branch.\n\n", filler(i, 1)) + canary
		})
	},
	"run-on words": func(n int) tree { return generate(n, func(i int) string { return canary + filler(i/2, 4) }) },
	"sections": func(n int) tree {
		return oneFile(n, func(i int) string { return fmt.Sprintf("## Part %d\n\n%s\n", i, filler(i, 30)) })
	},
	"equal sections": func(n int) tree { return oneFile(n, func(int) string { return "## Part\n\n" + canary + "\n" }) },
	"one block":      func(n int) tree { return oneFile(n, func(i int) string { return filler(i%100, 30) + "\n" }) },
}

func BenchmarkShapes(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		for _, n := range []int{2_000, 20_000} {
			b.Run(fmt.Sprintf("%s/%d", name, n), func(b *testing.B) {
				docs := shapes[name](n).parse(b)
				b.ReportAllocs()
				for b.Loop() {
					a, err := New(docs, Options{})
					if err != nil {
						b.Fatal(err)
					}
					a.Findings()
				}
			})
		}
	}
}

// benchTree is the markdown in DEDUPE_BENCH_DIR, or else generated text with some copies.
func benchTree(b *testing.B) tree {
	dir := os.Getenv("DEDUPE_BENCH_DIR")
	if dir == "" {
		return generate(5_000, func(i int) string { return filler(i%4_000, 50) + "\n" + filler(i%4_500+9_000, 50) })
	}
	files := tree{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !strings.HasSuffix(path, ".md") {
			return err
		}
		text, err := fs.ReadFile(os.DirFS(dir), path)
		files[path] = string(text)
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
	return files
}

func BenchmarkStages(b *testing.B) {
	source := benchTree(b)
	docs := source.parse(b)
	read := readFiles(docs, Options{})
	bodies := collectBodies(read, defaultMinWords)
	analysis := analyze(b, source, Options{})
	for _, stage := range []struct {
		name string
		run  func()
	}{
		{"segment", func() { source.parse(b) }},
		{"terms", func() { readFiles(docs, Options{}) }},
		{"shared wording", func() { sharedWording(bodies, defaultMinWords) }},
		{"passages", func() { findPassages(collectBodies(read, defaultMinWords), defaultMinWords) }},
		{"rare terms", func() { sharedTerms(bodies) }},
		{"findings", func() { analysis.questions = nil; analysis.Findings() }},
	} {
		b.Run(stage.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				stage.run()
			}
		})
	}
}
