package classify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"dedupe/segment/prose"
)

const (
	// A chunk fits a context of 4,096 tokens, with the instructions and the reply.
	triageChunkBytes = 8000
	triageLineRunes  = 240
	triageScore      = 0.7
	triageSchema     = `{"type":"object","properties":{"pairs":{"type":"array","items":{"type":"object",` +
		`"properties":{"a":{"type":"integer"},"b":{"type":"integer"}},"required":["a","b"],"additionalProperties":false}}},` +
		`"required":["pairs"],"additionalProperties":false}`
)

// Triage asks a model which blocks may say the same under different headings,
// from their paths and headings alone, and adds those pairs. It asks at most
// MaxPairs questions, each a list of headings, and discards the verdicts of an
// earlier [Analysis.Judge]. An invalid reply gives [ErrHalted]; after any error
// no pair has been added.
func (a *Analysis) Triage(ctx context.Context, judge Judge) error {
	chunks := a.triageChunks()
	if judge.MaxPairs > 0 {
		chunks = chunks[:min(len(chunks), judge.MaxPairs)]
	}
	instructions := instructionsUnder("Triage")
	var links []link
	err := judge.askAll(ctx, len(chunks),
		func(i int) Prompt {
			return newPrompt(instructions, triageSchema, "The list ends here. Reply with the JSON object.", quotation{"SECTIONS", chunks[i].list})
		},
		func(i int, reply string, declined error) (bool, error) {
			found, problem := parseTriage(reply, chunks[i].bodies)
			if problem = cmp.Or(declined, problem); problem != nil {
				return false, fmt.Errorf("%w: a triage reply was not usable: %w", ErrHalted, problem)
			}
			links = append(links, found...)
			return true, nil
		})
	if err == nil {
		a.nominate(links)
	}
	return err
}

func (a *Analysis) nominate(links []link) {
	a.groupLoose(links)
	a.questions = nil
}

type triageChunk struct {
	bodies []int32
	list   string
}

// triageChunks lists each body once. A model can pair only what is in one
// chunk, so bodies whose headings share a rare word are put side by side.
func (a *Analysis) triageChunks() []triageChunk {
	headingTerms, holders := make([][]prose.Term, a.bodies), map[prose.Term]int{}
	for body := range headingTerms {
		headingTerms[body] = prose.Terms(a.files.block(a.text(int32(body))).BucketKey)
		for _, t := range headingTerms[body] {
			holders[t]++
		}
	}
	order := make([]uint64, a.bodies)
	for body, terms := range headingTerms {
		rarest, fewest := prose.Term(0), math.MaxInt
		for _, t := range terms {
			if holders[t] > 1 && holders[t] < fewest {
				rarest, fewest = t, holders[t]
			}
		}
		order[body] = uint64(rarest)<<32 | uint64(body)
	}
	slices.Sort(order)

	chunks := []triageChunk{{}}
	for _, entry := range order {
		place := []rune(a.place(a.text(int32(entry))))
		line := string(place[max(0, len(place)-triageLineRunes):])
		if len(chunks[len(chunks)-1].list)+len(line) > triageChunkBytes {
			chunks = append(chunks, triageChunk{})
		}
		chunk := &chunks[len(chunks)-1]
		chunk.bodies = append(chunk.bodies, int32(entry))
		chunk.list = strings.TrimPrefix(fmt.Sprintf("%s\n%d. %s", chunk.list, len(chunk.bodies), line), "\n")
	}
	return slices.DeleteFunc(chunks, func(c triageChunk) bool { return len(c.bodies) < 2 })
}

func parseTriage(reply string, bodies []int32) ([]link, error) {
	var pairs []struct{ A, B int }
	if err := decodeObject(reply, field("pairs", &pairs)); err != nil {
		return nil, err
	}
	var links []link
	for _, p := range pairs {
		if min(p.A, p.B) < 1 || max(p.A, p.B) > len(bodies) {
			return nil, errors.New("it names a section that was not listed")
		}
		if p.A != p.B {
			links = append(links, link{pair{bodies[p.A-1], bodies[p.B-1]}, triageScore})
		}
	}
	return links, nil
}
