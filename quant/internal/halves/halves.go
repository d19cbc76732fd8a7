// Package halves is the front end for 16-bit floats: one counter for each of the
// 65,536 bit patterns says all that a fit needs. It is a counting sort, in O(n) time.
package halves

import (
	"math"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/internal/parallel"
	"github.com/condense-go/condense/quant/internal/census"
	"github.com/condense-go/condense/quant/internal/column"
	"github.com/condense-go/condense/quant/internal/job"
	"github.com/condense-go/condense/quant/internal/points"
)

const (
	patterns = 1 << 16
	signBit  = 1 << 15
	// stripe values go to a thread at a time. That is 16 for each counter that is then merged.
	stripe = 1 << 20
	// MinLength is the length from which counting beats sorting. It is tuned: counting visits
	// every pattern, however few the values.
	MinLength = 1 << 13
)

// Counter holds the counters.
type Counter struct {
	job     *job.Job
	column  *column.Column
	kind    column.Kind
	counts  []int64
	weights []float64
	slots   []counters
	tallies []census.Tally
}

// counters are those of one stripe, by bit pattern.
type counters struct {
	counts  []uint32
	weights []float64
	reader  column.Reader
}

// Load makes points of c. It reports false if the weights overflow.
func (h *Counter) Load(j *job.Job, c *column.Column, p *points.Points) (bool, error) {
	stripes := (c.Len()-1)/stripe + 1
	workers := min(j.Threads, stripes)
	const totalSize, slotSize = 8 + 8, 4 + 8 // the bytes of a count and a weight
	size := totalSize + slotSize*parallel.Slots(workers) + points.Size
	if err := j.Afford(patterns, int64(size), "counters"); err != nil {
		return false, err
	}
	h.job, h.column = j, c
	h.kind = c.Kind
	grow.Keeping(&h.slots, parallel.Slots(workers))
	grow.Zeroed(&h.counts, patterns)
	if c.Weighted {
		grow.Zeroed(&h.weights, patterns)
	}
	err := parallel.InOrder(j.Ctx, workers, len(h.slots), stripes, h)
	h.job, h.column = nil, nil
	if err != nil {
		return false, err
	}

	p.Reset()
	total := 0.0
	for rank := range patterns {
		bits := ranked(rank)
		if h.counts[bits] == 0 {
			continue
		}
		v, w := float64(c.Kind.Widen(bits)), float64(h.counts[bits])
		if c.Weighted {
			w = h.weights[bits]
		}
		if !column.Finite(v) {
			p.Skipped += h.counts[bits]
		} else if w > 0 {
			p.X, p.W = append(p.X, column.Position(j, v)), append(p.W, w)
			total += w
		}
	}
	if !column.Finite(total) {
		return false, nil
	}
	return true, p.Order(j)
}

// ranked returns the pattern with the given place in ascending order.
func ranked(rank int) uint16 {
	if rank < signBit {
		return ^uint16(rank)
	}
	return uint16(rank - signBit)
}

// Run counts one stripe.
func (h *Counter) Run(_, piece int) error {
	mine := &h.slots[piece%len(h.slots)]
	grow.Zeroed(&mine.counts, patterns)
	if h.column.Weighted {
		grow.Zeroed(&mine.weights, patterns)
	}
	for lo, hi := parallel.Bounds(piece, stripe, h.column.Len()); lo < hi; lo += column.Window {
		c, err := mine.reader.Batch(h.column, lo, min(lo+column.Window, hi))
		if err != nil {
			return err
		}
		// Only if something is bad is the batch read again, to name the first.
		usable := mine.add(&c, h.job.Skip)
		for i := 0; !usable && i < c.Len(); i++ {
			if err := column.Check(h.job, lo+i, c.Value(i), c.Weight(i)); err != nil {
				return err
			}
		}
	}
	return nil
}

// add counts a batch. It reports false if a weight is not usable or, unless they are skipped, a value
// is not finite.
func (s *counters) add(c *column.Column, skip bool) (usable bool) {
	counts := (*[patterns]uint32)(s.counts)
	count(counts, c.Bits)
	switch {
	case c.W64 != nil:
		usable = weigh(s.weights, c.Bits, c.W64)
	case c.W32 != nil:
		usable = weigh(s.weights, c.Bits, c.W32)
	default:
		usable = true
	}
	if skip {
		return usable
	}
	// The highest patterns of each sign are those that are not finite.
	seen := uint32(0)
	for bits := c.Kind.Narrow(math.Inf(1)); bits < signBit; bits++ {
		seen |= counts[bits] | counts[bits|signBit]
	}
	return usable && seen == 0
}

// count is unrolled, as the loop's own work would otherwise rival its body's.
func count(counts *[patterns]uint32, x []uint16) {
	for ; len(x) >= 4; x = x[4:] {
		counts[x[0]]++
		counts[x[1]]++
		counts[x[2]]++
		counts[x[3]]++
	}
	for _, bits := range x {
		counts[bits]++
	}
}

// weigh adds each weight to its pattern's sum. It reports false at one that is not usable.
func weigh[W float32 | float64](sums []float64, x []uint16, w []W) bool {
	sums, w = sums[:patterns], w[:len(x)]
	for i, bits := range x {
		if !column.Usable(float64(w[i])) {
			return false
		}
		sums[bits] += float64(w[i])
	}
	return true
}

// Merge adds a stripe's counters to the totals.
func (h *Counter) Merge(piece int) error {
	mine := &h.slots[piece%len(h.slots)]
	for bits, n := range mine.counts {
		h.counts[bits] += int64(n)
	}
	if h.column.Weighted {
		for bits, w := range mine.weights {
			h.weights[bits] += w
		}
	}
	return nil
}

// Census tallies the values last loaded by code.
func (h *Counter) Census(thresholds []float64) []census.Tally {
	tallies, code := grow.Zeroed(&h.tallies, len(thresholds)+1), 0
	for rank := range patterns {
		count := h.counts[ranked(rank)]
		v := float64(h.kind.Widen(ranked(rank)))
		if count > 0 && column.Finite(v) {
			for code < len(thresholds) && thresholds[code] < v {
				code++
			}
			tallies[code].Add(census.Tally{Count: count, Min: v, Max: v})
		}
	}
	return tallies
}
