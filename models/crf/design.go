package crf

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/condense-go/condense/models/corpus"
)

const (
	maxLabels = 1000
	// maxCells limits rows times labels, and maxWeights the weights. Training
	// takes 8 bytes for each of the first and about 200 for each of the second.
	maxCells   = 1 << 27
	maxWeights = 1 << 25
)

// design is a corpus as rows of features. Each token has a row. So has each
// distinct word in each slot of the window, so that a word's features are
// summed once and not wherever it stands.
type design struct {
	labels []string
	// Sentence s is tokens bounds[s] to bounds[s+1].
	bounds []int
	// gold and words give each token's label and word. Without the built-in
	// features there are no words.
	gold, words []int32
	vocabulary  int

	// Feature f has keys[f], and stands in rows[starts[f]:starts[f+1]].
	keys   []uint64
	starts []int32
	rows   []int32
}

// weight names the feature and label of a weight outside the chain.
type weight struct{ feature, label int32 }

func (d *design) rowCount() int { return len(d.gold) + slots*d.vocabulary }

func (d *design) wordRow(slot int, word int32) int {
	return len(d.gold) + slot*d.vocabulary + int(word)
}

func (d *design) rowsOf(feature int32) []int32 { return d.rows[d.starts[feature]:d.starts[feature+1]] }

func newDesign(ctx context.Context, sentences []corpus.Tagged, s Settings) (*design, error) {
	d := &design{bounds: []int{0}}
	if err := d.readLabels(sentences); err != nil {
		return nil, err
	}
	var spellings []string
	if !s.NoBuiltIn {
		spellings = d.readWords(sentences)
	}
	if int64(d.rowCount())*int64(len(d.labels)) > maxCells {
		return nil, fmt.Errorf("%d tokens of %d words with %d tags are more than can be trained", len(d.gold), d.vocabulary, len(d.labels))
	}
	features := map[uint64]int32{}
	var uses [][2]int32 // feature and row
	note := func(row int, keys []uint64) {
		for _, key := range keys {
			f, known := features[key]
			if !known {
				f = int32(len(d.keys))
				features[key], d.keys = f, append(d.keys, key)
			}
			uses = append(uses, [2]int32{f, int32(row)})
		}
	}
	var speller speller
	vocabulary := make([]gist, len(spellings))
	for word, spelling := range spellings {
		vocabulary[word] = speller.spell(spelling)
		for slot, keys := range speller.keys {
			note(d.wordRow(slot, int32(word)), keys)
		}
	}
	var keys []uint64
	var gists []gist
	token := 0
	for _, sentence := range sentences {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if gists = gists[:0]; !s.NoBuiltIn {
			for _, word := range d.words[token:][:len(sentence.Tokens)] {
				gists = append(gists, vocabulary[word])
			}
		}
		for i := range sentence.Tokens {
			if keys = appendGiven(keys[:0], &sentence, i, s.Features); !s.NoBuiltIn {
				keys = appendContext(keys, gists, i)
			}
			if note(token, keys); len(uses) > math.MaxInt32/8 {
				return nil, errors.New("the tokens have more features than can be trained")
			}
			token++
		}
	}
	d.index(uses)
	return d, nil
}

func (d *design) readLabels(sentences []corpus.Tagged) error {
	labels := map[string]int32{}
	for i, s := range sentences {
		if len(s.Tags) != len(s.Tokens) {
			return fmt.Errorf("sentence %d has %d tokens but %d tags", i, len(s.Tokens), len(s.Tags))
		}
		if len(s.Tokens) == 0 {
			continue
		}
		if err := checkColumns(&s, columnCount(sentences)); err != nil {
			return fmt.Errorf("sentence %d: %w", i, err)
		}
		for _, tag := range s.Tags {
			labels[tag] = 0
		}
	}
	d.labels = slices.Sorted(maps.Keys(labels))
	switch n := len(d.labels); {
	case n == 0:
		return errors.New("there are no sentences")
	case n == 1:
		return fmt.Errorf("every token has the tag %q: is that the right column?", d.labels[0])
	case n > maxLabels:
		return fmt.Errorf("there are %d different tags, and the limit is %d: is that the right column?", n, maxLabels)
	}
	for y, label := range d.labels {
		labels[label] = int32(y)
	}
	for _, s := range sentences {
		for _, tag := range s.Tags {
			d.gold = append(d.gold, labels[tag])
		}
		if len(s.Tags) > 0 {
			d.bounds = append(d.bounds, len(d.gold))
		}
	}
	return nil
}

