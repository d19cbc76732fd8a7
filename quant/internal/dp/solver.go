package dp

import (
	"context"
	"slices"

	"github.com/condense-go/condense/internal/grow"
)

// Solver finds optimal partitions in O(points) memory, whatever k, by Lagrangian relaxation:
// see [Solver.search]. Its zero value is ready, and it keeps its buffers between calls.
type Solver struct {
	pass    pass
	tried   path // what the last pass found
	bracket bracket

	derived           Line      // a reversed or coarser copy of the caller's line
	forward, backward []float64 // F from each end, for Through
	levels            []float64 // see Paths
}

// Partition returns where each of the k runs of an optimal partition ends, and a
// penalty at which it is optimal. The line must have more than k points. A hint of
// the penalty saves time; 0 is none. The result lasts until the next call.
func (s *Solver) Partition(ctx context.Context, l Line, k int, hint float64) ([]int32, float64, error) {
	return s.search(ctx, l, k, hint, nil)
}

// Through is Partition that also returns, for each cut from 0 to l.Len(), the
// least error plus penalties of a partition, into any number of runs, with that cut.
// It is the forward–backward algorithm, and costs one more pass.
func (s *Solver) Through(
	ctx context.Context, l Line, k int, hint float64,
) (ends []int32, penalty float64, totals []float64, err error) {
	m := l.Len()
	totals = grow.To(&s.forward, m+1)
	ends, penalty, err = s.search(ctx, l, k, hint, totals)
	if err != nil {
		return nil, 0, nil, err
	}
	return ends, penalty, totals, s.addBackward(ctx, l, penalty, totals)
}

// addBackward makes a pass from the far end, and adds to each cut's total the least that follows it.
func (s *Solver) addBackward(ctx context.Context, l Line, penalty float64, totals []float64) error {
	m := l.Len()
	copy(grow.To(&s.derived.Weight, m), l.Weight)
	copy(grow.To(&s.derived.Gap, m), l.Gap)
	if s.pass.objective == Stochastic { // the last gap leads to a point, and the first point costs nothing
		slices.Reverse(s.derived.Weight[1:])
		slices.Reverse(s.derived.Gap)
	} else {
		slices.Reverse(s.derived.Weight)
		slices.Reverse(s.derived.Gap[:m-1])
	}
	if err := s.pass.run(ctx, s.derived, penalty, grow.To(&s.backward, m+1)); err != nil {
		return err
	}
	for cut, rest := range s.backward {
		totals[m-cut] += rest
	}
	return nil
}

// Singles sets *ends to the partition that leaves each of n points alone.
func Singles(ends *[]int32, n int) []int32 {
	for i := range grow.To(ends, n) {
		(*ends)[i] = int32(i + 1)
	}
	return *ends
}
