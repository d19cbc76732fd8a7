// Package sequence cuts points into runs in the order given, where the dynamic program of package dp
// does not serve: for values that are not sorted, and for several channels of weights.
package sequence

import (
	"fmt"
	"math"

	"github.com/condense-go/condense/kernels"
	"github.com/condense-go/condense/quant/internal/job"
	"github.com/condense-go/condense/quant/internal/points"
)

const (
	// Values are scaled to at most 2^valueOctaves, and weights to at most 2, so no cost overflows.
	valueOctaves = 400
	// What underflows is far below leastCost, and no weight does while they span weightOctaves at most.
	leastCost     = 0x1p-900
	weightOctaves = 800
	// maxTable is the most points times runs.
	maxTable = 1 << 30
	// tolerance is far above the relative rounding of a cost. Bounds are widened by it.
	tolerance = 0x1p-28
)

// Points are positions, of which no two neighbours are equal. W has a list of weights for each
// channel, and every point has weight in some channel.
type Points struct {
	X []float64
	W [][]float64
}

// Append adds a value with a weight for each channel, unless they are all 0. A value equal to the last
// joins it, as cost is concave in the place of a cut between the two. It reports whether there is a new point.
func (p *Points) Append(v float64, weights []float64) (isNew bool) {
	hasWeight := false
	for _, w := range weights {
		hasWeight = hasWeight || w > 0
	}
	if !hasWeight {
		return false
	}
	isNew = len(p.X) == 0 || p.X[len(p.X)-1] != v
	if isNew {
		p.X = append(p.X, v)
	}
	for c, w := range weights {
		if isNew {
			p.W[c] = append(p.W[c], w)
		} else {
			p.W[c][len(p.X)-1] += w
		}
	}
	return isNew
}

// partition returns where each of the k runs of least cost ends, by a solver that needs more than k
// points. It scales the points in place.
func (p *Points) partition(j *job.Job, solve func(*job.Job) ([]int, float64, error)) ([]int, error) {
	n := len(p.X)
	switch {
	case n == 0:
		return nil, fmt.Errorf("%w: none is finite and of positive weight", job.ErrEmpty)
	case j.K == 1:
		return []int{n}, nil
	case n <= j.K:
		ends := make([]int, n)
		for i := range ends {
			ends[i] = i + 1
		}
		return ends, nil
	case int64(n)*int64(j.K) > maxTable:
		return nil, fmt.Errorf("%w: %d values times %d runs is past the limit of 2³⁰", job.ErrTooLarge, n, j.K)
	}
	if err := p.scale(); err != nil {
		return nil, err
	}
	ends, cost, err := solve(j)
	if err == nil && cost < leastCost && !p.hasNoError(ends) {
		err = fmt.Errorf("%w: the least error is under 10⁻⁵⁰⁰ of the largest square, which float64 cannot compare",
			job.ErrTooLarge)
	}
	return ends, err
}

// hasNoError reports whether each channel has weight on at most one point of each run.
func (p *Points) hasNoError(ends []int) bool {
	for _, weights := range p.W {
		start := 0
		for _, end := range ends {
			weighty := 0
			for _, w := range weights[start:end] {
				if w > 0 {
					weighty++
				}
			}
			if weighty > 1 {
				return false
			}
			start = end
		}
	}
	return true
}

func (p *Points) scale() error {
	lightest, heaviest := math.Inf(1), 0.0
	for _, weights := range p.W {
		for _, w := range weights {
			if w > 0 && w < lightest {
				lightest = w
			}
			heaviest = max(heaviest, w)
		}
	}
	if math.IsInf(heaviest, 0) || points.Exponent(heaviest)-points.Exponent(lightest) > weightOctaves {
		return fmt.Errorf("%w: the weights, from %g to %g, span over 2⁸⁰⁰", job.ErrTooLarge, lightest, heaviest)
	}
	least, greatest := kernels.Bounds(p.X)
	scaleAll(p.X, valueOctaves-points.Exponent(max(-least, greatest)))
	for _, weights := range p.W {
		scaleAll(weights, -points.Exponent(heaviest))
	}
	return nil
}

func scaleAll(values []float64, octaves int) {
	for i, v := range values {
		values[i] = math.Ldexp(v, octaves)
	}
}
