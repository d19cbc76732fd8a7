package attributes

import (
	"cmp"
	"math"
	"slices"
)

// A stored model relies on what these features are, so none may change. New ones go at the end.

const (
	// ownWeight is that of a name in its own circle, where another has its likeness to the power circlePower.
	ownWeight   = 0.3
	circlePower = 1.5
)

// surroundings is what a pair's features need to know of all the other pairs.
type surroundings struct {
	// bestLikeness is each name's with any other.
	bestLikeness []float64
	// circles has a vector for each name, of the names that are like it and seldom share a listing with it.
	circles []vector
	// contrasts holds pairs of words, such as min and max, that tell apart two names of one listing.
	contrasts map[[2]string]bool
}

func (c *comparison) survey() {
	c.bestLikeness = make([]float64, len(c.profiles))
	c.circles = make([]vector, len(c.profiles))
	c.contrasts = map[[2]string]bool{}
	for _, p := range c.pairs {
		weight := float32(math.Pow(p.likeness, circlePower) * (1 - c.together(p)))
		for _, ends := range [][2]int32{{p.a, p.b}, {p.b, p.a}} {
			c.bestLikeness[ends[0]] = max(c.bestLikeness[ends[0]], p.likeness)
			c.circles[ends[0]] = append(c.circles[ends[0]], term{uint64(ends[1]), weight})
		}
		if a, b := c.profiles[p.a].words, c.profiles[p.b].words; len(a) > 1 && c.together(p) > 0.5 {
			onlyA, onlyB := without(a, b), without(b, a)
			if len(onlyA) == 1 && len(onlyB) == 1 {
				c.contrasts[ordered(onlyA[0], onlyB[0])] = true
			}
		}
	}
	for i, circle := range c.circles {
		circle = append(circle, term{uint64(i), ownWeight})
		slices.SortFunc(circle, func(a, b term) int { return cmp.Compare(a.key, b.key) })
		circle.weigh(evenly)
		c.circles[i] = circle
	}
}

func ordered(a, b string) [2]string { return [2]string{min(a, b), max(a, b)} }

func without(words, others []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(others, word) })
}

// together is the share of the rarer name's listings that have the other too.
func (c *comparison) together(p pair) float64 {
	return float64(p.sharedListings) / float64(min(len(c.profiles[p.a].listings), len(c.profiles[p.b].listings)))
}

func (c *comparison) contrast(a, b []string) bool {
	onlyB := without(b, a)
	for _, x := range without(a, b) {
		if slices.ContainsFunc(onlyB, func(y string) bool { return c.contrasts[ordered(x, y)] }) {
			return true
		}
	}
	return false
}

func indicator(holds bool) float64 { return float64(oneIf(holds)) }

// features describe a pair. None tells of a product or of a word, so one model serves every category.
func (c *comparison) features(p pair) []float64 {
	a, b := c.profiles[p.a], c.profiles[p.b]
	var o [views]overlap
	for v := range views {
		if v != plainTrigrams { // only the baseline uses those
			o[v] = overlapOf(a.vectors[v], b.vectors[v])
		}
	}
	// That two names both have the values yes and no says nothing.
	telling := 1 - min(a.trivial, b.trivial)
	return []float64{
		o[nameWords].jaccard,
		o[nameWords].containment,
		o[nameWords].cosine,
		o[nameTrigrams].cosine,
		indicator(a.words[len(a.words)-1] == b.words[len(b.words)-1]),
		indicator(c.contrast(a.words, b.words)),

		telling * o[wholeValues].containment,
		telling * o[wholeValues].cosine,
		telling * o[valueTokens].cosine,
		telling * o[valueWords].cosine,
		telling * o[valueShapes].cosine,
		math.Sqrt(telling * o[wholeValues].cosine),
		math.Sqrt(telling * o[valueTokens].cosine),
		min(a.trivial, b.trivial),
		max(a.trivial, b.trivial),

		c.together(p),
		indicator(p.sharedListings > 0),
		float64(p.sharedSellers) / float64(min(len(a.sellers), len(b.sellers))),

		p.likeness / max(c.bestLikeness[p.a], c.bestLikeness[p.b]),
		overlapOf(c.circles[p.a], c.circles[p.b]).cosine,
	}
}
