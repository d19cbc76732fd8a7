// Package keysort sorts many 64-bit keys, and remembers where each came from.
package keysort

import (
	"cmp"
	"math/bits"
	"slices"
)

// maxBucketBits keeps the buckets' write positions within the second-level cache.
const maxBucketBits = 16

// Sort returns the keys in ascending order, and for each its index in keys. Equal keys keep their order.
//
// It is a bucket sort on the top bits, and then a comparison sort of each bucket, so it takes O(n log n) time
// at worst, and much less on keys that are spread evenly. There must be fewer than 2³¹.
func Sort(keys []uint64) (sorted []uint64, order []int32) {
	if len(keys) == 0 {
		return nil, nil
	}
	bucketBits := min(bits.Len(uint(len(keys))), maxBucketBits)
	shift := max(bits.Len64(slices.Max(keys))-bucketBits, 0)
	next := make([]int32, 1<<bucketBits+1)
	for _, key := range keys {
		next[key>>shift+1]++
	}
	for bucket := 1; bucket < len(next); bucket++ {
		next[bucket] += next[bucket-1]
	}
	sorted = make([]uint64, len(keys))
	order = make([]int32, len(keys))
	for i, key := range keys {
		at := next[key>>shift]
		next[key>>shift]++
		sorted[at], order[at] = key, int32(i)
	}
	var scratch []entry
	var start int32
	for _, end := range next {
		scratch = sortBucket(sorted[start:end], order[start:end], scratch[:0])
		start = end
	}
	return sorted, order
}

type entry struct {
	key   uint64
	index int32
}

// sortBucket returns its scratch space, for the next call.
func sortBucket(keys []uint64, order []int32, entries []entry) []entry {
	for i, key := range keys {
		entries = append(entries, entry{key, order[i]})
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if a.key == b.key {
			return cmp.Compare(a.index, b.index)
		}
		return cmp.Compare(a.key, b.key)
	})
	for i, e := range entries {
		keys[i], order[i] = e.key, e.index
	}
	return entries
}
