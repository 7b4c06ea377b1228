// Package decision names what the operator can make of a finding.
package decision

// A Kind is stored in the artifacts and shown in JSON. It is empty while there is no decision.
type Kind string

// The decisions.
const (
	Approve Kind = "approve"
	Sync    Kind = "sync"
	Skip    Kind = "skip"
	Keep    Kind = "keep"
	Defer   Kind = "defer"
)
