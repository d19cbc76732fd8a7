package dp

import (
	"context"
	"errors"

	"github.com/condense-go/condense/internal/grow"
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
			sum += Deviation(gap, weight)
		case Stochastic:
			var s Interval
			for i, g := range gap {
				s = s.Extend(weight[i], g)
			}
			sum += s.Variance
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
	ends, _, err := s.search(ctx, l, k, s.hint(ctx, l, k), nil)
	return ends, err
}

// hint guesses the penalty for the objective of s.pass.
func (s *Solver) hint(ctx context.Context, l Line, k int) (hint float64) {
	if s.pass.objective == Median {
		// The absolute error of smooth data falls as 1/k, and so its slope as 1/k².
		hint = l.Cost(Median, []int32{int32(l.Len())}) / float64(k) / float64(k)
	}
	if l.Len()/coarseness > minCoarseRun*k {
		l.coarse(&s.derived, coarseness)
		_, hint, _ = s.search(ctx, s.derived, k, hint, nil) // if this fails, so will the next
	}
	return hint
}

// Paths is what [Solver.Through] returns, for the other objectives.
type Paths struct {
	Ends    []int32
	Penalty float64
	// Cuts has the least cost plus penalties with each cut. For medians, Levels has that with a
	// level at each point.
	Cuts, Levels []float64
}

// ThroughOther is [Solver.Through] for medians and stochastic levels.
func (s *Solver) ThroughOther(ctx context.Context, o Objective, l Line, k int) (paths Paths, err error) {
	s.pass.objective, s.pass.room = o, 0
	defer func() { s.pass.objective = Mean }()
	m := l.Len()
	paths.Cuts = grow.To(&s.forward, m+1)
	if o == Median {
		grow.To(&s.pass.atLevel, m)
	}
	paths.Ends, paths.Penalty, err = s.search(ctx, l, k, s.hint(ctx, l, k), paths.Cuts)
	if err != nil {
		return paths, err
	}
	if o == Median {
		s.levels = append(s.levels[:0], s.pass.atLevel...)
		paths.Levels = s.levels
	}
	if err := s.addBackward(ctx, l, paths.Penalty, paths.Cuts); err != nil {
		return paths, err
	}
	for i := range paths.Levels {
		paths.Levels[i] += s.pass.atLevel[m-1-i] - paths.Penalty // both directions paid for the level
	}
	return paths, nil
}
