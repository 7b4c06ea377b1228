package plan

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"dedupe/classify"
	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/mdedit"
	"dedupe/cmd/internal/rules"
	"dedupe/cmd/internal/twins"
	"dedupe/segment"
	"dedupe/segment/prose"
)

// RepeatedRules returns a finding for each file with bullets or paragraphs that
// its agents get word for word from elsewhere too, however short. It leaves alone
// the text that one of findings is about.
func RepeatedRules(c *twins.Corpus, findings []classify.Finding) (added []classify.Finding) {
	p := New(c, nil, nil)
	var files []*file
	for _, f := range c.Files {
		if f.Loading == corpus.Always && (f.Kind < agents.Rule || c.IsOwnInstruction(f)) {
			files = append(files, p.file(f.Path))
		}
	}
	x := ruleIndex{Plan: p, keys: map[*file][]string{}, first: map[string]map[string]passage{}, spoken: map[passage]bool{}, gone: map[passage]bool{}}
	if !x.read(files) {
		return nil
	}
	x.setAside(findings, false)
	slices.SortFunc(files, p.betterKeeper)
	for _, f := range slices.Backward(files) {
		if t := x.trim(f); slices.Contains(t.gone, true) {
			added = append(added, x.finding(t))
		}
	}
	slices.SortFunc(added, func(a, b classify.Finding) int {
		return cmp.Or(len(b.Sites)-len(a.Sites), cmp.Compare(a.Sites[1].Path, b.Sites[1].Path))
	})
	return added
}

// A ruleIndex knows where each rule first stands in each file.
type ruleIndex struct {
	*Plan
	keys   map[*file][]string            // by part; empty for one that is no rule
	first  map[string]map[string]passage // by key, then path
	spoken map[passage]bool              // another finding is about it, or relies on it
	gone   map[passage]bool
}

// read reports whether any rule stands twice.
func (x *ruleIndex) read(files []*file) (repeats bool) {
	for _, f := range files {
		x.keys[f] = f.ruleKeys()
		for part, key := range x.keys[f] {
			if key == "" {
				continue
			}
			if repeats = repeats || x.first[key] != nil; x.first[key] == nil {
				x.first[key] = map[string]passage{}
			}
			if _, seen := x.first[key][f.Path]; !seen {
				x.first[key][f.Path] = f.passage(part)
			}
		}
	}
	return repeats
}

// ruleKeys identifies each part by its text and by what it needs to be understood:
// its lead-in and, for code or a checklist, its heading. Numbered steps get no key.
func (f *file) ruleKeys() []string {
	keys, part := make([]string, f.Len()), -1
	for _, block := range f.Doc.Blocks {
		leadIn := ""
		for range block.Parts {
			part++
			text, heading := string(f.Part(part).Canonical()), ""
			if f.Is(part, segment.Code) || strings.HasPrefix(text, "- [") {
				heading = block.BucketKey
			} else if f.Is(part, segment.Prose) && !f.LeadsOn(part-1) {
				leadIn = ""
			}
			if f.IsContent(part) && !block.Ignored && !f.Marker(part).Ordered() && !f.ContinuesSteps(part) && (f.LeadsOn(part) || len(prose.Terms(text)) > 1) {
				keys[part] = heading + "\x00" + leadIn + "\x00" + strings.TrimPrefix(text, "- ")
			}
			if f.LeadsOn(part) && !f.Is(part, segment.Item) {
				leadIn = text
			}
		}
	}
	return keys
}

// setAside marks the sites of findings. Without all, it passes over texts that are merely alike and that no model has read.
func (x *ruleIndex) setAside(findings []classify.Finding, all bool) {
	for i := range findings {
		f := &findings[i]
		alike := !all && f.Kind() == classify.Copies && !f.Drift && f.Sites[len(f.Sites)-1].Variant > 0 && f.Source != classify.SourceModel && f.Source != classify.SourceCoerced
		for j := 0; j < len(f.Sites) && !alike; j++ {
			if s := (site{Site: &f.Sites[j], file: x.files[f.Sites[j].Path]}); s.file != nil && s.locate() {
				for part := s.From; part < s.To; part++ {
					x.spoken[s.file.passage(part)] = true
				}
			}
		}
	}
}

