// Package gate says whether a run passes: scan --fail-on, context --fail-on and sync --check.
package gate

import (
	"errors"

	"dedupe/classify"
)

// The statuses of a run that does not pass.
const (
	StatusMatched = 1
	StatusUnread  = 2
)

// A Failure is why a run does not pass. Either part may be nil.
type Failure struct {
	Matched error // what the gate is there to stop
	Unread  error // a file that it would have to read, and could not
}

// Check returns a [Failure], or nil if the run passes: only if nothing matched, and everything was read.
func Check(matched, unread error) error {
	if matched == nil && unread == nil {
		return nil
	}
	return Failure{matched, unread}
}

func (f Failure) Error() string { return errors.Join(f.Matched, f.Unread).Error() }

// Status is the exit status. A match is certain whatever was not read, so it comes first.
func (f Failure) Status() int {
	if f.Matched != nil {
		return StatusMatched
	}
	return StatusUnread
}

// Stops reports whether scan's gate of some name, "drift" or "any", stops at a finding that the baseline lacks.
func Stops(name string, f classify.Finding) bool {
	return name == "drift" && f.Drift && f.Kind() != classify.SingleRules || name == "any" && Gated(f)
}

// Gated reports whether f can fail a gate: it is drift, its copies are all but
// identical, or it has identical copies and is not just a pair of different
// texts that nobody judged. What only history shows does not count, nor do
// single rules, which have a gate of their own in dedupe context.
func Gated(f classify.Finding) bool {
	if f.OnlyMissed() || f.Kind() == classify.SingleRules {
		return false
	}
	return f.Drift || f.NearlyIdentical || Repeats(f)
}

// Repeats reports whether f has identical copies, and is more than a pair of different texts that nobody judged.
func Repeats(f classify.Finding) bool {
	variants := map[int]bool{}
	for _, site := range f.Sites {
		variants[site.Variant] = true
	}
	judged := f.Kind() != classify.Copies || f.Source != classify.SourceUnjudged
	return len(variants) < len(f.Sites) && (len(variants) == 1 || judged)
}
