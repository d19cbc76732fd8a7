// Package census counts the values that get each code, and finds the least and
// greatest, where the points do not tell: under weights or symmetry.
package census

import (
	"math"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/internal/parallel"
	"github.com/condense-go/condense/kernels"
	"github.com/condense-go/condense/quant/internal/column"
	"github.com/condense-go/condense/quant/internal/job"
)

const (
	// stripe values go to a thread at a time.
	stripe = 1 << 18
	// batch values are coded at a time, in buffers on the stack.
	batch = 1 << 10
)

// Tally describes a set of values. Its bounds mean nothing if it is empty.
type Tally struct {
	Count    int64
	Min, Max float64
}

// Add takes in another set.
func (t *Tally) Add(other Tally) {
	switch {
	case t.Count == 0:
		*t = other
	case other.Count > 0:
		*t = Tally{t.Count + other.Count, min(t.Min, other.Min), max(t.Max, other.Max)}
	}
}

// Taker holds the buffers that a census reuses.
type Taker struct {
	column     *column.Column
	thresholds []float64
	countOnly  bool
	workers    [][]Tally // each one's tallies, by code
	readers    []column.Reader
}

// Take tallies the finite values of c by code. If all are finite, countOnly saves
// the time of finding bounds. The result lasts until the next call.
func (t *Taker) Take(j *job.Job, c *column.Column, thresholds []float64, countOnly bool) ([]Tally, error) {
	stripes := (c.Len()-1)/stripe + 1
	t.column, t.thresholds = c, thresholds
	t.countOnly = countOnly
	for worker := range grow.Keeping(&t.workers, min(j.Threads, stripes)) {
		for code := range grow.To(&t.workers[worker], len(thresholds)+1) {
			t.workers[worker][code] = Tally{Min: math.Inf(1), Max: math.Inf(-1)}
		}
	}
	grow.Keeping(&t.readers, len(t.workers))
	err := parallel.Do(j.Ctx, len(t.workers), stripes, t)
	t.column, t.thresholds = nil, nil
	for _, tallies := range t.workers[1:] {
		for code, tally := range tallies {
			t.workers[0][code].Add(tally)
		}
	}
	return t.workers[0], err
}

// Run tallies one stripe.
func (t *Taker) Run(worker, piece int) error {
	var buf [batch]float64
	var codes [batch]uint16
	for lo, hi := parallel.Bounds(piece, stripe, t.column.Len()); lo < hi; lo += batch {
		part, err := t.readers[worker].Batch(t.column, lo, min(lo+batch, hi))
		if err != nil {
			return err
		}
		values := part.Values(buf[:part.Len()], 0)
		kernels.Assign(codes[:len(values)], values, t.thresholds)
		if t.countOnly {
			count(t.workers[worker], codes[:len(values)])
			continue
		}
		// Bounds seldom move, so a tight loop counts up to each value that moves one.
		for done := 0; ; done++ {
			done += countWithin(t.workers[worker], codes[done:], values[done:])
			if done == len(values) {
				break
			}
			if v := values[done]; column.Finite(v) {
				t.workers[worker][codes[done]].Add(Tally{1, v, v})
			}
		}
	}
	return nil
}

// count is unrolled, as the loop's own work would otherwise rival its body's.
func count(tallies []Tally, codes []uint16) {
	for ; len(codes) >= 4; codes = codes[4:] {
		tallies[codes[0]].Count++
		tallies[codes[1]].Count++
		tallies[codes[2]].Count++
		tallies[codes[3]].Count++
	}
	for _, code := range codes {
		tallies[code].Count++
	}
}

// countWithin counts values up to the first that is outside its tally's bounds.
func countWithin(tallies []Tally, codes []uint16, values []float64) (counted int) {
	for i, code := range codes[:len(values)] {
		tally, v := &tallies[code], values[i]
		within := v >= tally.Min && v <= tally.Max // false for NaN
		if !within {
			return i
		}
		tally.Count++
	}
	return len(values)
}
