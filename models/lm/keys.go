package lm

import (
	"math/bits"

	"github.com/condense-go/condense/models/internal/hashing"
	"github.com/condense-go/condense/models/internal/keysort"
)

// keySpace gives each n-gram of one order a key of its own, below contexts·words.
//
// The plain key, context·words + word, crowds the many followers of a common context together, and a look-up has to
// bisect them. So each word rotates the contexts by its own offset. The keys then lie evenly, as hashes do, and
// still none is shared.
type keySpace struct{ contexts, words uint64 }

// golden32 is 2³² over the golden ratio. Its multiples spread the offsets evenly.
const golden32 = 0x9e3779b9

func (s keySpace) offset(word Word) uint64 { return uint64(word*golden32) * s.contexts >> 32 }

func (s keySpace) key(context uint32, word Word) uint64 {
	place := uint64(context) + s.offset(word)
	if place >= s.contexts {
		place -= s.contexts
	}
	return place*s.words + uint64(word)
}

// split undoes key. It fails only on a key from a malformed file.
func (s keySpace) split(key uint64) (context uint32, word Word, ok bool) {
	place, word := key/s.words, Word(key%s.words)
	if place >= s.contexts {
		return 0, 0, false
	}
	if place < s.offset(word) {
		place += s.contexts
	}
	return uint32(place - s.offset(word)), word, true
}

// slotsPerWord leaves most words in their home slots, and costs 6 bits a word.
const slotsPerWord = 16

// homeSlot is where the search for a word starts, in a vocabulary of so many.
func homeSlot(text string, words int) uint64 {
	slot, _ := bits.Mul64(hashing.Mix(hashing.TextV2(text)), slotsPerWord*uint64(words))
	return slot
}

// placeWords returns the ascending keys of the unigrams, and which word has each. They are the slots of a hash table
// with linear probing, so a word's number is the rank of its slot.
func placeWords(texts []string) (keys []uint64, order []int32) {
	homes := make([]uint64, len(texts))
	for i, text := range texts {
		homes[i] = homeSlot(text, len(texts))
	}
	keys, order = keysort.Sort(homes)
	for i := 1; i < len(keys); i++ {
		keys[i] = max(keys[i], keys[i-1]+1)
	}
	return keys, order
}
