package main

import (
	"io"
	"os"
	"testing"

	"dedupe/cmd/internal/report"
)

// BenchmarkScan runs all of `scan --format json` on the folder in DEDUPE_BENCH_DIR.
func BenchmarkScan(b *testing.B) {
	dir := os.Getenv("DEDUPE_BENCH_DIR")
	if dir == "" {
		b.Skip("set DEDUPE_BENCH_DIR to a folder of markdown")
	}
	w, paths, err := locate([]string{dir})
	if err != nil {
		b.Fatal(err)
	}
	b.ReportAllocs()
	for b.Loop() {
		r, err := w.Scan(paths)
		if err != nil {
			b.Fatal(err)
		}
		if err := report.Write(io.Discard, "json", r.Report("", false), report.Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
