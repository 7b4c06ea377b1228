package history

import (
	"context"
	"errors"
	"slices"
)

var errNoHistory = errors.New("no history")

// uncommitted is the age of the working files.
const uncommitted = -1

// A thread is one copy, as it was at the point that the walk back has reached.
type thread struct {
	Copy
	passage
	wording string
	since   int       // the age of the commit that made the file so
	earlier []version // newest first
}

// tell walks back through the commits that touched the copies, until they are
// identical or one of them begins.
func (t *tracer) tell(ctx context.Context, copies []Copy) (*Story, error) {
	threads, f, err := t.threads(copies)
	if err != nil {
		return nil, err
	}
	story := &Story{}
	for !identical(threads) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		age := slices.MinFunc(threads, func(a, b *thread) int { return a.since - b.since }).since
		before, changes, err := t.stepBack(f, threads, age)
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

func (t *tracer) threads(copies []Copy) ([]*thread, follower, error) {
	var threads []*thread
	f := follower{vocabulary{}}
	for _, c := range copies {
		now, err := t.working(c.Path)
		if err != nil || len(t.versions[c.Path]) == 0 || c.StartLine < 1 || c.EndLine < c.StartLine || c.StartLine > len(now.lines) {
			return nil, f, errNoHistory
		}
		p := passage{now, c.StartLine - 1, min(c.EndLine, len(now.lines))}.trimmed()
		th := &thread{Copy: c, passage: p, wording: wording(p.own()), since: uncommitted, earlier: t.versions[c.Path]}
		for _, word := range words(th.wording) {
			f.vocabulary[word] = true
		}
		threads = append(threads, th)
	}
	return threads, f, nil
}

func identical(threads []*thread) bool {
	return !slices.ContainsFunc(threads, func(th *thread) bool { return th.wording != threads[0].wording })
}

// stepBack returns the threads as they were before the commit of some age, and
// what it changed, last copy first. It returns no threads if the commit began a
// copy that was unlike every older one, since they were then never identical.
func (t *tracer) stepBack(f follower, threads []*thread, age int) (before []*thread, changes []Change, err error) {
	var begun []string
	existing := map[string]bool{} // wordings that a new copy may have been taken from
	for _, th := range threads {
		was := th
		if th.since == age {
			if was, err = t.previous(f, th); err != nil {
				return nil, nil, err
			}
		}
		if was == nil {
			begun = append(begun, th.wording)
			continue
		}
		if was.wording != th.wording {
			change := Change{Path: th.Path, StartLine: th.StartLine}
			if age != uncommitted {
				change.Commit = t.commits[age]
			}
			changes = slices.Insert(changes, 0, change)
		}
		before, existing[th.wording], existing[was.wording] = append(before, was), true, true
	}
	if slices.ContainsFunc(begun, func(wording string) bool { return !existing[wording] }) {
		return nil, changes, nil
	}
	return before, changes, nil
}

// previous returns the copy in the version before, or nil if it was not there.
func (t *tracer) previous(f follower, th *thread) (*thread, error) {
	if len(th.earlier) == 0 {
		return nil, nil
	}
	old, err := t.blob(th.earlier[0].blob)
	if err != nil {
		return nil, err
	}
	p, found := f.back(th.passage, old)
	if !found {
		return nil, nil
	}
	was := &thread{Copy: th.Copy, passage: p, wording: th.wording, since: th.earlier[0].age, earlier: th.earlier[1:]}
	if !slices.Equal(p.own(), th.own()) {
		was.wording = wording(p.own())
	}
	return was, nil
}
