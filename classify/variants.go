package classify

import (
	"cmp"
	"slices"

	"dedupe/segment/prose"
)

// A variant is one text and every place where it stands.
type variant struct {
	hash  uint64
	sites []partRange
	// passage is set once alignment has found the text inside a longer block.
	passage bool
	// paragraph is set if no alignment found the text apart from the similar text around it.
	paragraph bool
	// absorbed is set when a larger finding already shows that these sites are identical.
	absorbed bool
}

// variants numbers each distinct text. The first bodies of them are the bodies
// of whole blocks, most copied first: the units that recall compares.
type variants struct {
	files    files
	minWords int
	all      []variant
	byHash   map[uint64]int32
	bodies   int
	copies   []int32 // by body: how many of its sites are whole blocks
	// explained holds the pairs of bodies that one matching passage mostly covers.
	explained map[pair]bool
}

func collectBodies(fs files, minWords int) *variants {
	blocks := 0
	for f := range fs {
		blocks += len(fs[f].doc.Blocks)
	}
	vs := &variants{files: fs, minWords: minWords, all: make([]variant, 0, blocks), byHash: make(map[uint64]int32, blocks*2/3), explained: map[pair]bool{}}
	for f := range fs {
		for b := range fs[f].doc.Blocks {
			if body := fs.body(int32(f), int32(b)); fs.words(body) >= minWords {
				vs.add(body)
			}
		}
	}
	slices.SortFunc(vs.all, func(a, b variant) int {
		return cmp.Or(cmp.Compare(len(b.sites), len(a.sites)), compareRanges(a.sites[0], b.sites[0]))
	})
	vs.bodies, vs.copies = len(vs.all), make([]int32, len(vs.all))
	for id, v := range vs.all {
		vs.byHash[v.hash], vs.copies[id] = int32(id), int32(len(v.sites))
	}
	return vs
}

// add records a site and returns its variant.
func (vs *variants) add(site partRange) int32 {
	hash := vs.files.hash(site)
	id, known := vs.byHash[hash]
	if !known {
		id = int32(len(vs.all))
		vs.byHash[hash] = id
		vs.all = append(vs.all, variant{hash: hash})
	}
	vs.all[id].sites = append(vs.all[id].sites, site)
	return id
}

// text returns a range that holds the variant's text.
func (vs *variants) text(id int32) partRange { return vs.all[id].sites[0] }

func (vs *variants) terms(id int32) []prose.Term { return vs.files.terms(vs.text(id)) }

// A passageAdder records passages of bodies, each only once however many
// alignments find it.
type passageAdder struct {
	*variants
	seen map[partRange]int32
}

// add records a passage of a body at the same place in every copy of that body.
func (p passageAdder) add(body int32, passage partRange) int32 {
	whole := p.text(body)
	if passage == whole {
		return body
	}
	id, done := p.seen[passage]
	if done {
		return id
	}
	for _, other := range p.all[body].sites[:p.copies[body]] {
		shift := other.first - whole.first
		id = p.variants.add(partRange{other.file, passage.first + shift, passage.end + shift})
	}
	p.all[id].passage, p.seen[passage] = true, id
	return id
}

// completePassages finds the sites of each passage that alignment missed,
// because it compares a body with only a few others.
func (p passageAdder) completePassages() {
	type place struct{ body, part int32 }
	places := map[uint64][]place{}
	for _, v := range p.all {
		if s := v.sites[0]; v.passage {
			for _, part := range p.files[s.file].parts[s.first:s.end] {
				places[part.hash] = nil
			}
		}
	}
	for body := range int32(p.bodies) {
		s := p.text(body)
		for part := s.first; part < s.end; part++ {
			hash := p.files[s.file].parts[part].hash
			if found, wanted := places[hash]; wanted {
				places[hash] = append(found, place{body, part})
			}
		}
	}
	for _, v := range p.all {
		if !v.passage {
			continue
		}
		s := v.sites[0]
		parts := p.files[s.file].parts[s.first:s.end]
		rarest := 0
		for i, part := range parts {
			if len(places[part.hash]) < len(places[parts[rarest].hash]) {
				rarest = i
			}
		}
		for _, at := range places[parts[rarest].hash] {
			whole, first := p.text(at.body), at.part-int32(rarest)
			site := partRange{whole.file, first, first + int32(len(parts))}
			if whole.contains(site) && p.files.hash(site) == v.hash && !p.files.cutsList(site) {
				p.add(at.body, site)
			}
		}
	}
}

// settle puts each variant's sites in order and drops those that overlap an earlier one.
func (vs *variants) settle() {
	for id := range vs.all {
		sites := vs.all[id].sites
		slices.SortFunc(sites, compareRanges)
		kept := sites[:1]
		for _, site := range sites[1:] {
			if !site.overlaps(kept[len(kept)-1]) {
				kept = append(kept, site)
			}
		}
		vs.all[id].sites = kept
	}
}

// absorbContained marks each variant whose copies all lie inside the copies of
// one larger variant, one in each.
func (vs *variants) absorbContained() {
	type entry struct {
		site partRange
		id   int32
	}
	var firsts []entry
	for id, v := range vs.all {
		if len(v.sites) > 1 {
			firsts = append(firsts, entry{v.sites[0], int32(id)})
		}
	}
	slices.SortFunc(firsts, func(a, b entry) int { return cmp.Or(compareRanges(a.site, b.site), cmp.Compare(a.id, b.id)) })
	var open []entry
	for _, inner := range firsts {
		open = slices.DeleteFunc(open, func(outer entry) bool { return !outer.site.overlaps(inner.site) })
		v := &vs.all[inner.id]
		v.absorbed = slices.ContainsFunc(open, func(outer entry) bool {
			return slices.EqualFunc(vs.all[outer.id].sites, v.sites, partRange.contains)
		})
		if !v.absorbed {
			open = append(open, inner)
		}
	}
}
