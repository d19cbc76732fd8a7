package prune

import (
	"context"
	"math"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/quant/internal/dp"
)

// These are tuned. They trade the time of a round against that of the dynamic program on what
// it leaves, and never decide whether a partition is optimal.
const (
	// A round needs minPoints, and minCellPoints for each cell.
	minPoints     = 256
	minCellPoints = 5
	// Where k is too large for that, but a run has minRunPoints, a round on cells of
	// hintCellPoints still finds the penalty.
	minRunPoints   = 256
	hintCellPoints = 24
	// Another round follows if this one removed 1/minGain of the points, and the next would
	// have repeatCellPoints for each cell.
	minGain          = 8
	repeatCellPoints = 12
	// A first copy of over largeCopy points is worth its memory only if it keeps at most a third.
	largeCopy = 1 << 20
)

// Solver is Ckmeans.1d.dp++ made exact: while it pays, rounds of pruning merge
// the points that no boundary can part before the dynamic program runs.
type Solver struct {
	bounder Bounder
	first   []int32 // each cell's first point, then the number of points
	reduced dp.Line
	end     []int32 // where each reduced point ends on the full line
}

// Partition returns where each of the k runs of an optimal partition ends. The
// line must have more than k points. The result lasts until the next call.
func (s *Solver) Partition(ctx context.Context, l dp.Line, k int, hint float64) ([]int32, error) {
	s.end = s.end[:0]
	for cells := cellsFor(l.Len(), k); cells > 0; cells = cellsFor(l.Len(), k) {
		room := cells + cells/4 // the distortion is an estimate, so there may be more cells
		s.bounder.Cells.Reset(room)
		grow.Empty(&s.first, room)
		s.bounder.Cells.AddGroups(l, dp.PieceDistortion(l, cells), &s.first)
		s.first = append(s.first, int32(l.Len()))
		// A cell's weight has at most one rounding for each point.
		bounds, err := s.bounder.Bound(ctx, k, hint, Rounding{Relative: float64(l.Len()) * 0x1p-53})
		if err != nil {
			return nil, err
		}
		before := l.Len()
		l, hint = s.reduce(l, bounds.Live, k), bounds.Penalty
		if l.Len() > before-before/minGain || cellsFor(l.Len(), k) > l.Len()/repeatCellPoints {
			break
		}
	}
	ends, _, err := s.bounder.solver.Partition(ctx, l, k, hint)
	for i := 0; i < len(ends) && len(s.end) > 0; i++ {
		ends[i] = s.end[ends[i]-1]
	}
	return ends, err
}

// cellsFor returns how many cells to use, or 0 if a round does not pay. Some
// multiple of k² cells survives whatever their size, so a multiple of k·√points
// balances the cost of the round against that of the survivors. With fewer, the
// round may prune nothing, but it finds the penalty at a fraction of the cost.
func cellsFor(points, k int) int {
	cells, m := 0.5*float64(k)*math.Sqrt(float64(points)), float64(points)
	switch {
	case points >= minPoints && minCellPoints*cells <= m:
		return int(cells)
	case points/minRunPoints >= k:
		return points / hintCellPoints
	}
	return 0
}

// reduce replaces each stretch of dead cells with one point at its mean, which
// changes the error of every partition that keeps it whole by the same amount.
// It returns l itself if that gains too little to be worth the memory. Once l is
// s.reduced, it works in place.
func (s *Solver) reduce(l dp.Line, live []bool, k int) dp.Line {
	size := 0
	for c, alive := range live {
		if alive {
			size += int(s.first[c+1] - s.first[c])
		} else if c == 0 || live[c-1] {
			size++
		}
	}
	earlier := s.end // of the round before, if there was one
	if size <= k || len(earlier) == 0 && size > largeCopy && size > l.Len()/3 {
		return l
	}
	gap := grow.To(&s.reduced.Gap, size)
	weight := grow.To(&s.reduced.Weight, size)
	end := grow.To(&s.end, size)
	endOf := func(point int32) int32 {
		if len(earlier) > 0 {
			return earlier[point]
		}
		return point + 1
	}
	m := 0 // points written
	for start, stop := 0, 0; start < len(live); start = stop {
		for stop < len(live) && live[stop] == live[start] {
			stop++
		}
		lo, hi := s.first[start], s.first[stop]
		if live[start] {
			copy(gap[m:], l.Gap[lo:hi])
			copy(weight[m:], l.Weight[lo:hi])
			for ; lo < hi; lo, m = lo+1, m+1 {
				end[m] = endOf(lo)
			}
			continue
		}
		total, before, after := s.bounder.Cells.Mean(start, stop)
		if m > 0 {
			gap[m-1] += before
		}
		gap[m] = after
		weight[m] = total
		end[m] = endOf(hi - 1)
		m++
	}
	gap[size-1] = 0
	return s.reduced
}
