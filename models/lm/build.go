package lm

import (
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/condense-go/condense/models/internal/modelfile"
	"github.com/condense-go/condense/models/internal/section"
	"github.com/condense-go/condense/quant"
)

// builder turns a trie into the sections of a model file, and frees each order once that is stored.
type builder struct {
	settings Settings
	trie     *trie
	file     *modelfile.File

	// wordRows has the stored Word of each word of the trie, or none, and words is their number.
	wordRows []uint32
	words    int
}

func (b *builder) build(ctx context.Context, h *history) (*Model, error) {
	for _, g := range b.trie.orders {
		g.slots = nil
	}
	learnSpelling(b.trie).store(b.file.Attributes)
	b.trie.numbers = nil
	b.trie.releaseMemory()
	if b.trie.hasCounts {
		if err := b.trie.estimate(ctx, b.settings); err != nil {
			return nil, err
		}
	}
	b.describe()
	if err := b.storeWords(); err != nil {
		return nil, err
	}
	if err := b.storeOrders(ctx); err != nil {
		return nil, err
	}
	if h != nil {
		if err := b.storeVectors(ctx, h); err != nil {
			return nil, err
		}
	}
	if b.file.Sections[vectorsSection] != nil {
		if err := b.storeMix(ctx); err != nil {
			return nil, err
		}
	}
	return Load(b.file.Marshal())
}

func (b *builder) describe() {
	attributes := b.file.Attributes
	attributes[orderAttribute] = strconv.Itoa(len(b.trie.orders))
	attributes[bitsAttribute] = strconv.Itoa(b.settings.bits())
	if b.settings.Dense {
		attributes[bitsAttribute] = denseBits
	}
	if !b.trie.lacksSuffixes {
		attributes[suffixesAttribute] = allSuffixes
	}
}

// storeWords stores the vocabulary and the unigrams, which stay float32.
func (b *builder) storeWords() error {
	unigrams := b.trie.orders[0]
	kept := b.kept(1)
	texts := make([]string, len(kept))
	for i, number := range kept {
		texts[i] = b.trie.words[number]
	}
	keys, order := placeWords(texts)
	b.words = len(kept)
	b.wordRows = slices.Repeat([]uint32{none}, unigrams.len)
	byRow := make([]uint32, len(kept))
	for row, i := range order {
		byRow[row] = kept[i]
		b.wordRows[kept[i]] = uint32(row)
		texts[row] = b.trie.words[kept[i]]
	}
	columns := []section.Column{{Values: gather(unigrams.probabilities, byRow)}}
	if len(b.trie.orders) > 1 {
		columns = append(columns, section.Column{Values: gather(unigrams.backoffs, byRow)})
	}
	table, err := section.NewTable(keys, 0, columns...)
	if err != nil {
		return err
	}
	b.file.Sections[gramsSection(1)] = table
	b.file.Sections[wordsSection], err = section.NewStrings(texts)
	return err
}

// kept lists the n-grams that are not pruned.
func (b *builder) kept(n int) []uint32 {
	order, threshold := b.trie.orders[n-1], b.settings.threshold(n)
	numbers := make([]uint32, 0, order.len)
	for i, g := range order.all() {
		if !b.trie.isPruned(n, g, threshold) {
			numbers = append(numbers, uint32(i))
		}
	}
	return numbers
}

func gather(values []float32, numbers []uint32) []float64 {
	gathered := make([]float64, len(numbers))
	for i, number := range numbers {
		gathered[i] = float64(values[number])
	}
	return gathered
}

// storeOrders goes up from order 2, as an n-gram's key needs the row of its context.
func (b *builder) storeOrders(ctx context.Context) error {
	rows, count := b.wordRows, b.words
	for n := 2; n <= len(b.trie.orders); n++ {
		b.settings.progressf("condensing order %d", n)
		b.trie.releaseMemory()
		kept := b.kept(n)
		keys, weights := b.keysAndWeights(n, kept, rows, keySpace{uint64(count), uint64(b.words)})
		table, err := b.newTable(ctx, n, kept, keys, weights)
		if err != nil {
			return err
		}
		b.file.Sections[gramsSection(n)] = table
		if n == len(b.trie.orders) {
			break
		}
		rows, count = make([]uint32, b.trie.orders[n-1].len), len(kept)
		for i, number := range kept {
			if i%checkEvery == 0 && ctx.Err() != nil {
				return ctx.Err()
			}
			row, _ := table.Search(keys[i])
			rows[number] = uint32(row)
		}
	}
	b.trie.releaseMemory()
	return nil
}

// checkEvery is how many quick steps a loop takes between looks at its context.
const checkEvery = 1 << 16

// keysAndWeights is the last use of an order's entries. Without counts there are no weights: those estimated from
// the probabilities do worse than none.
func (b *builder) keysAndWeights(n int, kept, contextRows []uint32, space keySpace) (keys []uint64, weights []float32) {
	order := b.trie.orders[n-1]
	keys = make([]uint64, len(kept))
	if b.trie.hasCounts {
		weights = make([]float32, len(kept))
	}
	for i, number := range kept {
		g := order.at(number)
		keys[i] = space.key(contextRows[g.context], Word(b.wordRows[g.word]))
		if weights != nil {
			weights[i] = float32(g.count)
		}
	}
	order.pages = nil
	b.trie.releaseMemory()
	return keys, weights
}

func (b *builder) newTable(ctx context.Context, n int, kept []uint32, keys []uint64, weights []float32) (
	*section.Table, error,
) {
	order := b.trie.orders[n-1]
	columns := []section.Column{{Values: gather(order.probabilities, kept)}}
	if n < len(b.trie.orders) {
		columns = append(columns, section.Column{Values: gather(order.backoffs, kept)})
	}
	order.probabilities, order.backoffs = nil, nil
	for i := 0; i < len(columns) && len(kept) > 0 && !b.settings.Dense; i++ {
		levels, err := b.fitLevels(ctx, columns[i].Values, weights, i == backoffColumn)
		if err != nil {
			return nil, err
		}
		columns[i].Levels = levels
		b.trie.releaseMemory()
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return section.NewTable(keys, 0, columns...)
}

// fitLevels returns the optimal codebook. Its levels are float32, so that an ARPA file holds them exactly.
func (b *builder) fitLevels(ctx context.Context, values []float64, weights []float32, withZero bool) (
	[]float64, error,
) {
	options := []quant.Option{quant.WithContext(ctx), quant.WithThreads(b.settings.Threads)}
	if weights != nil {
		options = append(options, quant.WithWeights(weights))
	}
	if withZero { // the backoff of an n-gram that nothing extends
		options = append(options, quant.WithZero())
	}
	book, err := quant.Fit(values, 1<<b.settings.bits(), options...)
	if err != nil {
		return nil, err
	}
	for i, level := range book.Levels {
		book.Levels[i] = float64(float32(level))
	}
	return slices.Compact(book.Levels), nil
}

// power10 is 10 to a power, at a third of the cost of math.Pow.
func power10(log float64) float64 { return math.Exp(log * math.Ln10) }
