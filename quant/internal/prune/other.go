package prune

import (
	"context"
	"math"
	"slices"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/quant/internal/dp"
)

// BoundMedians is [Bounder.Bound] for k-median, where a cell is live if it may hold a midpoint or a level.
// Each weight errs by the relative share of itself, and each value was moved by at most that distance.
//
// The distance to the nearest level is concave but at the levels, so spreading a cell raises its
// cost only if it holds one, and then by at most its discount. The spread cost less the k greatest
// discounts is thus a lower bound. It is least with each level at an edge.
func (b *Bounder) BoundMedians(ctx context.Context, k int, relative, moved float64) (Bounds, error) {
	b.spreadCells()
	m := b.spread.Len()
	if m <= k {
		return b.allLive(), nil
	}
	paths, err := b.solver.ThroughOther(ctx, dp.Median, b.spread, k)
	if err != nil {
		return Bounds{}, err
	}
	weight := 0.0
	for _, w := range b.spread.Weight {
		weight += w
	}
	// Moving the values and the levels changes each side by at most twice weight·moved.
	upper := b.alongEdges(paths.Ends, dp.Deviation) + b.discounts(k) + float64(4*weight*moved)
	limit := Rounding{Relative: relative}.widen(upper+float64(paths.Penalty*float64(k)), envelopeRoundings*m)
	live := grow.To(&b.live, b.Cells.Len())
	for c, cut := range b.cut {
		live[c] = paths.Cuts[cut] <= limit || anyWithin(paths.Levels, int(cut)-1, int(cut), limit)
	}
	return Bounds{Live: live}, nil
}

// envelopeRoundings is generous: a median's pass rounds about twice as often as the mean's.
const envelopeRoundings = 4

// discounts bounds the sum of the k greatest. For any threshold, that is at most k times it plus
// all excesses over it. The k-th greatest of the maxima of blocks is a good one, and needs little sorting.
func (b *Bounder) discounts(k int) float64 {
	const block = 64
	cells := &b.Cells
	discount := func(c int) float64 {
		low, high := cells.Low[c], cells.High[c]
		if !(low > 0 && high > 0) {
			return 0
		}
		return float64(2 * low * (high / (low + high)) * cells.Width[c])
	}
	maxima := grow.Zeroed(&b.run, cells.Len()/block+k)
	for c := range cells.Len() {
		maxima[c/block] = max(maxima[c/block], discount(c))
	}
	slices.Sort(maxima)
	threshold := maxima[len(maxima)-k]
	sum := float64(threshold * float64(k))
	for c := range cells.Len() {
		sum += max(discount(c)-threshold, 0)
	}
	return sum
}

// BoundStochastic is [Bounder.BoundMedians] for stochastic levels, where a cell is live if it may hold
// one. The first and the last cell must be single values, and widths are in units of buckets.
//
// A value's variance is −x² plus a function that is convex, with kinks at the levels. So collapsing each
// cell to its mean adds at most the variance within the cells, and exactly that if the levels are at
// edges. The collapsed cost is least with each level at a mean.
func (b *Bounder) BoundStochastic(ctx context.Context, k int, relative, moved float64) (Bounds, error) {
	heaviest, span := b.collapseCells()
	m := b.spread.Len() - 1 // the runs are of gaps
	if m < k {
		return b.allLive(), nil
	}
	gaps := dp.Line{Gap: b.spread.Gap[:m], Weight: b.spread.Weight[:m]}
	paths, err := b.solver.ThroughOther(ctx, dp.Stochastic, gaps, k-1)
	if err != nil {
		return Bounds{}, err
	}
	// Moving a value changes its cost by moved times the width of its interval. A bucket or more from a
	// level, that is under twice moved of the cost. Nearer, it is in one of four buckets of each interval.
	// Both are doubled for the two sides, and again for the moving of levels.
	upper := b.varianceAtEdges(paths.Ends) + float64(16*moved*span*heaviest)
	limit := Rounding{Relative: relative + moved}.widen(upper+float64(paths.Penalty*float64(k-1)), 2*m)
	live := grow.To(&b.live, b.Cells.Len())
	for c, before := range b.cut {
		live[c] = anyWithin(paths.Cuts, int(before)-1, int(before)+1, limit)
	}
	return Bounds{Live: live}, nil
}

// collapseCells makes b.spread of the cells' means, and sets b.cut to the points before each cell.
func (b *Bounder) collapseCells() (heaviest, span float64) {
	n := b.Cells.Len()
	gap, weight := grow.To(&b.spread.Gap, n), grow.To(&b.spread.Weight, n)
	cut := grow.To(&b.cut, n)
	m := 0
	for c, width := range b.Cells.Width {
		w, before, after := b.Cells.meanOf(c)
		cut[c] = int32(m)
		if m > 0 {
			gap[m-1] += before
		}
		if w > 0 {
			gap[m], weight[m] = after, w
			m++
		}
		heaviest, span = max(heaviest, w), span+width
	}
	b.spread = dp.Line{Gap: gap[:m], Weight: weight[:m]}
	return heaviest, span
}

// varianceAtEdges moves each level to the low edge of its cell, and returns the collapsed cost.
func (b *Bounder) varianceAtEdges(levels []int32) (sum float64) {
	var run dp.Interval
	for c := range b.Cells.Len() {
		w, before, after := b.Cells.meanOf(c)
		if w > 0 && len(levels) > 0 && b.cut[c] == levels[0] {
			sum += run.Variance
			run, levels = dp.Interval{}, levels[1:]
		}
		run = run.Extend(0, before).Extend(w, after)
	}
	return sum
}

// anyWithin reports whether a total from first to last, of those that there are, is at most the limit.
func anyWithin(totals []float64, first, last int, limit float64) bool {
	for _, total := range totals[max(first, 0):min(last+1, len(totals))] {
		if total <= limit {
			return true
		}
	}
	return false
}

// allLive is the outcome where there are too few points to bound anything.
func (b *Bounder) allLive() Bounds {
	live := grow.To(&b.live, b.Cells.Len())
	for c := range live {
		live[c] = true
	}
	return Bounds{Live: live, Upper: math.Inf(1), Gap: math.Inf(1)}
}
