// Dedupe finds copies and drift in the markdown that steers coding agents,
// consolidates the ones an operator approves, and merges code-review findings.
package main

import (
	"os"
	"runtime/debug"
)

func main() {
	// Nearly all that a run keeps lives until it ends, so frequent collections gain little.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(160)
	}
	os.Exit(run(os.Args[1:]))
}
