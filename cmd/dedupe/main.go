// Dedupe finds copies and drift in the markdown that steers coding agents,
// consolidates the ones an operator approves, and merges code-review findings.
package main

import (
	"os"
	"runtime"
)

func main() {
	// Never touched, so it takes no memory, but it spares a short run the dozen
	// collections that a heap growing from nothing goes through.
	ballast := make([]byte, 16<<20)
	status := run(os.Args[1:])
	runtime.KeepAlive(ballast)
	os.Exit(status)
}
