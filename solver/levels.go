package solver

import (
	"context"
	"math"

	"github.com/condense-go/condense/quant"
)

// levels is the set {0, ±v₁ … ±v_ζ}, and the memory for learning it.
type levels struct {
	positive   []float64
	magnitudes []float64 // 0, then positive
	// midpoints holds the bits of the points between magnitudes, which order
	// as the numbers do, padded with +Inf to one less than a power of two.
	midpoints []int64

	values, weights []float64
	book            quant.Codebook
	workspace       quant.Workspace
}

func (s *levels) set(positive []float64) {
	s.positive = positive
	s.magnitudes = append(append(s.magnitudes[:0], 0), positive...)
	s.midpoints = s.midpoints[:0]
	for i, v := range positive {
		s.midpoints = append(s.midpoints, int64(math.Float64bits(s.magnitudes[i]/2+v/2)))
	}
	for len(s.midpoints)&(len(s.midpoints)+1) != 0 {
		s.midpoints = append(s.midpoints, math.MaxInt64)
	}
}

func (s *levels) top() float64 { return s.magnitudes[len(s.magnitudes)-1] }

// nearest returns the level closest to v, the smaller in size on a tie. Its
// binary search has no branch to mispredict.
func (s *levels) nearest(v float64) float64 {
	size, code := int64(math.Float64bits(v)&math.MaxInt64), 0
	for step := (len(s.midpoints) + 1) / 2; step > 0; step /= 2 {
		code += step & int((s.midpoints[code+step-1]-size)>>63)
	}
	return math.Copysign(s.magnitudes[code], v) + 0 // adding 0 turns −0 into 0
}

// learnLevels finds the levels that minimise Σ (wᵢ + αᵢ − uᵢ)². Staged weighs
// each term by curvature^¾: an error in a stiff weight costs more, but not in
// proportion, since the weights fixed after it make up for some of it.
func (l *loop) learnLevels(ctx context.Context) error {
	if len(l.open) == 0 {
		return nil
	}
	s := &l.levels
	if s.values == nil {
		s.values = make([]float64, len(l.open))
		if l.curvature != nil {
			s.weights = make([]float64, len(l.open))
			for k, i := range l.open {
				root := math.Sqrt(l.curvature[i])
				s.weights[k] = root * math.Sqrt(root)
			}
		}
	}
	for k, i := range l.open {
		s.values[k] = l.w[i] + l.alpha[i]
	}
	var weights quant.Option
	if s.weights != nil {
		weights = quant.WithWeights(s.weights)
	}
	err := quant.FitInto(&s.book, &s.workspace, s.values, 2*l.Zeta+1, quant.WithSymmetry(), weights, quant.WithContext(ctx))
	if err != nil {
		return err
	}
	var positive []float64
	for _, v := range s.book.Levels {
		if v > 0 {
			positive = append(positive, v)
		}
	}
	s.set(positive)
	return nil
}
