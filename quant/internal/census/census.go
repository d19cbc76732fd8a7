// Package census counts the values that get each code, and finds the least and
// greatest, where the points do not tell: under weights or symmetry.
package census

import (
	"math"

	"github.com/condense-go/condense/kernels"
	"github.com/condense-go/condense/quant/internal/column"
	"github.com/condense-go/condense/quant/internal/grow"
	"github.com/condense-go/condense/quant/internal/job"
	"github.com/condense-go/condense/quant/internal/parallel"
)

const (
	stripe = 1 << 18
	batch  = 1 << 10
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
	workers    [][]Tally
}

// Take tallies the finite values of c by code. The result lasts until the next call.
func (t *Taker) Take(j *job.Job, c *column.Column, thresholds []float64) ([]Tally, error) {
	stripes := (c.Len()-1)/stripe + 1
	t.column, t.thresholds = c, thresholds
	for worker := range grow.Keeping(&t.workers, min(j.Threads, stripes)) {
		for code := range grow.To(&t.workers[worker], len(thresholds)+1) {
			t.workers[worker][code] = Tally{Min: math.Inf(1), Max: math.Inf(-1)}
		}
	}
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
	tallies := t.workers[worker]
	for lo, hi := parallel.Bounds(piece, stripe, t.column.Len()); lo < hi; lo += batch {
		values := t.column.Values(buf[:min(batch, hi-lo)], lo)
		kernels.Assign(codes[:len(values)], values, t.thresholds)
		for i, code := range codes[:len(values)] {
			tally, v := &tallies[code], values[i]
			if v >= tally.Min && v <= tally.Max {
				tally.Count++
			} else if column.Finite(v) {
				*tally = Tally{tally.Count + 1, min(tally.Min, v), max(tally.Max, v)}
			}
		}
	}
	return nil
}
