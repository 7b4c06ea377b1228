package history

import (
	"context"
	"errors"
	"slices"

	"dedupe/cmd/internal/carry"
)

var errNoHistory = errors.New("no history")

// uncommitted is the age of the working files.
const uncommitted = -1

// A thread is one copy, as it was at the point that the walk back has reached.
type thread struct {
	Copy
	carry.Passage
	since   int       // the age of the commit that made the file so
	earlier []version // newest first
}

// tell walks back through the commits that touched the copies, until they are
// identical or one of them begins.
func (t *tracer) tell(ctx context.Context, copies []Copy) (*Story, error) {
	threads, known, err := t.threads(copies)
	if err != nil {
		return nil, err
	}
	story := &Story{}
	for !identical(threads) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		age := slices.MinFunc(threads, func(a, b *thread) int { return a.since - b.since }).since
		before, changes, err := t.stepBack(known, threads, age)
		if err != nil {
			return nil, err
		}
		story.Changes = append(story.Changes, changes...)
		if threads = before; len(threads) > 0 && identical(threads) {
			story.LastIdentical = new(t.commits[age+1])
		}
	}
	if len(story.Changes) == 0 {
		return nil, errNoHistory
	}
	slices.Reverse(story.Changes)
	if n := len(story.Changes); n > maxChanges {
		story.Changes = slices.Delete(story.Changes, maxChanges/2, n-maxChanges/2)
	}
	return story, nil
}

func (t *tracer) threads(copies []Copy) ([]*thread, carry.Vocabulary, error) {
	var threads []*thread
	known := carry.Vocabulary{}
	for _, c := range copies {
		now, err := t.working(c.Path)
		p, hasWords := known.PassageAt(now, c.StartLine, c.EndLine)
		if err != nil || len(t.versions[c.Path]) == 0 || !hasWords {
			return nil, nil, errNoHistory
		}
		threads = append(threads, &thread{Copy: c, Passage: p, since: uncommitted, earlier: t.versions[c.Path]})
	}
	return threads, known, nil
}

func identical(threads []*thread) bool {
	return !slices.ContainsFunc(threads, func(th *thread) bool { return th.Wording != threads[0].Wording })
}

// stepBack returns the threads as they were before the commit of some age, and
// what it changed, last copy first. It returns no threads if the commit began a
// copy that was unlike every older one, since they were then never identical.
func (t *tracer) stepBack(known carry.Vocabulary, threads []*thread, age int) (before []*thread, changes []Change, err error) {
	var begun []uint64
	existing := map[uint64]bool{} // wordings that a new copy may have been taken from
	for _, th := range threads {
		was := th
		if th.since == age {
			if was, err = t.previous(known, th); err != nil {
				return nil, nil, err
			}
		}
		if was == nil {
			begun = append(begun, th.Wording)
			continue
		}
		if was.Wording != th.Wording {
			change := Change{Path: th.Path, StartLine: th.StartLine}
			if age != uncommitted {
				change.Commit = t.commits[age]
			}
			changes = slices.Insert(changes, 0, change)
		}
		before, existing[th.Wording], existing[was.Wording] = append(before, was), true, true
	}
	if slices.ContainsFunc(begun, func(wording uint64) bool { return !existing[wording] }) {
		return nil, changes, nil
	}
	return before, changes, nil
}

// previous returns the copy in the version before, or nil if it was not there.
func (t *tracer) previous(known carry.Vocabulary, th *thread) (*thread, error) {
	if len(th.earlier) == 0 {
		return nil, nil
	}
	old, err := t.blob(th.earlier[0].blob)
	if err != nil {
		return nil, err
	}
	p, found := known.Follow(th.Passage, old)
	if !found {
		return nil, nil
	}
	return &thread{Copy: th.Copy, Passage: p, since: th.earlier[0].age, earlier: th.earlier[1:]}, nil
}
