package dp

import (
	"context"
	"errors"
)

// Objective is what a run costs.
type Objective int

// The objectives. Each meets the quadrangle inequality, on which the search relies.
const (
	// Mean costs a run its squared error about its mean.
	Mean Objective = iota
	// Median costs a run its absolute error about its median.
	Median
	// Stochastic costs a run the variance of rounding its points, without bias, to
	// its first point or to where its last gap leads. That gap is not 0.
	Stochastic
)

// Cost returns the cost of the partition whose runs stop before ends.
func (l Line) Cost(o Objective, ends []int32) float64 {
	sum, start := 0.0, int32(0)
	for _, end := range ends {
		gap, weight := l.Gap[start:end], l.Weight[start:end]
		start = end
		switch o {
		case Mean:
			sum += Scatter(gap[:len(gap)-1], weight)
		case Median:
			sum += deviation(gap, weight)
		case Stochastic:
			var s interval
			for i, g := range gap {
				s = s.extend(weight[i], g)
			}
			sum += s.variance
		}
	}
	return sum
}

// coarse sets *to to l with up to size points merged into each. It merges fewer near the two
// ends, where gaps are wide. Its penalty is a good hint for l.
func (l Line) coarse(to *Line, size int) {
	to.Gap, to.Weight = to.Gap[:0], to.Weight[:0]
	for i := 0; i < l.Len(); {
		var gap, weight float64
		for hi := i + min(size, 1+min(i, l.Len()-1-i)/size); i < hi; i++ {
			gap, weight = gap+l.Gap[i], weight+l.Weight[i]
		}
		to.Gap, to.Weight = append(to.Gap, gap), append(to.Weight, weight)
	}
}

// ErrNoRoom means that the memory given to [Solver.Minimise] is too little.
var ErrNoRoom = errors.New("no room for the candidates")

// A search on a coarse copy comes first, if that leaves each run over minCoarseRun points. Both
// numbers are tuned: a coarser copy is quicker to solve, and gives a worse hint.
const (
	coarseness   = 32 // points merged into one
	minCoarseRun = 16
)

// Minimise is [Solver.Partition] for any objective. The candidates for a median may take room
// bytes; 0 is any. Under such a limit no buffer is outgrown and left as garbage.
func (s *Solver) Minimise(ctx context.Context, o Objective, l Line, k int, room int64) ([]int32, error) {
	s.pass.objective, s.pass.room = o, room
	defer func() { s.pass.objective = Mean }()
	if o == Stochastic && room > 0 {
		s.pass.reserveStochastic(l.Len())
	}
	hint := 0.0
	if o == Median {
		// The absolute error of smooth data falls as 1/k, and so its slope as 1/k².
		hint = l.Cost(o, []int32{int32(l.Len())}) / float64(k) / float64(k)
	}
	if l.Len()/coarseness > minCoarseRun*k {
		l.coarse(&s.derived, coarseness)
		_, hint, _ = s.search(ctx, s.derived, k, hint, nil) // if this fails, so will the next
	}
	ends, _, err := s.search(ctx, l, k, hint, nil)
	return ends, err
}
