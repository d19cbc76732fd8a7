package lm

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/condense-go/condense/models/internal/keysort"
	"github.com/condense-go/condense/models/internal/section"
	"github.com/condense-go/condense/models/internal/svd"
	"github.com/condense-go/condense/quant/packed"
)

// These were chosen on the dev half of the MSR Sentence Completion Challenge.
const (
	// leastCount is how often a word must occur to get a vector.
	leastCount = 5
	// spareColumns and powerIterations set how near the randomized SVD comes to the exact one.
	spareColumns    = 60
	powerIterations = 4
)

const maxVectorBits = 8 // as package packed has

// terms are the words that get vectors. Each is a column of the matrix of sentences by words.
type terms struct {
	// columns has that of each word of the trie, or none. The commonest words come first, so that the rows which the
	// SVD reads most lie together. words has each column's stored Word.
	columns []uint32
	words   []uint64
	// weights has each column's inverse document frequency.
	weights            []float32
	sentences, entries int
}

// chooseTerms leaves out a word that is in every sentence, whose weight is 0.
func (b *builder) chooseTerms(h *history) terms {
	var t terms
	seen := make([]struct{ sentences, last int }, len(b.wordRows))
	for word := range h.words() {
		if word == startNumber {
			t.sentences++
		}
		if seen[word].last != t.sentences {
			seen[word].last = t.sentences
			seen[word].sentences++
		}
	}
	var numbers []uint32
	t.columns = make([]uint32, len(b.wordRows))
	for i, g := range b.trie.orders[0].all() {
		t.columns[i] = none
		if i >= specialWords && b.wordRows[i] != none && g.count >= leastCount && seen[i].sentences < t.sentences {
			numbers = append(numbers, uint32(i))
		}
	}
	slices.SortStableFunc(numbers, func(a, b uint32) int { return cmp.Compare(seen[b].sentences, seen[a].sentences) })
	for column, number := range numbers {
		having := seen[number].sentences
		t.columns[number] = uint32(column)
		t.words = append(t.words, uint64(b.wordRows[number]))
		t.weights = append(t.weights, float32(math.Log(float64(t.sentences)/float64(having))))
		t.entries += having
	}
	return t
}

// matrix has a row for each sentence: each word's count in it, times its weight.
func (t terms) matrix(h *history) *svd.Sparse {
	a := &svd.Sparse{
		Columns: len(t.words), Ends: make([]int, 0, t.sentences),
		Indexes: make([]uint32, 0, t.entries), Values: make([]float32, 0, t.entries),
	}
	ends, start := make([]int, a.Columns), 0 // of each column's last entry, and of the row
	for word := range h.words() {
		column := t.columns[word]
		switch {
		case word == endNumber:
			start = len(a.Values)
			a.Ends = append(a.Ends, start)
		case column == none:
		case ends[column] > start:
			a.Values[ends[column]-1] += t.weights[column]
		default:
			a.Indexes = append(a.Indexes, column)
			a.Values = append(a.Values, t.weights[column])
			ends[column] = len(a.Values)
		}
	}
	return a
}

// storeVectors is latent semantic analysis: a word's vector is its row of the matrix's right singular vectors.
// It is not scaled by the singular values, which would let the commonest words rule every cosine.
func (b *builder) storeVectors(ctx context.Context, h *history) error {
	s := b.settings
	s.progressf("weighing words for LSA")
	t := b.chooseTerms(h)
	factoring := svd.Settings{
		Rank: s.LSA, Spare: spareColumns, Iterations: powerIterations, Threads: s.Threads,
		Progress: func(pass int) { s.progressf("LSA, pass %d of %d", pass+1, powerIterations+1) },
	}
	if err := b.checkLSASize(t, h, factoring); err != nil {
		return err
	}
	factors, err := svd.Truncated(ctx, t.matrix(h), factoring)
	if err != nil {
		return err
	}
	b.trie.releaseMemory()
	dimensions := len(factors.Values)
	if dimensions == 0 {
		s.notef("the model has no LSA vectors: no word occurs %d times and not in every sentence", leastCount)
		return nil
	}
	if dimensions < s.LSA {
		s.notef("the text is too small for LSA in %d dimensions, so the vectors have %d", s.LSA, dimensions)
	}
	s.progressf("packing the word vectors")
	_, columns := keysort.Sort(t.words)
	vectors := make([]float32, 0, len(factors.V))
	for _, column := range columns {
		vectors = appendUnit(vectors, factors.V[int(column)*dimensions:][:dimensions])
	}
	weights := make([]float64, len(t.weights))
	for i, weight := range t.weights {
		weights[i] = float64(weight)
	}
	b.file.Sections[vectorWordsSection], err = section.NewTable(t.words, 0, section.Column{Values: weights})
	if err != nil {
		return err
	}
	b.file.Sections[vectorsSection], err = b.packVectors(ctx, vectors, []int{len(t.words), dimensions})
	return err
}

func (b *builder) checkLSASize(t terms, h *history, factoring svd.Settings) error {
	need := 8*int64(t.entries) + 8*int64(t.sentences) + factoring.Bytes(len(t.words)) + h.bytes()
	need += bytesPerWord*int64(len(b.trie.words)) + wordCopies*b.trie.wordBytes
	for _, stored := range b.file.Sections {
		need += int64(len(stored.Bytes()))
	}
	if need > b.settings.memoryLimit() {
		return b.settings.memoryError(fmt.Sprintf("LSA of %d words needs %d MB, which is", len(t.words), need/1e6+1))
	}
	return nil
}

// appendUnit scales a vector to length 1, so that a product is a cosine. A row of the orthonormal V that is
// very short is only rounding, as for a word that shares no sentence with the rest, and becomes zero.
func appendUnit(vectors, row []float32) []float32 {
	const leastLength = 1e-6
	squares, scale := 0.0, 0.0
	for _, v := range row {
		squares += float64(v) * float64(v)
	}
	if length := math.Sqrt(squares); length > leastLength {
		scale = 1 / length
	}
	for _, v := range row {
		vectors = append(vectors, float32(float64(v)*scale))
	}
	return vectors
}

func (b *builder) packVectors(ctx context.Context, vectors []float32, shape []int) (section.Section, error) {
	if b.settings.Dense {
		return section.NewFloats(vectors, shape...)
	}
	tensor, _, err := packed.Pack(vectors, shape, min(b.settings.bits(), maxVectorBits),
		packed.WithContext(ctx), packed.WithThreads(b.settings.Threads))
	if err != nil {
		return nil, err
	}
	return section.NewPacked(tensor)
}
