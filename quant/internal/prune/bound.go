// Package prune proves where no boundary of an optimal partition can lie, and
// solves what is left.
//
// At an optimum each boundary is the midpoint of two levels. Cut the axis into
// cells and move each cell's weight to its two edges, keeping its mean. For fixed
// levels a value's error is x² plus a concave function, so this adds to the error
// at most the variance that it adds to the cells, and exactly that where no cell
// holds a midpoint. So, on the spread data, a partition along cell edges is a cost
// that can be reached, and the best path with a cut inside a cell is a cost that
// no solution with a midpoint there can beat. If that is worse, the cell is out.
package prune

import (
	"context"
	"math"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/quant/internal/dp"
)

// Doubt is the rounding error already in the cells.
type Doubt struct {
	// Relative bounds the error of each weight, as a share of it.
	Relative float64
	// Shift bounds the sum of weight·(error of the mean)² over the cells.
	Shift float64
}

// Verdict is the outcome of one round.
type Verdict struct {
	// Live marks the cells that may hold a midpoint of an optimum.
	Live []bool
	// Reached is at least the optimal error.
	Reached float64
	// Excess bounds how far the best partition along cell edges is from optimal.
	Excess float64
	// Penalty is a hint for solving the same data again.
	Penalty float64
}

// Edges lighter than this are dropped, which only lowers the bound. What
// underflows is far below tinyCost.
const (
	tinyWeight = 0x1p-700
	tinyCost   = 0x1p-800
)

// Judge holds the buffers of a round.
type Judge struct {
	Cells  Cells
	solver dp.Solver
	spread dp.Line
	cut    []int32 // for each cell, the spread points at or below its low edge
	live   []bool
	run    []float64
}

// Judge bounds each of j.Cells. The verdict lasts until the next call.
func (j *Judge) Judge(ctx context.Context, k int, hint float64, doubt Doubt) (Verdict, error) {
	j.spreadCells()
	live := grow.To(&j.live, j.Cells.Len())
	if j.spread.Len() <= k {
		for c := range live {
			live[c] = true
		}
		return Verdict{Live: live, Reached: math.Inf(1), Excess: math.Inf(1)}, nil
	}
	ends, penalty, totals, err := j.solver.Through(ctx, j.spread, k, hint)
	if err != nil {
		return Verdict{}, err
	}
	reached := j.alongEdges(ends)
	limit := reached + float64(penalty*float64(k))
	rounding := float64(float64(8*j.spread.Len()+256)*0x1p-53) + float64(4*doubt.Relative)
	limit += float64(limit*rounding) + float64(4*math.Sqrt(doubt.Shift)*math.Sqrt(limit+doubt.Shift)) + tinyCost
	for c, cut := range j.cut {
		live[c] = totals[cut] <= limit
	}
	return Verdict{live, reached, limit - totals[j.spread.Len()], penalty}, nil
}

func (j *Judge) spreadCells() {
	n := j.Cells.Len()
	gap, weight := grow.To(&j.spread.Gap, n+1), grow.To(&j.spread.Weight, n+1)
	cut, low, high := grow.To(&j.cut, n), j.Cells.Low[:n], j.Cells.High[:n]
	m, carried := 0, 0.0
	for c, width := range j.Cells.Width {
		if w := carried + low[c]; w > tinyWeight {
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
	j.spread = dp.Line{Gap: gap[:m], Weight: weight[:m]}
}

// alongEdges moves each cut of the spread data to an edge and returns the cost.
// It leans one way, as cuts that move together lose less than cuts that scatter.
func (j *Judge) alongEdges(ends []int32) float64 {
	cells, sum, start, c := &j.Cells, 0.0, 0, 0
	for i, end := range ends {
		for c < cells.Len() && j.cut[c] < end {
			c++
		}
		stop := cells.Len()
		if i < len(ends)-1 {
			if stop = c; cells.High[c] <= 3*cells.Low[c] {
				stop++
			}
		}
		weight := grow.To(&j.run, stop-start+1)
		carried := 0.0
		for t, low := range cells.Low[start:stop] {
			weight[t], carried = carried+low, cells.High[start+t]
		}
		weight[stop-start] = carried
		sum += dp.Scatter(cells.Width[start:stop], weight)
		start = stop
	}
	return sum
}
