// Package plan turns findings into edits, or says why there can be none. It is
// the only code that decides to remove text, and it does no I/O of its own.
//
// Start with [New]. The edits and guards are described in docs/edits.md.
package plan
