package history

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"dedupe/cmd/internal/git"
)

const (
	maxCommits = 20_000
	maxRenames = 5 // of one file
)

// A version is the content that a commit gave to a file.
type version struct {
	age   int // the commit's index in timeline.commits
	blob  string
	added bool // under this name
}

// A timeline is the first-parent history of HEAD. On that line any two commits
// are in order, so "identical until" has one meaning.
type timeline struct {
	repo    git.Repo
	commits []Commit // newest first
	ages    map[string]int
}

func readTimeline(ctx context.Context, repo git.Repo, limit int) (*timeline, error) {
	out, err := repo.Run(ctx, "", "rev-list", "--first-parent", "--max-count="+strconv.Itoa(limit),
		"--date=short", "--encoding=UTF-8", "--format=%H%x00%ad%x00%s", "HEAD", "--")
	if err != nil {
		return nil, err
	}
	t := &timeline{repo: repo, ages: map[string]int{}}
	for line := range strings.SplitSeq(out, "\n") {
		if fields := strings.SplitN(line, "\x00", 3); len(fields) == 3 {
			t.ages[fields[0]] = len(t.commits)
			t.commits = append(t.commits, Commit{fields[0], fields[1], fields[2]})
		}
	}
	return t, nil
}

// A name is what a file was called in the commits of at least some age.
type name struct {
	path string
	age  int
}

// versions returns the versions of each path, newest first, back through
// renames to the commit that added it. A path that HEAD lacks has none.
func (t *timeline) versions(ctx context.Context, paths []string) (map[string][]version, error) {
	result, open := map[string][]version{}, map[string]name{}
	for _, path := range paths {
		open[path] = name{path, 0}
	}
	for round := 0; len(open) > 0 && round <= maxRenames; round++ {
		touches, err := t.touches(ctx, slices.Collect(maps.Values(open)))
		if err != nil {
			return nil, err
		}
		additions := map[string]name{}
		for path, then := range open {
			run := lifetime(touches[then.path], then.age)
			result[path] = append(result[path], run...)
			if n := len(run); n > 0 && run[n-1].added && run[n-1].age+1 < len(t.commits) {
				additions[path] = name{then.path, run[n-1].age}
			}
		}
		if open, err = t.formerNames(ctx, additions); err != nil {
			return nil, err
		}
	}
	return result, nil
}

// lifetime cuts a path's versions down to those of the file it was at some age.
func lifetime(all []version, age int) (run []version) {
	for _, v := range all {
		if v.age < age {
			continue
		}
		if v.blob == "" {
			break
		}
		if run = append(run, v); v.added {
			break
		}
	}
	return run
}

// touches lists every commit that changed one of the names, by path. A deletion
// has no blob.
func (t *timeline) touches(ctx context.Context, names []name) (map[string][]version, error) {
	var paths []string
	youngest := len(t.commits)
	for _, n := range names {
		paths, youngest = append(paths, n.path), min(youngest, n.age)
	}
	var ages []int
	for age := youngest; age < len(t.commits); age++ {
		ages = append(ages, age)
	}
	slices.Sort(paths)
	touches := map[string][]version{}
	for batch := range slices.Chunk(slices.Compact(paths), git.PathsPerCommand) {
		diffs, err := t.diff(ctx, ages, false, append([]string{"--"}, batch...)...)
		if err != nil {
			return nil, err
		}
		for _, d := range diffs {
			touches[d.Path] = append(touches[d.Path], version{t.ages[d.Commit], d.New.Regular(), d.Added})
		}
	}
	return touches, nil
}

// formerNames keeps those of the additions that were renames, under their old names.
func (t *timeline) formerNames(ctx context.Context, additions map[string]name) (map[string]name, error) {
	if len(additions) == 0 {
		return nil, nil
	}
	var ages []int
	for _, n := range additions {
		ages = append(ages, n.age)
	}
	slices.Sort(ages)
	diffs, err := t.diff(ctx, slices.Compact(ages), true, "--diff-filter=R")
	if err != nil {
		return nil, err
	}
	was, former := map[name]string{}, map[string]name{}
	for _, d := range diffs {
		was[name{d.Path, t.ages[d.Commit]}] = d.From
	}
	for path, n := range additions {
		if from, ok := was[n]; ok {
			former[path] = name{from, n.age + 1}
		}
	}
	return former, nil
}

// diff compares each of the commits with its first parent, in one command.
func (t *timeline) diff(ctx context.Context, ages []int, renames bool, args ...string) ([]git.Change, error) {
	var pairs strings.Builder
	for _, age := range ages {
		pairs.WriteString(t.commits[age].Hash)
		if age+1 < len(t.commits) {
			pairs.WriteString(" " + t.commits[age+1].Hash)
		}
		pairs.WriteByte('\n')
	}
	return t.repo.Diff(ctx, pairs.String(), "diff-tree", renames, append([]string{"--stdin", "--root"}, args...)...)
}
