package sketch

import (
	"fmt"
	"sync"

	"github.com/condense-go/condense/internal/parallel"
	"github.com/condense-go/condense/kernels"
	"github.com/condense-go/condense/quant/internal/column"
	"github.com/condense-go/condense/quant/internal/job"
)

const (
	// batch values are read at a time.
	batch = 1 << 10
	// A thread checks stripe values at a time. To be worth a table of its own, it must also have
	// valuesPerCell for each cell. Both are tuned.
	stripe        = 1 << 18
	valuesPerCell = 8
)

// buffers are one thread's room for a batch.
type buffers struct {
	values, weights             [batch]float64
	pickedValues, pickedWeights [batch]float64
	found                       [batch]int32
	missed, open                [batch]uint16
	picker                      kernels.Picker
}

// bufferPool spares each of many small sketches its own buffers.
var bufferPool = sync.Pool{New: func() any { return new(buffers) }}

// read returns the batch of c that starts at lo, and ends at hi or before. The weights may be nil.
func (b *buffers) read(c *column.Column, lo, hi int) (values, weights []float64) {
	size := min(batch, hi-lo)
	return c.Values(b.values[:size], lo), c.Wide(b.weights[:size], lo)
}

// pick returns the values and weights at some ascending indexes. They may have been picked before.
func (b *buffers) pick(values, weights []float64, indexes []uint16) (_, _ []float64) {
	for at, i := range indexes {
		b.pickedValues[at] = values[i]
	}
	if weights == nil {
		return b.pickedValues[:len(indexes)], nil
	}
	for at, i := range indexes {
		b.pickedWeights[at] = weights[i]
	}
	return b.pickedValues[:len(indexes)], b.pickedWeights[:len(indexes)]
}

// Add takes in a chunk. Bad input leaves s as it was.
func (s *State) Add(j *job.Job, c *column.Column) error {
	switch {
	case s.failed != nil:
		return s.failed
	case c.Len() == 0:
		return j.Ctx.Err()
	case s.hasData() && c.Weighted != s.table.weighted:
		return errMixed
	}
	chunk, err := checkChunk(j, c)
	if err != nil {
		return err
	}
	s.seen, s.table.weighted = s.seen.plus(chunk), c.Weighted
	if s.pass > 0 && len(s.open.edges) == 0 {
		return nil
	}
	err = s.fillShared(j, c)
	if err != nil {
		s.failed = fmt.Errorf("the sketch holds part of a chunk: %w", err)
	}
	return err
}

// checkChunk returns the fingerprint of a chunk, or the first thing that is wrong with it.
func checkChunk(j *job.Job, c *column.Column) (fingerprint, error) {
	parts := make([]fingerprint, (c.Len()-1)/stripe+1)
	err := parallel.For(j.Ctx, j.Threads, len(parts), func(_, part int) (err error) {
		b := bufferPool.Get().(*buffers)
		defer bufferPool.Put(b)
		lo, hi := parallel.Bounds(part, stripe, c.Len())
		parts[part], err = b.check(j, c, lo, hi)
		return err
	})
	var all fingerprint
	for _, part := range parts {
		all = all.plus(part)
	}
	return all, err
}

// fillShared gives each thread a share of a long chunk, and a table. With weights that would
// change the last bits, and a memory limit allows one table, so one thread then does it all.
func (s *State) fillShared(j *job.Job, c *column.Column) error {
	shares := min(j.Threads, c.Len()/stripe, c.Len()/valuesPerCell/s.plan.capacity)
	if shares < 2 || c.Weighted || j.Limit > 0 {
		return s.fill(j, &s.table, c, 0, c.Len())
	}
	tables := []*table{&s.table}
	for range shares - 1 {
		tables = append(tables, new(s.table.emptied()))
	}
	err := parallel.For(j.Ctx, shares, shares, func(_, share int) error {
		lo, hi := parallel.Bounds(share, (c.Len()-1)/shares+1, c.Len())
		err := s.fill(j, tables[share], c, lo, hi)
		tables[share].settle()
		return err
	})
	for _, t := range tables[1:] {
		s.table.merge(t.cells, t.level)
	}
	return err
}

// fill adds to t the open values of c from lo up to hi.
func (s *State) fill(j *job.Job, t *table, c *column.Column, lo, hi int) error {
	b := bufferPool.Get().(*buffers)
	defer bufferPool.Put(b)
	const leastFiltered = 64 // values, for which a copy of the filter pays
	filtered := s.open.filter != nil && hi-lo >= leastFiltered
	if filtered {
		b.picker = *s.open.filter
	}
	for ; lo < hi; lo += batch {
		if err := j.Ctx.Err(); err != nil {
			return err
		}
		values, weights := b.read(c, lo, hi)
		if filtered {
			values, weights = b.pick(values, weights, kernels.Pick(&b.picker, values))
		}
		// A cell lies within one piece, so a value that has a cell is open.
		values, weights = b.count(t, values, weights)
		s.queue(t, b, values, weights)
	}
	return nil
}

// count adds values to the cells that t has for them, and returns the others.
func (b *buffers) count(t *table, values, weights []float64) (_, _ []float64) {
	if len(t.cells) == 0 {
		return values, weights
	}
	t.index.update(t.cells, t.level)
	found := b.found[:len(values)]
	t.index.locate(found, values)
	t.index.fetch(t.cells, found)
	misses := 0
	for i := 0; i < len(values); i++ {
		if weights == nil {
			i += t.index.count(t.cells, found[i:], values[i:])
		} else {
			i += t.index.weigh(t.cells, found[i:], values[i:], weights[i:])
		}
		if i < len(values) {
			b.missed[misses] = uint16(i)
			misses++
		}
	}
	return b.pick(values, weights, b.missed[:misses])
}

// queue makes the values that are finite and open wait in t.
func (s *State) queue(t *table, b *buffers, values, weights []float64) {
	open := b.open[:len(values)]
	if s.pass > 0 {
		s.open.mark(open, values)
	}
	for i, v := range values {
		if s.pass > 0 && open[i]&1 == 0 || !column.Finite(v) {
			continue
		}
		weight := 1.0
		if weights != nil {
			weight = weights[i] + 0
		}
		t.wait(v+0, weight)
	}
	t.settleIfDue()
}
