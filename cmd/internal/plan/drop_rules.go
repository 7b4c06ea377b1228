package plan

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"dedupe/classify"
	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/mdedit"
	"dedupe/cmd/internal/rules"
	"dedupe/cmd/internal/twins"
	"dedupe/segment"
)

// RepeatedRules returns the findings of [rules.Verbatim] for the files that agents
// always load, with just the repeats that the guards would let go.
func RepeatedRules(c *twins.Corpus, findings []classify.Finding) []classify.Finding {
	p := New(c, nil, nil)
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
	if !p.canLoseText(f) || f.unwritable().guard != nil || p.corpus.TwinInMirror(f.Path) != "" {
		return nil
	}
	t, together := p.newTrimming(f), p.loadedWith(f)
	for part := range doc.Parts {
		for _, path := range together {
			same, found := x.Copy(rules.Part{Doc: doc, Index: part}, path)
			if !found {
				continue
			}
			kept := p.passageOf(same)
			if p.ruleGuard(f.passage(part), kept) == nil && (!t.gone[part] || p.betterKeeper(kept.file, t.match[part].file) < 0) {
				t.match[part], t.gone[part] = kept, true
			}
		}
	}
	t.keepWhatIsNeeded()
	for part, kept := range t.match {
		if t.gone[part] {
			repeats = append(repeats, rules.Repetition{Kept: rules.Part{Doc: kept.file.Doc, Index: kept.From}, Gone: rules.Part{Doc: doc, Index: part}})
		}
	}
	return repeats
}

// ruleGuard returns why one copy of a rule cannot go for another, or nil.
func (p *Plan) ruleGuard(own, kept passage) *guard {
	meaning := func(e passage) string {
		return p.meaningOf(&site{Site: &classify.Site{Path: e.file.Path}, file: e.file, refs: readReferences(e.Range)})
	}
	switch {
	case kept.file.unwritable().guard != nil:
		return kept.file.unwritable().guard
	case kept.file.unit != own.file.unit:
		return shipsAlone
	case !own.IsBalanced():
		return splitsTag
	case p.importIn(own.file, own.Range) != "":
		return worksInPlace
	case p.linkerInto(own.file, own.Range, own.Anchors()) != "":
		return linkedInto
	case meaning(own) != meaning(kept):
		return linkMeansAnother
	}
	g, _ := p.relianceGuard(own.file, own.Range, kept.file, kept.Range)
	return g
}

// draftRules drops the rules of a finding from [RepeatedRules] that are still free to go.
func (p *Plan) draftRules(rank int) *draft {
	sites, failed := p.sites(&p.findings[rank])
	if failed != nil {
		return failed
	}
	t := p.newTrimming(sites[1].file)
	var owns []*site
	for i := 0; i+1 < len(sites); i += 2 {
		kept, own := sites[i], sites[i+1]
		own.checkWritable()
		p.checkOverlap(rank, own, claim{Range: own.Range})
		if other, held := p.claims.above(rank, claim{kept.Range, true}); held {
			own.block(outranked, p.findings[other].ID)
		}
		// The agents' settings may have changed since the analysis.
		if g := p.ruleGuard(own.file.passage(own.From), kept.file.passage(kept.From)); g != nil || own.file != t.file {
			own.block(outOfDate, "")
		}
		if owns = append(owns, own); own.free() {
			t.match[own.From], t.gone[own.From] = kept.file.passage(kept.From), true
		}
	}
	t.keepWhatIsNeeded()
	t.keepLastWords(rank)
	t.markEmptyFrames()
	if other, held := t.outranked(rank); held {
		return blocked(hit{outranked, owns[0], p.findings[other].ID})
	}
	going := filter(owns, func(s *site) bool { return t.gone[s.From] })
	for _, s := range filter(owns, func(s *site) bool { return s.free() && !t.gone[s.From] }) {
		s.block(leadInDangles, "")
	}
	if len(going) == 0 {
		return blocked(hitsOf(sites)...)
	}
	edits := t.removals()
	return &draft{offer: offering(t.dropAction(going, edits), sites), claims: t.held(), write: func() []mdedit.FileEdit { return edits }}
}

// keepLastWords keeps a section's rules if other findings take the rest of it, since no one edit could then take its heading.
func (t *trimming) keepLastWords(rank int) {
	first := 0
	for _, block := range t.file.Doc.Blocks {
		end, shared, stays := first+len(block.Parts), false, false
		for part := first; part < end; part++ {
			if !t.gone[part] && t.file.IsContent(part) && !t.file.LeadsOn(part) {
				_, taken := t.claims.above(rank, claim{t.file.Part(part), true})
				shared, stays = shared || taken, stays || !taken
			}
		}
		if shared && !stays {
			clear(t.gone[first:end])
		}
		first = end
	}
}

func (t *trimming) dropAction(going []*site, edits []mdedit.FileEdit) *Action {
	action := &Action{Kind: Drop, Home: t.match[going[0].From].file.Path, CopiesRemoved: len(going), Agents: t.tokensWith(t.file, t.after(edits))}
	var keepers []string
	for _, s := range going {
		kept := t.match[s.From]
		keepers, action.TokensSaved = append(keepers, kept.file.Path), action.TokensSaved+agents.Tokens(s.Bytes())
	}
	slices.Sort(keepers)
	action.Summary = fmt.Sprintf("Remove %s from %s that its agents already get from %s.", english.Plural(len(going), "rule", ""), t.file.Path, listed(slices.Compact(keepers)))
	if !slices.Contains(t.gone, false) {
		action.Notes = append(action.Notes, t.file.Path+" is left with no instructions, and can be deleted.")
	}
	return action
}

// RewordedRules returns those of [rules.Context.Reworded], in any folder, that the guards would let go.
func RewordedRules(c *twins.Corpus, findings []classify.Finding) []rules.Repetition {
	p := New(c, nil, nil)
	var views []*agents.View
	for _, a := range agents.Modelled() {
		for _, folder := range p.loading().Folders {
			if p.loading().Uses(a) {
				views = append(views, p.loading().View(a, folder))
			}
		}
	}
	return rules.New(c.Corpus, views, true, nil).Reworded(findings, func(r rules.Repetition) bool {
		gone := p.passageOf(r.Gone)
		return p.canLoseText(gone.file) && !gone.file.Marker(gone.From).Ordered() && p.ruleGuard(gone, p.passageOf(r.Kept)) == nil
	})
}
