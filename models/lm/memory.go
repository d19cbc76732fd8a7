package lm

import (
	"fmt"
	"math"
	"runtime/debug"
	"strconv"

	"github.com/condense-go/condense/internal/remedy"
	"github.com/condense-go/condense/quant"
)

// maxGrams is the most rows of a stored table.
const maxGrams = 1 << 29

// What training takes at its peak, in bytes.
const (
	// bytesPerGram is for its entry, and for its slots or its values.
	bytesPerGram = 28
	// bytesToStore is for each n-gram of the largest order: its key, values and weight, and their sorted order.
	bytesToStore = 32
	// bytesToFitWide is added to that above 8 bits, where package quant sorts the values.
	bytesToFitWide = 40
	// bytesPerWord is for the map, the stored tables and the hash of a word, and wordCopies for its text.
	bytesPerWord = 160
	wordCopies   = 5
)

// checkSize refuses n-grams whose later steps would pass a limit, so that it can do so while they are read.
func (s Settings) checkSize(t *trie, h *history) error {
	largest := 0
	for _, g := range t.orders {
		largest = max(largest, g.len)
	}
	if largest > maxGrams {
		return fmt.Errorf("an order has over %d n-grams, which is the most that a model holds", maxGrams)
	}
	need := bytesPerGram*t.gramCount() + bytesToStore*int64(largest)
	need += bytesPerWord*int64(len(t.words)) + wordCopies*t.wordBytes + h.bytes()
	if s.bits() > defaultBits {
		need += bytesToFitWide * int64(largest)
	}
	if need > s.memoryLimit() {
		return s.memoryError(fmt.Sprintf("the %d distinct n-grams so far need", t.gramCount()))
	}
	return nil
}

// memoryLimit is never more than the address space can hold.
func (s Settings) memoryLimit() int64 {
	if s.MemoryLimit < 1 {
		return math.MaxInt
	}
	return min(s.MemoryLimit, math.MaxInt)
}

// memoryError is a [quant.ErrMemoryLimit] that says what needs the memory.
type memoryError string

func (e memoryError) Error() string { return string(e) + " more memory than the limit" }

func (memoryError) Unwrap() error { return quant.ErrMemoryLimit }

func (s Settings) memoryError(what string) error {
	return remedy.RaiseMemory.With(strconv.FormatInt(s.memoryLimit(), 10), memoryError(what))
}

// releaseMemory frees what a large model's last step left, so that the next step does not add to it.
func (t *trie) releaseMemory() {
	const large = 1 << 18 // n-grams, whose training takes far longer than a collection
	if t.gramCount() > large {
		debug.FreeOSMemory()
	}
}
