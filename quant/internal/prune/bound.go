// Package prune proves where no boundary of an optimal partition can lie, and
// solves what is left. It is bounding as in branch and bound: a cell is dropped
// when a lower bound on the solutions through it exceeds an upper bound on the optimum.
//
// At an optimum each boundary is the midpoint of two levels. Cut the axis into
// cells and move each cell's weight to its two edges, keeping its mean. For fixed
// levels a value's error is x² plus a concave function, so this adds to the error
// at most the variance that it adds to the cells, and exactly that where no cell
// holds a midpoint. So, on the spread data, a partition along cell edges gives the
// upper bound, and the best path with a cut inside a cell gives the lower bound for
// solutions with a midpoint there. A cell that is dropped is dead, and the others live.
package prune

import (
	"context"
	"math"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/quant/internal/dp"
)

// Rounding is the error that is already in the cells, by which the bounds must be widened.
type Rounding struct {
	// Relative bounds the error of each weight, as a share of it.
	Relative float64
	// Shift bounds the sum of weight·(error of the mean)² over the cells.
	Shift float64
}

// Bounds is the outcome of one round. For the objectives other than the mean, only Live is set.
type Bounds struct {
	// Live marks the cells that may hold a midpoint of an optimum.
	Live []bool
	// Upper is at least the optimal error.
	Upper float64
	// Gap, the optimality gap, bounds how far the best partition along cell edges is from optimal.
	Gap float64
	// Margin is the part of the gap that allows for rounding. Finer cells do not narrow it.
	Margin float64
	// Penalty is a hint for solving the same data again.
	Penalty float64
}

// Edges lighter than this are dropped, which only lowers the bound. What
// underflows is far below tinyCost.
const (
	tinyWeight = 0x1p-700
	tinyCost   = 0x1p-800
)

// Bounder holds the buffers of a round. The caller fills Cells.
type Bounder struct {
	Cells  Cells
	solver dp.Solver
	spread dp.Line
	cut    []int32 // for each cell, the spread points at or below its low edge
	live   []bool
	run    []float64 // the weights at the edges of one run
}

// Bound finds which of b.Cells are live, for the cost of one search and one more pass over
// them. The result lasts until the next call.
func (b *Bounder) Bound(ctx context.Context, k int, hint float64, rounding Rounding) (Bounds, error) {
	b.spreadCells()
	if b.spread.Len() <= k {
		return b.allLive(), nil
	}
	ends, penalty, totals, err := b.solver.Through(ctx, b.spread, k, hint)
	if err != nil {
		return Bounds{}, err
	}
	upper := b.alongEdges(ends, dp.Scatter)
	// The totals are lower bounds by weak duality, and include penalties, so the limit must too.
	reached := upper + float64(penalty*float64(k))
	limit := rounding.widen(reached, b.spread.Len())
	live := grow.To(&b.live, b.Cells.Len())
	for c, cut := range b.cut {
		live[c] = totals[cut] <= limit
	}
	gap := limit - totals[b.spread.Len()]
	return Bounds{Live: live, Upper: upper, Gap: gap, Margin: limit - reached, Penalty: penalty}, nil
}

// widen returns a cost over so many points, plus all that rounding can have added to or taken
// from the two sides of a comparison with it. The factors are generous, since too wide a margin
// only keeps a few more cells.
func (r Rounding) widen(cost float64, points int) float64 {
	const (
		unitRoundoff      = 0x1p-53
		roundingsPerPoint = 8
		otherRoundings    = 256
	)
	arithmetic := float64(float64(roundingsPerPoint*points+otherRoundings) * unitRoundoff)
	relative := arithmetic + float64(4*r.Relative)
	// By Cauchy–Schwarz, shifted means change each side by about 2·√(Shift·cost) at most.
	shifted := float64(4 * math.Sqrt(r.Shift) * math.Sqrt(cost+r.Shift))
	return cost + (float64(cost*relative) + shifted + tinyCost)
}

// spreadCells makes a point of each edge that has weight, from the cells on both sides of it.
func (b *Bounder) spreadCells() {
	n := b.Cells.Len()
	gap, weight := grow.To(&b.spread.Gap, n+1), grow.To(&b.spread.Weight, n+1)
	cut := grow.To(&b.cut, n)
	low := b.Cells.Low[:n]
	high := b.Cells.High[:n]
	m, carried := 0, 0.0
	for c, width := range b.Cells.Width {
		w := carried + low[c]
		if w > tinyWeight {
			gap[m], weight[m] = width, w
			m++
		} else if m > 0 {
			gap[m-1] += width
		}
		cut[c], carried = int32(m), high[c]
	}
	if carried > tinyWeight {
		weight[m] = carried
		m++
	}
	if m > 0 {
		gap[m-1] = 0
	}
	b.spread = dp.Line{Gap: gap[:m], Weight: weight[:m]}
}

// alongEdges moves each cut of the spread data to an edge and returns the cost. Any edges give
// a bound. It takes a cell's high edge unless over three quarters of the weight lies there, as
// cuts that move the same way lose less than cuts that each take the nearer edge.
func (b *Bounder) alongEdges(ends []int32, cost func(gap, weight []float64) float64) float64 {
	cells, sum := &b.Cells, 0.0
	start, c := 0, 0
	for i, end := range ends {
		for c < cells.Len() && b.cut[c] < end {
			c++
		}
		stop := cells.Len()
		if i < len(ends)-1 {
			stop = c
			if cells.High[c] <= 3*cells.Low[c] {
				stop++
			}
		}
		weight := grow.To(&b.run, stop-start+1)
		carried := 0.0
		for t, low := range cells.Low[start:stop] {
			weight[t], carried = carried+low, cells.High[start+t]
		}
		weight[stop-start] = carried
		sum += cost(cells.Width[start:stop], weight)
		start = stop
	}
	return sum
}
