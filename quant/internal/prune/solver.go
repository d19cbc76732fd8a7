package prune

import (
	"context"
	"math"

	"github.com/condense-go/condense/quant/internal/dp"
	"github.com/condense-go/condense/quant/internal/grow"
)

// Solver is Ckmeans.1d.dp++ made exact: where it pays, a round of pruning merges
// the points that no boundary can part before the dynamic program runs.
type Solver struct {
	Judge   Judge
	first   []int32 // each cell's first point, then the number of points
	reduced dp.Line
	end     []int32 // where each reduced point ends on the full line
}

// Partition returns where each of the k runs of an optimal partition ends. The
// line must have more than k points. The result lasts until the next call.
func (s *Solver) Partition(ctx context.Context, l dp.Line, k int, hint float64) ([]int32, error) {
	cells := cellsFor(l.Len(), k)
	if cells == 0 {
		ends, _, err := s.Judge.solver.Partition(ctx, l, k, hint)
		return ends, err
	}
	return s.pruned(ctx, l, k, cells, hint)
}

// cellsFor returns how many cells to use, or 0 if a round does not pay. Some
// multiple of k² cells survives whatever their size, so a multiple of k·√points
// balances the cost of the round against that of the survivors. With fewer, the
// round may prune nothing, but it finds the penalty at a fraction of the cost.
func cellsFor(points, k int) int {
	cells, m := 0.5*float64(k)*math.Sqrt(float64(points)), float64(points)
	switch {
	case points >= 256 && 5*cells <= m:
		return int(cells)
	case points/16 >= 16*k:
		return points / 24
	}
	return 0
}

func (s *Solver) pruned(ctx context.Context, l dp.Line, k, cells int, hint float64) ([]int32, error) {
	s.Judge.Cells.Reset(cells + cells/4)
	grow.Empty(&s.first, cells+cells/4)
	s.Judge.Cells.AddGroups(l, dp.Pitch(l, cells), &s.first)
	s.first = append(s.first, int32(l.Len()))
	verdict, err := s.Judge.Judge(ctx, k, hint, Doubt{Relative: float64(l.Len()) * 0x1p-53})
	if err != nil {
		return nil, err
	}
	if !s.reduce(l, verdict.Live, k) {
		ends, _, err := s.Judge.solver.Partition(ctx, l, k, verdict.Penalty)
		return ends, err
	}
	ends, _, err := s.Judge.solver.Partition(ctx, s.reduced, k, verdict.Penalty)
	for i, end := range ends {
		ends[i] = s.end[end-1]
	}
	return ends, err
}

// reduce replaces each stretch of dead cells with one point at its mean, which
// changes the error of every partition that keeps it whole by the same amount.
// It reports false if that gains too little to be worth the memory.
func (s *Solver) reduce(l dp.Line, live []bool, k int) bool {
	size := 0
	for c, alive := range live {
		if alive {
			size += int(s.first[c+1] - s.first[c])
		} else if c == 0 || live[c-1] {
			size++
		}
	}
	if size <= k || size > 1<<18 && size > l.Len()/3 {
		return false
	}
	gap, weight, end := grow.To(&s.reduced.Gap, size), grow.To(&s.reduced.Weight, size), grow.To(&s.end, size)
	for c, m := 0, 0; c < len(live); {
		start, stop := c, c+1
		for stop < len(live) && live[stop] == live[start] {
			stop++
		}
		c = stop
		lo, hi := s.first[start], s.first[stop]
		if live[start] {
			copy(gap[m:], l.Gap[lo:hi])
			copy(weight[m:], l.Weight[lo:hi])
			for ; lo < hi; lo, m = lo+1, m+1 {
				end[m] = lo + 1
			}
			continue
		}
		total, before, after := s.Judge.Cells.Mean(start, stop)
		if m > 0 {
			gap[m-1] += before
		}
		gap[m], weight[m], end[m] = after, total, hi
		m++
	}
	gap[size-1] = 0
	return true
}
