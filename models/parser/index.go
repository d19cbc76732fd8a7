package parser

import (
	"math/bits"

	"github.com/condense-go/condense/internal/grow"
)

// index numbers keys in the order that they are added. Training looks up
// hundreds of millions, which a Go map does several times more slowly.
type index struct {
	keys  []uint64
	slots []slot // open addressing with linear probing, at most half full
	shift int    // 64 − log₂ of the number of slots
	// touched keeps the compiler from dropping the reads of touch.
	touched int32
}

// slot holds a key's number plus one, or 0 if it is free.
type slot struct {
	key    uint64
	number int32
}

func newIndex() *index { return &index{slots: make([]slot, 2), shift: 63} }

// home is where the search for a key starts, by multiply-shift hashing. The multiplier
// is one of SplitMix64's, and not the one that join has already used on the key.
func (x *index) home(key uint64) int { return int(key * 0xbf58476d1ce4e5b9 >> x.shift) }

// slot returns the slot that holds a key, or the free one where it would go.
func (x *index) slot(key uint64) *slot {
	for at := x.home(key); ; at = (at + 1) & (len(x.slots) - 1) {
		if s := &x.slots[at]; s.key == key || s.number == 0 {
			return s
		}
	}
}

// find returns the number of a key, or −1.
func (x *index) find(key uint64) int32 { return x.slot(key).number - 1 }

// touch brings the slots of some keys into the cache. Its loop has no branch
// to mispredict, so its reads of memory overlap.
func (x *index) touch(keys []uint64) {
	var total int32
	for _, key := range keys {
		total += x.slots[x.home(key)].number
	}
	x.touched = total
}

// findAll is find for many keys. It reuses the memory of numbers.
func (x *index) findAll(numbers []int32, keys []uint64) []int32 {
	grow.To(&numbers, len(keys))
	x.touch(keys)
	for i, key := range keys {
		numbers[i] = x.find(key)
	}
	return numbers
}

// add returns the number of a key, which it gives one if need be.
func (x *index) add(key uint64) int32 {
	s := x.slot(key)
	if s.number != 0 {
		return s.number - 1
	}
	x.keys = append(x.keys, key)
	*s = slot{key, int32(len(x.keys))}
	if 2*len(x.keys) > len(x.slots) {
		x.slots = make([]slot, 2*len(x.slots))
		x.shift = 65 - bits.Len(uint(len(x.slots)))
		for i, key := range x.keys {
			*x.slot(key) = slot{key, int32(i + 1)}
		}
	}
	return int32(len(x.keys) - 1)
}
