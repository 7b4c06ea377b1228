package classify

import (
	"context"
	"errors"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"dedupe/classify/internal/drift"
)

const (
	maxEmbeddedRunes = 1000
	signatureWords   = 8
	// Each round sorts the vectors by some of their signature's bits and
	// compares each with the next few, so the work grows linearly.
	searchRounds, searchWindow = 48, 48
	embedShortlist             = 6
	// Cosines are taken once the corpus's mean direction is out, which makes
	// them much the same for every model. Between the two bounds a
	// neighbour must stand out from the runners-up by minMargin.
	minCentredCosine, sureCentredCosine, minMargin = 0.33, 0.65, 0.05
)

// Embed pairs each block of prose with its nearest neighbour in meaning in
// another file, if that one stands out. The function returns one unit vector
// for each text. Embed discards the verdicts of an earlier [Analysis.Judge];
// after an error no pair has been added.
func (a *Analysis) Embed(ctx context.Context, embed func(context.Context, []string) ([][]float32, error)) error {
	var (
		bodies []int32
		texts  []string
	)
	for body := range int32(a.bodies) {
		if s := a.text(body); !a.files.oversized(s) && !a.files.mostlyCode(s) {
			bodies, texts = append(bodies, body), append(texts, a.embeddedText(s))
		}
	}
	if len(texts) < 2 {
		return nil
	}
	vectors, err := embed(ctx, texts)
	if err != nil {
		return err
	}
	if len(vectors) != len(texts) || slices.ContainsFunc(vectors, func(v []float32) bool { return len(v) == 0 || len(v) != len(vectors[0]) }) {
		return errors.New("the embedding model did not return one vector of one length for each text")
	}

	nearest := nearestNeighbours(centred(vectors), func(i, j int32) bool { return a.text(bodies[i]).file != a.text(bodies[j]).file })
	var links []link
	for i, list := range nearest {
		if standsOut(list) && isReturned(nearest, list[0]) {
			links = append(links, link{pair{bodies[i], bodies[list[0].b]}, list[0].score})
		}
	}
	a.nominate(links)
	return nil
}

// isReturned reports whether a vector is among the closest few of its own nearest neighbour.
func isReturned(nearest [][]link, l link) bool {
	const few = 3
	theirs := nearest[l.b]
	return slices.ContainsFunc(theirs[:min(len(theirs), few)], func(back link) bool { return back.b == l.a })
}

// standsOut reports whether the first neighbour is more than another text on the same topic.
func standsOut(neighbours []link) bool {
	if len(neighbours) == 0 {
		return false
	}
	var runnersUp float32
	for _, l := range neighbours[1:] {
		runnersUp += l.score / float32(len(neighbours)-1)
	}
	best := neighbours[0].score
	return best >= sureCentredCosine || best >= minCentredCosine && best-runnersUp >= minMargin
}

func (a *Analysis) embeddedText(s partRange) string {
	heading := ""
	if chain := a.files.block(s).HeadingChain; len(chain) > 0 {
		heading = chain[len(chain)-1] + "\n"
	}
	text := []rune(heading + drift.WithoutEmphasis(string(a.files.canonical(nil, s))))
	return string(text[:min(len(text), maxEmbeddedRunes)])
}

// centred returns unit vectors with the mean taken out. The mean of a few
// vectors is mostly the vectors themselves, so it is scaled down for them.
func centred(vectors [][]float32) [][]float32 {
	mean := make([]float32, len(vectors[0]))
	for _, v := range vectors {
		for d, x := range v {
			mean[d] += x / float32(len(vectors)+paddingBodies)
		}
	}
	result := make([][]float32, len(vectors))
	for i, v := range vectors {
		v = slices.Clone(v)
		for d := range v {
			v[d] -= mean[d]
		}
		length := max(float32(math.Sqrt(float64(dot(v, v)))), math.SmallestNonzeroFloat32)
		for d := range v {
			v[d] /= length
		}
		result[i] = v
	}
	return result
}

func dot(a, b []float32) (sum float32) {
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}

// A signature records on which side of many random planes a vector lies. Two
// vectors differ in a share of the bits that grows with the angle between them.
type signature [signatureWords]uint64

func (s *signature) agreement(t *signature) float32 {
	differing := 0
	for i := range s {
		differing += bits.OnesCount64(s[i] ^ t[i])
	}
	return float32(-differing)
}

func signatures(vectors [][]float32, random *rand.Rand) []signature {
	planes := make([][]float32, 64*signatureWords)
	for i := range planes {
		planes[i] = make([]float32, len(vectors[0]))
		for d := range planes[i] {
			planes[i][d] = float32(random.NormFloat64())
		}
	}
	result := make([]signature, len(vectors))
	inParallel(len(vectors), func(_ *struct{}, i int) {
		for bit, plane := range planes {
			if dot(plane, vectors[i]) > 0 {
				result[i][bit/64] |= 1 << (bit % 64)
			}
		}
	})
	return result
}

// nearestNeighbours returns, for each vector, those most like it that are eligible, closest first.
func nearestNeighbours(vectors [][]float32, eligible func(i, j int32) bool) [][]link {
	random := rand.New(rand.NewPCG(1, 1)) // seeded: equal input must give equal pairs
	signed := signatures(vectors, random)
	nearest := make([][]link, len(vectors))
	offer := func(i, j int32, score float32) {
		if !slices.ContainsFunc(nearest[i], func(l link) bool { return l.b == j }) {
			nearest[i] = keepClosest(nearest[i], link{pair{i, j}, score}, embedShortlist)
		}
	}
	order := make([]uint64, len(vectors))
	for range searchRounds {
		chosen := random.Perm(64 * signatureWords)[:32]
		for i := range order {
			order[i] = uint64(i)
			for n, bit := range chosen {
				order[i] |= signed[i][bit/64] >> (bit % 64) & 1 << (32 + n)
			}
		}
		order = sortByHighHalf(order)
		for at, entry := range order {
			for _, other := range order[at+1 : min(len(order), at+1+searchWindow)] {
				if i, j := int32(entry), int32(other); eligible(i, j) {
					score := signed[i].agreement(&signed[j])
					offer(i, j, score)
					offer(j, i, score)
				}
			}
		}
	}
	for i, list := range nearest {
		for n, l := range list {
			list[n].score = dot(vectors[i], vectors[l.b])
		}
		slices.SortFunc(list, closestFirst)
	}
	return nearest
}
