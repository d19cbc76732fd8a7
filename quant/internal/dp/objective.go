package dp

import "context"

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
		switch start = end; o {
		case Mean:
			sum += Scatter(gap[:len(gap)-1], weight)
		case Median:
			sum += deviation(gap, weight)
		case Stochastic:
			var s stretch
			for i, g := range gap {
				s = s.extend(weight[i], g)
			}
			sum += s.variance
		}
	}
	return sum
}

// coarse sets *to to l with up to size points merged into each, and fewer in the
// tails. Its penalty is a good hint.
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

// Minimise is [Solver.Partition] for any objective. It returns [ErrUndecided] if
// rounding may have cost over 2⁻³⁰ of the result, even with twice the digits.
func (s *Solver) Minimise(ctx context.Context, o Objective, l Line, k int) ([]int32, error) {
	const merged = 32
	s.pass.objective = o
	defer func() { s.pass.objective, s.pass.fine = Mean, false }()
	hint := 0.0
	if o == Median {
		hint = l.Cost(o, []int32{int32(l.Len())}) / float64(k) / float64(k)
	}
	if l.Len()/merged > 16*k {
		l.coarse(&s.mirror, merged)
		_, hint, _ = s.search(ctx, s.mirror, k, hint, nil) // the next search meets any error again
	}
	for _, rounding := range [...]float64{0x1p-48, float64(l.Len()+16) * 0x1p-100} {
		ends, penalty, err := s.search(ctx, l, k, hint, nil)
		if err == nil && s.pass.subtracted*rounding <= l.Cost(o, ends)*0x1p-30 {
			return ends, nil
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		hint, s.pass.fine = penalty, true
	}
	return nil, ErrUndecided
}
