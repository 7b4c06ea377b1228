package main

import (
	"os"
	"strings"
	"testing"
)

// BenchmarkScan runs whole commands on the folder in DEDUPE_BENCH_DIR.
func BenchmarkScan(b *testing.B) {
	dir := os.Getenv("DEDUPE_BENCH_DIR")
	if dir == "" {
		b.Skip("set DEDUPE_BENCH_DIR to a folder of markdown")
	}
	for name, flags := range map[string]string{"plain": "--format json", "history": "--history"} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if status := run(append([]string{"scan", dir, "-o", os.DevNull}, strings.Fields(flags)...)); status != 0 {
					b.Fatalf("exit status %d", status)
				}
			}
		})
	}
}
