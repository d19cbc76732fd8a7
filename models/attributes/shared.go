package attributes

import (
	"cmp"
	"context"
	"slices"

	"github.com/condense-go/condense/internal/parallel"
)

// bitSet holds numbers of listings, or of sellers.
type bitSet []uint64

// flip adds distinct numbers that the set lacks, and takes out those that it has.
func (s bitSet) flip(numbers []uint32) {
	for _, n := range numbers {
		s[n/64] ^= 1 << (n % 64)
	}
}

func (s bitSet) countOf(numbers []uint32) (count int32) {
	for _, n := range numbers {
		count += int32(s[n/64] >> (n % 64) & 1)
	}
	return count
}

// nameSets are a thread's, and are empty between names.
type nameSets struct{ listings, sellers bitSet }

// workerSets makes them once for all categories.
func (s *stock) workerSets(threads int) []nameSets {
	for words := len(s.listings)/64 + 1; len(s.sets) < threads; {
		s.sets = append(s.sets, nameSets{make(bitSet, words), make(bitSet, words)})
	}
	return s.sets[:threads]
}

// measurePairs completes the pairs. Each takes time for the listings of its rarer name.
func (c *comparison) measurePairs(ctx context.Context, workers []nameSets) error {
	type partner struct{ name, pair int32 }
	rarer := make([][]partner, len(c.profiles))
	for i, p := range c.pairs {
		if len(c.profiles[p.a].listings) < len(c.profiles[p.b].listings) {
			p.a, p.b = p.b, p.a
		}
		rarer[p.a] = append(rarer[p.a], partner{p.b, int32(i)})
	}
	return parallel.For(ctx, len(workers), len(rarer), func(worker, i int) error {
		a, sets := c.profiles[i], workers[worker]
		sets.listings.flip(a.listings)
		sets.sellers.flip(a.sellers)
		for _, other := range rarer[i] {
			b, p := c.profiles[other.name], &c.pairs[other.pair]
			p.sharedListings = sets.listings.countOf(b.listings)
			p.sharedSellers = sets.sellers.countOf(b.sellers)
			p.likeness = likeness(a, b)
			p.conflict = c.together(*p) > 0.5 && disagree(a.uses, b.uses)
		}
		sets.listings.flip(a.listings)
		sets.sellers.flip(a.sellers)
		return nil
	})
}

// disagree reports whether, in most listings that have both names, their first values differ.
func disagree(a, b []use) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	byListing := func(u use, listing uint32) int { return cmp.Compare(u.listing, listing) }
	lead := 0
	for i, u := range a {
		at, found := slices.BinarySearchFunc(b, u.listing, byListing)
		b = b[at:]
		switch {
		case !found || i > 0 && a[i-1].listing == u.listing:
		case b[0].value == u.value:
			lead--
		default:
			lead++
		}
	}
	return lead > 0
}