// trim finds the parts of a file that can go.
func (x *ruleIndex) trim(f *file) *trimming {
	t := x.newTrimming(f)
	if !x.canLoseText(f) || f.unwritable().guard != nil || x.corpus.TwinInMirror(f.Path) != "" {
		return t
	}
	together := x.loadedWith(f)
	for part, key := range x.keys[f] {
		own := f.passage(part)
		if key == "" || x.spoken[own] {
			continue
		}
		for _, path := range together {
			kept, found := x.first[key][path]
			if found && kept != own && !x.gone[kept] && x.ruleGuard(own, kept) == nil && (!t.gone[part] || x.betterKeeper(kept.file, t.match[part].file) < 0) {
				t.match[part], t.gone[part] = kept, true
			}
		}
	}
	t.keepWhatIsNeeded()
	return t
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

// finding has a variant for each rule: the copy that stays, then the one that goes.
func (x *ruleIndex) finding(t *trimming) classify.Finding {
	f := classify.Finding{
		Verdict: classify.Extract, Source: classify.SourceRules, Confidence: "high", StoredKind: classify.SingleRules.Stored(), CounterfactualLoss: "nothing",
		Rationale: "Every agent that loads " + t.file.Path + " is given these rules twice.",
	}
	identity := sha256.New()
	fmt.Fprintln(identity, t.file.Path)
	for part, gone := range t.gone {
		if own, kept := t.file.passage(part), t.match[part]; gone {
			x.gone[own], x.spoken[kept] = true, true
			f.Sites = append(f.Sites, kept.site(len(f.Sites)/2), own.site(len(f.Sites)/2))
			fmt.Fprintln(identity, kept.file.Path, x.keys[t.file][part])
		}
	}
	f.ID = hex.EncodeToString(identity.Sum(nil))[:12]
	f.Family = f.ID
	return f
}

func (e passage) site(variant int) classify.Site {
	part, block := e.Parts()[0], rules.BlockOf(e.file.Doc, e.From)
	return classify.Site{
		BlockID: e.file.Doc.ID(block), Path: e.file.Path, HeadingChain: e.file.Doc.Blocks[block].HeadingChain, Variant: variant,
		StartLine: int(part.StartLine), EndLine: int(part.EndLine), Start: int(part.Start), End: int(part.End),
	}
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
	action := &Action{Kind: Drop, Home: t.match[going[0].From].file.Path, CopiesRemoved: len(going), Agents: t.tokensWith(t.file, t.edited(t.file, edits))}
	var keepers []string
	var lost shortfall
	for _, s := range going {
		kept := t.match[s.From]
		keepers, action.TokensSaved = append(keepers, kept.file.Path), action.TokensSaved+agents.Tokens(s.Bytes())
		lost.others = append(lost.others, t.shortfallOf(t.file, kept.file, 0, t.loading()).others...)
	}
	slices.Sort(keepers)
	slices.Sort(lost.others)
	lost.others = slices.Compact(lost.others)
	action.Summary = fmt.Sprintf("Remove %s from %s that its agents already get from %s.", english.Plural(len(going), "rule", ""), t.file.Path, listed(slices.Compact(keepers)))
	action.Notes = lost.note(t.file)
	if !slices.Contains(t.gone, false) {
		action.Notes = append(action.Notes, t.file.Path+" is left with no instructions, and can be deleted.")
	}
	return action
}

// A RewordedRule is a bullet or paragraph that could go, if a model found that another says all that it does.
type RewordedRule struct{ Kept, Gone classify.Place }

// RewordedRules returns the pairs that are worth asking a model about, less those that one of findings holds.
func RewordedRules(c *twins.Corpus, findings []classify.Finding) (pairs []RewordedRule) {
	p := New(c, nil, nil)
	x := ruleIndex{Plan: p, spoken: map[passage]bool{}}
	var views []*agents.View
	for _, a := range agents.Modelled() {
		for _, folder := range p.loading().Folders {
			if p.loading().Uses(a) {
				views = append(views, p.loading().View(a, folder))
			}
		}
	}
	groups, _ := rules.New(c.Corpus, views, true, nil).Groups()
	for _, g := range groups {
		for _, r := range g.Rules {
			p.file(r.Doc.Path)
		}
	}
	x.setAside(findings, true)
	place := func(e passage) classify.Place {
		return classify.Place{Path: e.file.Path, StartLine: int(e.Parts()[0].StartLine), EndLine: int(e.Parts()[0].EndLine)}
	}
	for _, g := range groups {
		kept, gone := p.file(g.Rules[0].Doc.Path).passage(g.Rules[0].Part), p.file(g.Rules[1].Doc.Path).passage(g.Rules[1].Part)
		canGo := func() bool {
			inOrder := gone.file != kept.file || kept.From < gone.From
			return inOrder && !x.spoken[gone] && p.canLoseText(gone.file) && !gone.file.Marker(gone.From).Ordered() && p.ruleGuard(gone, kept) == nil
		}
		// The shorter is the likelier to say nothing of its own.
		if len(gone.Bytes()) > len(kept.Bytes()) {
			kept, gone = gone, kept
		}
		if !canGo() {
			kept, gone = gone, kept
		}
		if g.Kind == rules.Repeat && canGo() {
			pairs, x.spoken[gone] = append(pairs, RewordedRule{place(kept), place(gone)}), true
		}
	}
	return pairs
}
