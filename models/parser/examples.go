package parser

import (
	"slices"

	"github.com/condense-go/condense/models/corpus"
)

// Features are looked up once, and kept as the numbers of their weights, so
// that a pass over the examples does no hashing.

// rows holds lists of numbers. List i ends at ends[i].
type rows struct{ numbers, ends []int32 }

func (r *rows) row(i int) []int32 {
	if i == 0 {
		return r.numbers[:r.ends[0]]
	}
	return r.numbers[r.ends[i-1]:r.ends[i]]
}

// add appends a list, without its negative numbers.
func (r *rows) add(numbers []int32) {
	for _, number := range numbers {
		if number >= 0 {
			r.numbers = append(r.numbers, number)
		}
	}
	r.ends = append(r.ends, int32(len(r.numbers)))
}

// take returns a copy with no spare memory, and empties r.
func (r *rows) take() rows {
	taken := rows{slices.Clone(r.numbers), slices.Clone(r.ends)}
	r.numbers, r.ends = r.numbers[:0], r.ends[:0]
	return taken
}

// example is a training sentence.
type example struct {
	words []corpus.Word
	heads []int // of the projective tree
	// choices has a row for each word and each other word as its head. In a
	// large corpus only some examples have them.
	choices rows
	graph   graph
	parts   rows
	right   []int32 // the parts of the projective tree
	// relations has a row of relation features for each word.
	relations rows
	labels    []int
}
