// Package histogram is the front end that does not sort. One pass fills a
// histogram, pruning proves most buckets free of boundaries, and a second pass
// gathers the values of the others. Each stretch that is left becomes one point.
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
	hauls    []haul
	counters []kernels.Counter

	// What the first pass finds.
	stripe     int
	rounding   float64      // bounds the error of a mean, in buckets, and the relative error of a weight
	sums       [][2]float64 // for each bucket, the weight and weight·fraction
	squares    float64      // weight·fraction² over all buckets
	weightless bool         // some weight is 0
	strays     int64        // values off the grid, but for skipped ones

	judge  prune.Judge
	tails  tails
	spans  []span
	edges  []int32
	chosen []uint32 // the buckets to gather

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
	f.job, f.column, f.points = j, c, p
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
	doubtful := f.addBlocks()
	p.Hint, p.Whole = f.unscaled(penalty), !f.weightless && p.Skipped == 0
	result, err := p.Solve(j)
	if err == nil && !f.trusts(result, doubtful) {
		return nil, ErrUnfit
	}
	return result, err
}

// unscaled converts a cost from the units of the grid.
func (f *Front) unscaled(cost float64) float64 { return float64(cost / f.grid.Scale / f.grid.Scale) }

// trusts reports whether rounding in the sums, of which a weight of doubtful is
// part, changes the error by under 2⁻³¹ of it, and whether every cut lies between
// gathered values, as the proof says it must.
func (f *Front) trusts(r *points.Result, doubtful float64) bool {
	rounding := f.rounding * 0x1p33
	if r.SSE < f.unscaled(doubtful*rounding*rounding) {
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
