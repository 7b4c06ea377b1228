// Dedupe finds copies and drift in the markdown that steers coding agents,
// consolidates the ones an operator approves, and merges code-review findings.
package main

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
)

func main() {
	paceCollections()
	os.Exit(run(os.Args[1:]))
}

// paceCollections skips a dozen collections of a heap that is still small and
// mostly live, and spends some of that time on keeping a large heap tight.
func paceCollections() {
	const firstHeap, laterGrowthPercent = 64 << 20, 70
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(firstHeap)
	runtime.AddCleanup(new([32]byte), func(percent int) {
		debug.SetMemoryLimit(math.MaxInt64)
		debug.SetGCPercent(percent)
	}, laterGrowthPercent)
}
