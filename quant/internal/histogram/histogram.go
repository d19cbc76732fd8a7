// Package histogram is the front end that does not sort. One pass fills a
// histogram, pruning proves most buckets free of boundaries, and a second pass
// gathers the values of the others. Each stretch that is left becomes one point.
// The passes take O(n) time, and only the gathered values are sorted.
//
// A sample shapes the grid, and so the time taken, but never the answer. Passes
// work in stripes whose length does not depend on the number of threads, and add
// them up in order, so neither does any rounding.
package histogram

import (
	"errors"

	"github.com/condense-go/condense/kernels"
	"github.com/condense-go/condense/quant/internal/column"
	"github.com/condense-go/condense/quant/internal/job"
	"github.com/condense-go/condense/quant/internal/points"
	"github.com/condense-go/condense/quant/internal/prune"
)

// ErrUnfit means that this input is better sorted, or must be.
var ErrUnfit = errors.New("no histogram suits the input")

// Front holds the state and buffers of a fit.
type Front struct {
	job    *job.Job
	column *column.Column
	points *points.Points

	plan
	sample   []float64
	slots    []stripeState
	counters []kernels.Counter

	// What the first pass finds.
	stripe     int          // its values in a stripe
	rounding   float64      // bounds the error of a mean, in buckets, and the relative error of a weight
	sums       [][2]float64 // for each bucket, the weight and weight·fraction
	squares    float64      // weight·fraction² over all buckets
	zeroWeight bool         // some weight is 0
	strays     int64        // values off the grid, but for skipped ones

	// What pruning finds.
	bounder prune.Bounder
	tails   tails
	spans   []span
	edges   []int32  // see makeCells
	chosen  []uint32 // a bit for each bucket to gather, and one for all that is off the grid

	// What the second pass leaves out, and how many values the last pass took.
	blocks   []block
	gathered int64
}

// plan is what the sample suggests.
type plan struct {
	grid    kernels.Grid // of no buckets if every value is to be gathered
	group   int          // buckets to a cell in the first round, a power of two
	repeats bool         // equal values are common
	ordered bool         // the input may be sorted
}

// Solve fits c, with p as scratch space, or returns ErrUnfit.
func (f *Front) Solve(j *job.Job, c *column.Column, p *points.Points) (*points.Result, error) {
	f.job = j
	f.column = c
	f.points = p
	if err := f.makePlan(); err != nil {
		return nil, err
	}
	if f.grid.Buckets == 0 {
		if err := f.gather(0); err != nil {
			return nil, err
		}
		return p.Solve(j)
	}
	if err := f.fill(); err != nil {
		return nil, err
	}
	penalty, err := f.prune()
	if err != nil {
		return nil, err
	}
	if err := f.gatherChosen(); err != nil {
		return nil, err
	}
	roundedWeight := f.addBlocks()
	p.Hint, p.Whole = f.unscaled(penalty), !f.zeroWeight && p.Skipped == 0
	result, err := p.Solve(j)
	if err == nil && !f.isAccurate(result, roundedWeight) {
		return nil, ErrUnfit
	}
	return result, err
}

// unscaled converts a cost from the units of the grid.
func (f *Front) unscaled(cost float64) float64 { return float64(cost / f.grid.Scale / f.grid.Scale) }

// isAccurate reports whether a result can stand. Every cut must lie between gathered values, as
// the proof says it does, and rounding in the histogram must change the error by under 2⁻³¹ of it.
//
// Moving values of total weight W by δ each changes the error by about 2·δ·√(W·SSE) at most
// (Cauchy–Schwarz). That is within 2⁻³² of it if SSE ≥ W·(2³³·δ)².
func (f *Front) isAccurate(r *points.Result, roundedWeight float64) bool {
	rounding := f.rounding * 0x1p33
	if r.SSE < f.unscaled(roundedWeight*rounding*rounding) {
		return false
	}
	for i, c := range r.Clusters {
		if c.Weight > 0 && (i > 0 && !f.isGathered(c.Min) || i < len(r.Clusters)-1 && !f.isGathered(c.Max)) {
			return false
		}
	}
	return true
}

func (f *Front) isGathered(v float64) bool {
	bucket, _ := f.grid.Locate(v)
	return f.isChosen(bucket)
}
