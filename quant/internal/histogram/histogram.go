// Package histogram is the front end that does not sort. One pass fills a
// histogram, pruning proves most buckets free of boundaries, and a second pass
// gathers the values of the others. Each stretch that is left becomes one point.
// The passes take O(n) time, and only the gathered values are sorted. If those would be
// too many, further passes first cut their buckets finer.
//
// A sample shapes the grid, and so the time taken, but never the answer. Passes
// work in stripes whose length does not depend on the number of threads, and add
// them up in order, so neither does any rounding.
package histogram

import (
	"errors"
	"math"

	"github.com/condense-go/condense/kernels"
	"github.com/condense-go/condense/quant/internal/column"
	"github.com/condense-go/condense/quant/internal/dp"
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
	// zoomAbove, unless it is 0, stands in for defaultZoomAbove, so that tests need no huge input.
	zoomAbove int

	plan
	axis     axis
	sample   []float64
	ranges   []valueRange
	slots    []stripeState
	workers  []worker
	counters []kernels.Counter

	// What the first pass finds.
	stripe          int     // its values in a stripe
	rounding        float64 // bounds the error of a mean, in buckets, and the relative error of a weight
	gridSquares     float64 // weight·fraction² over all the grid
	valuesPerWeight float64 // on the grid
	zeroWeight      bool    // some weight is 0
	strays          int64   // values off the grid, but for skipped ones

	// The histogram that is being pruned.
	view       view
	sums       [][2]float64 // for each bucket, the weight and weight·fraction
	squares    float64      // weight·fraction² over all buckets
	viewWeight float64      // of all buckets
	// While a zoom fills it: what its sums have rounded away, and its squares.
	lows        [][2]float64
	fineSquares points.DoubleDouble

	// What pruning finds.
	bounder        prune.Bounder
	strayLine      dp.Line // all the tails
	tails          []tail
	spans, earlier []span

	// What the second pass is to find.
	chosen                    []uint32 // a bit for each bucket to gather, and one for all that is off the grid
	chosenWeight              float64
	chosenBuckets             int
	picked                    []uint32 // chosen, as it was before any zoom
	seeksLeast, seeksGreatest bool     // of all values, as their buckets are not gathered
	least, greatest           float64

	blocks   []block             // what it leaves out
	inner    points.DoubleDouble // their squared error, less their part of squares
	gathered int64               // how many values the last pass took
	levels   []float64           // see measureStochastic
}

// plan is what the sample suggests, beside the axis.
type plan struct {
	group   int     // buckets to a cell in the first round, a power of two
	repeats bool    // equal values are common
	unseen  float64 // the share of values that merging them would leave, roughly
	ordered bool    // the input may be sorted
}

// Solve fits c, with p as scratch space, or returns ErrUnfit.
func (f *Front) Solve(j *job.Job, c *column.Column, p *points.Points) (*points.Result, error) {
	f.job = j
	f.column = c
	f.points = p
	f.seeksLeast, f.seeksGreatest = false, false
	if err := f.makePlan(); err != nil {
		return nil, err
	}
	if f.axis.Buckets == 0 {
		if err := f.gather(0); err != nil {
			return nil, err
		}
		return p.Solve(j)
	}
	if err := f.fill(); err != nil {
		return nil, err
	}
	penalty, err := f.narrow()
	if err != nil {
		return nil, err
	}
	if err := f.gatherChosen(); err != nil {
		return nil, err
	}
	if j.Objective != dp.Mean {
		return f.solveOther()
	}
	f.makeBlocks()
	f.completePoints()
	p.Hint = f.unscaled(penalty)
	result, err := p.Solve(j)
	if err != nil {
		return nil, err
	}
	return f.finish(result)
}

// narrow prunes and chooses what to gather. While that is too much, and falls, it zooms in on it.
func (f *Front) narrow() (penalty float64, err error) {
	for before := math.Inf(1); ; {
		penalty, err = f.prune(penalty)
		if err != nil {
			return 0, err
		}
		f.choose()
		if f.view.zoom == 1 {
			f.picked = append(f.picked[:0], f.chosen...)
			f.valuesPerWeight = float64(f.column.Len()-int(f.strays)) / f.viewWeight
		}
		factor := f.zoomFactor()
		if factor == 1 || f.chosenWeight > before/2 {
			return penalty, nil
		}
		before, penalty = f.chosenWeight, penalty*float64(factor*factor)
		if err := f.zoomIn(factor); err != nil {
			return 0, err
		}
	}
}

// Buckets returns how many the buffers have room for.
func (f *Front) Buckets() int { return cap(f.sums) }

// unscaled converts a cost from the units of the view.
func (f *Front) unscaled(cost float64) float64 { return float64(cost / f.view.scale / f.view.scale) }

// finish returns the result with the extremes that were not gathered, if it can stand.
func (f *Front) finish(r *points.Result) (*points.Result, error) {
	if !f.isAccurate(r) {
		return nil, ErrUnfit
	}
	f.points.Whole = !f.zeroWeight && f.points.Skipped == 0
	// The extremes may be of weight 0. A census then follows, and finds them all again.
	if f.seeksLeast {
		r.Clusters[0].Min = f.least
	}
	if f.seeksGreatest {
		r.Clusters[len(r.Clusters)-1].Max = f.greatest
	}
	return r, nil
}

// isAccurate reports whether a result can stand. Every cut must lie between gathered values, as
// the proof says it does, and rounding in the histogram must change the error by under 2⁻³¹ of it.
//
// Moving values of total weight W by δ each changes the error by about 2·δ·√(W·SSE) at most
// (Cauchy–Schwarz). That is within 2⁻³² of it if SSE ≥ W·(2³³·δ)².
func (f *Front) isAccurate(r *points.Result) bool {
	if len(f.blocks) == 0 {
		return true
	}
	roundedWeight := f.gridSquares
	for _, b := range f.blocks {
		roundedWeight += b.weight
	}
	rounding := f.rounding * 0x1p33 * f.view.zoom
	if r.SSE < f.unscaled(roundedWeight*rounding*rounding) {
		return false
	}
	for i, c := range r.Clusters {
		if c.Weight > 0 && (i > 0 && f.isBlock(c.Min) || i < len(r.Clusters)-1 && f.isBlock(c.Max)) {
			return false
		}
	}
	return true
}
