package lm

import (
	"iter"
	"math"
	"math/bits"
	"runtime"

	"github.com/condense-go/condense/models/internal/hashing"
)

// none stands where there is no n-gram, or no row.
const none = math.MaxUint32

// gram is an n-gram during training. It is known by its number within its order, and a unigram's is its word's.
type gram struct {
	// context and suffix are the (n−1)-grams without its last word and without its first.
	context, suffix uint32
	word            uint32
	count           uint32
}

// pageSize n-grams take 1 MiB. Pages let the list grow without a copy.
const pageSize = 1 << 16

// grams lists the n-grams of one order, and finds each by its context and word.
type grams struct {
	pages [][]gram
	len   int
	// slots is a hash table with linear probing. A slot's low bits, as many as an index of slots has, hold a
	// number plus 1. Its other bits are those of the hash, which spares reading most other n-grams.
	slots []uint32

	// Estimation or an ARPA file gives these log10 values, one for each n-gram. The top order has no backoffs.
	probabilities, backoffs []float32
}

func (g *grams) at(number uint32) *gram { return &g.pages[number/pageSize][number%pageSize] }

func (g *grams) all() iter.Seq2[int, *gram] {
	return func(yield func(int, *gram) bool) {
		for p, page := range g.pages {
			for i := range page {
				if !yield(p*pageSize+i, &page[i]) {
					return
				}
			}
		}
	}
}

func (g *grams) append(n gram) (number uint32) {
	switch {
	case g.len == 0:
		g.pages = append(g.pages, nil) // it grows, so that a small model takes little
	case g.len%pageSize == 0:
		g.pages = append(g.pages, make([]gram, 0, pageSize))
	}
	last := &g.pages[len(g.pages)-1]
	*last = append(*last, n)
	g.len++
	return uint32(g.len - 1)
}

// home returns the first slot to try for an n-gram, and the bits that mark it there.
func (g *grams) home(context, word uint32) (slot, tag uint32) {
	hash := hashing.Mix(uint64(context)<<32 | uint64(word))
	mask := uint32(len(g.slots) - 1)
	return uint32(hash) & mask, uint32(hash>>32) &^ mask
}

// probe returns an n-gram's number or, if that is none, the slot where it belongs and its tag.
func (g *grams) probe(context, word uint32) (number, slot, tag uint32) {
	mask := uint32(len(g.slots) - 1)
	for slot, tag = g.home(context, word); g.slots[slot] != 0; slot = (slot + 1) & mask {
		if g.slots[slot]&^mask != tag {
			continue
		}
		number = g.slots[slot]&mask - 1
		if n := g.at(number); n.context == context && n.word == word {
			return number, slot, tag
		}
	}
	return none, slot, tag
}

// prefetch loads what the look-ups of some n-grams will read: first all their slots, and then the entries that
// those name. The loops are short and wait for nothing, so their cache misses overlap.
func (g *grams) prefetch(contexts, words []uint32) {
	var slots, tags [batchSize]uint32
	for i, word := range words {
		slots[i], tags[i] = g.home(contexts[i], word)
	}
	for i := range words {
		slots[i] = g.slots[slots[i]]
	}
	mask := uint32(len(g.slots) - 1)
	for i := range words {
		if slots[i] != 0 && slots[i]&^mask == tags[i] {
			runtime.KeepAlive(byte(g.at(slots[i]&mask - 1).word))
		}
	}
}

// find returns an n-gram's number, or none.
func (g *grams) find(context, word uint32) uint32 {
	if g.len == 0 {
		return none
	}
	number, _, _ := g.probe(context, word)
	return number
}

// add returns an n-gram's number, and lists it if it is new. [grams.reserve] must have made room.
func (g *grams) add(context, word, suffix uint32) (number uint32, isNew bool) {
	number, slot, tag := g.probe(context, word)
	if number != none {
		return number, false
	}
	number = g.append(gram{context: context, suffix: suffix, word: word})
	g.slots[slot] = tag | (number + 1)
	return number, true
}

// reserve makes room for more n-grams. It keeps the slots at most four fifths full.
func (g *grams) reserve(more int) {
	least := g.len + more + (g.len+more)/4 + 1
	if least <= len(g.slots) {
		return
	}
	g.slots = make([]uint32, 1<<bits.Len(uint(least)))
	mask := uint32(len(g.slots) - 1)
	for number, n := range g.all() {
		slot, tag := g.home(n.context, n.word)
		for g.slots[slot] != 0 {
			slot = (slot + 1) & mask
		}
		g.slots[slot] = tag | uint32(number+1)
	}
}