// columnCount is the number of feature columns of the first sentence with tokens.
func columnCount(sentences []corpus.Tagged) int {
	for i := range sentences {
		if len(sentences[i].Tokens) > 0 {
			return len(sentences[i].Columns)
		}
	}
	return 0
}

func checkColumns(s *corpus.Tagged, want int) error {
	if len(s.Columns) != want {
		return fmt.Errorf("the model takes %d feature columns, and %d are given", want, len(s.Columns))
	}
	for c, column := range s.Columns {
		if len(column) != len(s.Tokens) {
			return fmt.Errorf("feature column %d has %d values for %d tokens", c, len(column), len(s.Tokens))
		}
	}
	return nil
}

// readWords numbers the distinct tokens, and returns them.
func (d *design) readWords(sentences []corpus.Tagged) (spellings []string) {
	words := map[string]int32{}
	for _, s := range sentences {
		for _, token := range s.Tokens {
			word, known := words[token]
			if !known {
				word = int32(len(spellings))
				words[token], spellings = word, append(spellings, token)
			}
			d.words = append(d.words, word)
		}
	}
	d.vocabulary = len(spellings)
	return spellings
}

// index sorts the uses by feature.
func (d *design) index(uses [][2]int32) {
	d.starts, d.rows = make([]int32, len(d.keys)+1), make([]int32, len(uses))
	for _, use := range uses {
		d.starts[use[0]+1]++
	}
	for f := range d.keys {
		d.starts[f+1] += d.starts[f]
	}
	next := slices.Clone(d.starts)
	for _, use := range uses {
		d.rows[next[use[0]]] = use[1]
		next[use[0]]++
	}
}

// sumIntoWords sets each word's rows to the sums of the rows of the tokens
// that they reach.
func (d *design) sumIntoWords(cells []float64, threads int) {
	if d.vocabulary == 0 {
		return
	}
	n := len(d.labels)
	inParallel(threads, slots, func(slot int) {
		sums := cells[d.wordRow(slot, 0)*n:][:d.vocabulary*n]
		clear(sums)
		offset := slot - reach
		for s, end := range d.bounds[1:] {
			for t := d.bounds[s] + max(0, -offset); t < end-max(0, offset); t++ {
				addTo(sums[int(d.words[t+offset])*n:][:n], cells[t*n:])
			}
		}
	})
}

// candidates lists the weights worth training: a feature has one for each
// label that it is seen with, or for every label if it is seen as many times
// as there are labels.
func (d *design) candidates(threads int) ([]weight, error) {
	n := len(d.labels)
	cells := make([]float64, d.rowCount()*n)
	for t, y := range d.gold {
		cells[t*n+int(y)] = 1
	}
	d.sumIntoWords(cells, threads)
	var weights []weight
	counts := make([]float64, n)
	for f := range int32(len(d.keys)) {
		clear(counts)
		for _, row := range d.rowsOf(f) {
			addTo(counts, cells[int(row)*n:])
		}
		total := 0.0
		for _, count := range counts {
			total += count
		}
		for y, count := range counts {
			if count > 0 || total >= float64(n) {
				weights = append(weights, weight{f, int32(y)})
			}
		}
		if len(weights) > maxWeights {
			return nil, fmt.Errorf("the features need more than the %d weights that can be trained", maxWeights)
		}
	}
	return weights, nil
}
