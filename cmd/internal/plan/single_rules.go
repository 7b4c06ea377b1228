package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"dedupe/classify"
	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/rules"
	"dedupe/cmd/internal/twins"
	"dedupe/segment"
)

// RepeatedRules returns the findings of [rules.Verbatim] for the files that agents
// always load, with just the repeats that the guards would let go.
func RepeatedRules(c *twins.Corpus, findings []classify.Finding) []classify.Finding {
	p := New(c, nil)
	var docs []*segment.Document
	for _, f := range c.Files {
		if f.Loading == corpus.Always && (f.Kind < agents.Rule || c.IsOwnInstruction(f)) {
			docs = append(docs, f.Doc)
		}
	}
	keepers := func() []*segment.Document {
		return slices.SortedFunc(slices.Values(docs), func(a, b *segment.Document) int { return p.betterKeeper(p.file(a.Path), p.file(b.Path)) })
	}
	return rules.Verbatim(docs, findings, keepers, p.droppable)
}

func (p *Plan) passageOf(part rules.Part) passage { return p.file(part.Doc.Path).passage(part.Index) }

// droppable finds the parts of a file that can go.
func (p *Plan) droppable(x *rules.Index, doc *segment.Document) (repeats []rules.Repetition) {
	f := p.file(doc.Path)
	if !p.canLoseText(f) || p.corpus.TwinInMirror(f.Path) != "" {
		return nil
	}
	c := &consolidation{Plan: p}
	t, together := c.newTrimming(f.whole()), p.loadedWith(f)
	slices.SortFunc(together, func(a, b string) int {
		if p.file(a) == nil || p.file(b) == nil {
			return 0
		}
		return p.betterKeeper(p.file(a), p.file(b))
	})
	for part := range doc.Parts {
		for _, path := range together {
			if same, found := x.Copy(rules.Part{Doc: doc, Index: part}, path); found && !t.gone[part] {
				t.offer(part, match{p.passageOf(same), true}, c.ruleGuard)
			}
		}
	}
	t.keepWhatIsNeeded()
	for _, run := range t.runs() {
		for part := run.From; part < run.To; part++ {
			kept := t.match[part]
			repeats = append(repeats, rules.Repetition{Kept: rules.Part{Doc: kept.file.Doc, Index: kept.From}, Gone: rules.Part{Doc: doc, Index: part}})
		}
	}
	return repeats
}

// ruleGuard returns why one copy of a rule cannot go for another.
func (c *consolidation) ruleGuard(own passage, kept match) hit {
	_, end := kept.Offsets()
	if kept.file.unit != own.file.unit {
		return hit{guard: shipsAlone, detail: own.file.unit}
	}
	if why := c.shortfallOf(own.file, kept.file, end); why != "" {
		return hit{guard: readerLeftOut, detail: why}
	}
	return c.relianceGuard(own, kept)
}

// dropRules drops the second rule of each pair in a finding about single rules or, for the owner of the second, the first.
func (c *consolidation) dropRules(sites []*site) *draft {
	var kept, own []*site
	for pair := range slices.Chunk(sites, 2) {
		if len(pair) == 2 && c.mayOwn(pair[0]) {
			kept, own = append(kept, pair[0]), append(own, pair[1])
		} else if len(pair) == 2 && c.mayOwn(pair[1]) {
			kept, own = append(kept, pair[1]), append(own, pair[0])
		}
	}
	if len(own) == 0 || !c.canLoseText(own[0].file) {
		return nil
	}
	f := own[0].file
	t := c.newTrimming(f.whole())
	for n, s := range own {
		if exact := f.key(s.From) == kept[n].file.key(kept[n].From); s.file == f && (exact || c.differences != wordForWord) {
			t.offer(s.From, match{kept[n].passage, exact}, c.ruleGuard)
		}
	}
	if t.keepWhatIsNeeded(); !t.takesAny() {
		return blocked(hit{t.why.guard, own[0], t.why.detail})
	}
	var taken, keepers []*site
	for n, s := range own {
		if s.file == f && t.gone[s.From] {
			taken, keepers = append(taken, s), append(keepers, kept[n])
		} else {
			s.block(cmp.Or(t.why.guard, nothingInCommon), t.why.detail)
		}
	}
	t.takeEmptyFrames(f.whole())
	action := &Action{Kind: Drop, Home: keepers[0].Path, CopiesRemoved: len(keepers)}
	action.Summary = fmt.Sprintf("Remove %s from %s that its agents already get from %s.", english.Plural(len(keepers), "rule", ""), f.Path, listed(pathsOf(keepers)))
	if c.differences == ownersWording {
		action.Summary = fmt.Sprintf("Remove %s from %s in favour of %s.", english.Plural(len(keepers), "rule", ""), f.Path, c.Owner)
	}
	d := c.draftDrops(action, []cut{{own[0], t}})
	d.owners = append(d.owners, pathsOf(keepers)...)
	return c.offering(d, sites, append(taken, kept...))
}

// RewordedRules returns those of [rules.Context.Reworded], in any folder, that the guards would let go.
func RewordedRules(c *twins.Corpus, findings []classify.Finding) []rules.Repetition {
	p := New(c, nil)
	var views []*agents.View
	for _, a := range agents.Modelled() {
		if !p.loading().Uses(a) {
			continue
		}
		for _, folder := range p.loading().Folders {
			views = append(views, p.loading().View(a, folder))
		}
	}
	return rules.New(c.Corpus, views, true, nil).Reworded(findings, func(r rules.Repetition) bool {
		gone, kept := p.passageOf(r.Gone), match{p.passageOf(r.Kept), false}
		if !p.canLoseText(gone.file) || gone.file.Marker(gone.From).Ordered() {
			return false
		}
		return cmp.Or(p.anyWayGuard(gone, kept), (&consolidation{Plan: p}).ruleGuard(gone, kept)).guard == nil
	})
}
