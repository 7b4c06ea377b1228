// Package classify finds the copies among parsed documents and gives each set a verdict.
//
// [New] pairs the texts and applies the floors. [Analysis.Findings] then gives
// the rules judge's verdicts, or a model's after [Analysis.Judge]. The package
// touches neither disk nor network, and equal input gives equal findings.
package classify

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"dedupe/segment"
)

const (
	defaultMinWords    = 20
	maxExhaustivePairs = 500_000
)

// Options adjust what counts as a copy and what is protected. The zero value is the default.
type Options struct {
	MinWords int // the shortest site; 0 means 20
	// Exhaustive pairs all blocks of one bucket, however unlike.
	Exhaustive bool
	// SafetyMarkers are phrases added to the safety floor.
	SafetyMarkers []string
	// AddTemplateHeadings and RemoveTemplateHeadings amend the template floor.
	AddTemplateHeadings, RemoveTemplateHeadings []string
	// Importance ranks a file from 0 (a record, such as a fixture or changelog,
	// which never drifts) to 3 (always loaded by agents). Nil ranks all files alike.
	Importance func(path string) int
	// Exists reports whether there is a file or folder at a path, which lets the rules judge
	// resolve paths in the text. It is called concurrently. Nil knows only the documents.
	Exists func(path string) bool
	// RootFiles is needed for findings of that kind.
	RootFiles RootFileNames
	// Twins returns the paths of a file's twins. A name or path that differs between
	// twins is no drift by wording: the caller knows which are meant, and calls [Analysis.AddEvidence].
	Twins func(path string) []string
	// Background returns, for the sites of each pair that a model is about to be
	// asked about, what else it should know. The text becomes part of [Prompt.Key].
	Background func(ctx context.Context, pairs [][]Site) []string
}

// An Analysis holds the pairs found among some documents. It is not safe for concurrent use.
type Analysis struct {
	*grouper
	markers    *safetyMarkers
	slots      *templateSlots
	siblings   []siblingShare
	background func(context.Context, [][]Site) []string
	evidence   []*placedEvidence
	questions  []*question // best first; nil after new pairs are nominated
	judge      string      // the model's name; empty while the rules judge stands in
}

// New finds the pairs among docs, whose paths must be distinct and use slashes.
// The documents must not change while the Analysis is in use.
func New(docs []*segment.Document, opts Options) (*Analysis, error) {
	markers, err := loadSafetyMarkers(opts)
	if err != nil {
		return nil, err
	}
	slots, err := parseTemplateSlots(referenceSection("template-headings", "Table"), opts.AddTemplateHeadings, opts.RemoveTemplateHeadings)
	if err != nil {
		return nil, fmt.Errorf("template-headings table: %w", err)
	}
	minWords := max(1, cmp.Or(opts.MinWords, defaultMinWords))

	vs := collectBodies(readFiles(docs, opts), minWords)
	var (
		loose  []link
		recall sync.WaitGroup
	)
	// Each recall has stretches that use one core, so the two run side by side.
	bodies := &variants{files: vs.files, all: slices.Clone(vs.all), bodies: vs.bodies}
	recall.Go(func() { loose = sharedTerms(bodies) })
	near := findPassages(vs, minWords)
	findRuns(vs, markers, slots, minWords)
	recall.Wait()
	vs.settle()
	vs.absorbContained()

	if opts.Exists == nil {
		opts.Exists = func(path string) bool { _, found := vs.files.find(path); return found }
	}
	a := &Analysis{grouper: newGrouper(vs, opts.Exists), markers: markers, slots: slots, background: opts.Background}
	a.siblings = findSiblings(vs, opts.RootFiles, minWords)
	a.groupNear(near)
	a.absorbEdged()
	a.groupLoose(loose)
	if opts.Exhaustive {
		err = a.pairBuckets()
	}
	return a, err
}

// Protected reports, for each block of each document, whether the safety floor covers it.
func Protected(docs []*segment.Document, opts Options) ([][]bool, error) {
	markers, err := loadSafetyMarkers(opts)
	if err != nil {
		return nil, err
	}
	protected := make([][]bool, len(docs))
	inParallel(len(docs), func(_ *struct{}, i int) {
		floor := newProtection(docs[i], markers)
		protected[i] = make([]bool, len(docs[i].Blocks))
		for block := range protected[i] {
			protected[i][block] = floor.covers(int32(block))
		}
	})
	return protected, nil
}

// Pairs returns how many questions a model would be asked.
func (a *Analysis) Pairs() int { return len(a.openQuestions()) }

func loadSafetyMarkers(opts Options) (*safetyMarkers, error) {
	markers, err := parseSafetyMarkers(referenceSection("safety-markers", "Table"), opts.SafetyMarkers)
	if err != nil {
		return nil, fmt.Errorf("safety-markers table: %w", err)
	}
	return markers, nil
}

func readFiles(docs []*segment.Document, opts Options) files {
	docs = slices.SortedFunc(slices.Values(docs), func(a, b *segment.Document) int { return cmp.Compare(a.Path, b.Path) })
	fs := make(files, len(docs))
	inParallel(len(docs), func(r *fileReader, i int) { fs[i] = r.read(docs[i]) })
	for i := range fs {
		if fs[i].importance = maxImportance; opts.Importance != nil {
			fs[i].importance = min(max(opts.Importance(fs[i].doc.Path), 0), maxImportance)
		}
		if opts.Twins == nil {
			continue
		}
		for _, path := range opts.Twins(fs[i].doc.Path) {
			if twin, found := fs.find(path); found {
				fs[i].twins = append(fs[i].twins, twin)
			}
		}
	}
	return fs
}

// pairBuckets asks about every two bodies that stand under one bucket key.
func (a *Analysis) pairBuckets() error {
	buckets := map[string][]int32{}
	var keys []string
	total := 0
	for body := range int32(a.bodies) {
		for _, site := range a.all[body].sites {
			key := a.files.block(site).BucketKey
			held := buckets[key]
			if key == "" || len(held) > 0 && held[len(held)-1] == body {
				continue
			}
			if len(held) == 0 {
				keys = append(keys, key)
			}
			buckets[key], total = append(held, body), total+len(held)
		}
	}
	if total > maxExhaustivePairs {
		return fmt.Errorf("an exhaustive search would make %d pairs and the limit is %d; choose fewer files", total, maxExhaustivePairs)
	}
	for _, key := range keys {
		for i, anchor := range buckets[key] {
			for _, other := range buckets[key][i+1:] {
				score, _ := a.bag.Overlap(a.terms(anchor), a.terms(other), 1)
				a.join(anchor, other, score/2)
			}
		}
	}
	return nil
}
