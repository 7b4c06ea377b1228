// Dedupe finds copies and drift in the markdown that steers coding agents,
// consolidates the ones an operator approves, and merges code-review findings.
package main

import "os"

func main() { os.Exit(run(os.Args[1:])) }
