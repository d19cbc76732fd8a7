package attributes

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/condense-go/condense/internal/parallel"
)

// Comparing takes time in proportion to the names, since each is compared with only so many.
const (
	// maxNeighbours is how many names each one proposes.
	maxNeighbours = 60
	// maxPostings is the most names that a term leads to: those in which it weighs most.
	maxPostings = 100
)

// comparison holds the names of a category, and the pairs of them that may be synonyms.
type comparison struct {
	profiles []*profile
	// pairs ascend.
	pairs []pair
	surroundings
}

type pair struct {
	a, b int32 // a is the lesser
	// sharedListings and sharedSellers count those that use both.
	sharedListings, sharedSellers int32
	likeness                      float64
	// conflict is set if listings give the two different values, as they do width and height.
	conflict bool
}

type posting struct {
	name   int32
	weight float32
}

func (s *stock) compare(ctx context.Context, names []*name, threads int) (*comparison, error) {
	c := &comparison{profiles: make([]*profile, len(names))}
	err := parallel.For(ctx, threads, len(names), func(_, i int) error {
		c.profiles[i] = s.newProfile(names[i])
		return nil
	})
	if err != nil {
		return nil, err
	}
	c.weighByRarity()
	if err := c.propose(ctx, threads); err != nil {
		return nil, err
	}
	if err := c.measurePairs(ctx, s.workerSets(min(threads, len(names)))); err != nil {
		return nil, err
	}
	c.survey()
	return c, nil
}

// weighByRarity applies the inverse document frequency, in which a name is a document.
func (c *comparison) weighByRarity() {
	const (
		unseenNames = 100 // with these added, a few names weigh their terms as many would
		power       = 1.5 // tuned
	)
	having := map[uint64]int32{}
	for _, p := range c.profiles {
		for _, v := range p.vectors {
			for _, t := range v {
				having[t.key]++
			}
		}
	}
	names := float64(len(c.profiles)) + unseenNames
	rarity := func(key uint64) float64 { return math.Pow(math.Log(names/float64(having[key])), power) }
	for _, p := range c.profiles {
		for v, terms := range p.vectors {
			if view(v) == plainTrigrams {
				terms.weigh(evenly)
			} else {
				terms.weigh(rarity)
			}
		}
	}
}

// searched are the views whose cosines add up to a rough likeness.
var searched = []view{nameWords, nameTrigrams, valueTokens, valueWords}

func likeness(a, b *profile) (sum float64) {
	for _, v := range searched {
		sum += overlapOf(a.vectors[v], b.vectors[v]).cosine
	}
	return sum / float64(len(searched))
}

func (c *comparison) invert() map[uint64][]posting {
	index := map[uint64][]posting{}
	for i, p := range c.profiles {
		for _, v := range searched {
			for _, t := range p.vectors[v] {
				index[t.key] = append(index[t.key], posting{int32(i), t.weight})
			}
		}
	}
	for key, postings := range index {
		index[key] = heaviest(postings, maxPostings)
	}
	return index
}

// heaviest overwrites the postings. Most of them need only a comparison with the lightest that is kept so far.
func heaviest(postings []posting, most int) []posting {
	if len(postings) <= most {
		return postings
	}
	heavierFirst := func(a, b posting) int {
		if a.weight != b.weight {
			return cmp.Compare(b.weight, a.weight)
		}
		return cmp.Compare(a.name, b.name)
	}
	kept := postings[:most]
	slices.SortFunc(kept, heavierFirst)
	for _, p := range postings[most:] {
		if p.weight < kept[most-1].weight {
			continue
		}
		if at, _ := slices.BinarySearchFunc(kept, p, heavierFirst); at < most {
			copy(kept[at+1:], kept[at:])
			kept[at] = p
		}
	}
	return kept
}

// propose pairs each name with those that an inverted index finds most alike.
func (c *comparison) propose(ctx context.Context, threads int) error {
	index := c.invert()
	proposed := make([][]pair, len(c.profiles))
	sums := make([][]float32, min(threads, len(c.profiles)))
	for worker := range sums {
		sums[worker] = make([]float32, len(c.profiles))
	}
	err := parallel.For(ctx, len(sums), len(c.profiles), func(worker, i int) error {
		for _, other := range heaviest(search(index, c.profiles[i], sums[worker]), maxNeighbours+1) {
			if other.name != int32(i) {
				proposed[i] = append(proposed[i], pair{a: min(int32(i), other.name), b: max(int32(i), other.name)})
			}
		}
		return nil
	})
	c.pairs = slices.Concat(proposed...)
	slices.SortFunc(c.pairs, func(p, q pair) int { return cmp.Or(cmp.Compare(p.a, q.a), cmp.Compare(p.b, q.b)) })
	c.pairs = slices.Compact(c.pairs)
	return err
}

// search returns the names that share a term with one. It leaves sums, which has one for each name, at zero.
func search(index map[uint64][]posting, p *profile, sums []float32) (found []posting) {
	for _, v := range searched {
		for _, t := range p.vectors[v] {
			for _, other := range index[t.key] {
				if sums[other.name] == 0 {
					found = append(found, other)
				}
				sums[other.name] += t.weight * other.weight
			}
		}
	}
	for i, other := range found {
		found[i].weight = sums[other.name]
		sums[other.name] = 0
	}
	return found
}
