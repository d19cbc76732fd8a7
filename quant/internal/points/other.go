package points

import (
	"errors"
	"math"
	"slices"

	"github.com/condense-go/condense/quant/internal/dp"
	"github.com/condense-go/condense/quant/internal/grow"
	"github.com/condense-go/condense/quant/internal/job"
)

const (
	// The span is scaled to this power of two, and the heaviest weight to 1. What
	// then underflows is nothing beside a cost of leastCost.
	spanOctave = 400
	leastCost  = 0x1p-200
	// otherSize is the memory that a point takes where runs are long.
	otherSize = 2 * Size
)

// solveOther serves the objectives whose levels are input values.
func (p *Points) solveOther(j *job.Job) (*Result, error) {
	r := &p.result
	items, runs := len(p.X), j.K
	if j.Objective == dp.Stochastic {
		// Runs are then of gaps, and the levels are their ends.
		items, runs = items-1, runs-1
	}
	switch {
	case items <= runs:
		dp.Singles(&r.Ends, items)
	case runs == 1:
		grow.To(&r.Ends, 1)[0] = int32(items)
	default:
		ends, err := p.partitionOther(j, items, runs)
		if err != nil {
			return nil, err
		}
		r.Ends = append(r.Ends[:0], ends...)
	}
	r.Clusters, r.Objective, r.Skipped = r.Clusters[:0], j.Objective, p.Skipped
	if j.Objective == dp.Median {
		p.measureMedians()
	} else {
		p.measureStochastic()
	}
	return r, nil
}

func (p *Points) partitionOther(j *job.Job, items, runs int) ([]int32, error) {
	if err := j.Afford(int64(items), otherSize, "values that must be sorted"); err != nil {
		return nil, err
	}
	length, weight := By(spanOctave-Exponent(p.X[len(p.X)-1]-p.X[0])), By(-Exponent(slices.Max(p.W)))
	line := dp.Line{Gap: grow.To(&p.line.Gap, items), Weight: grow.To(&p.line.Weight, items)}
	for i := range items {
		line.Gap[i], line.Weight[i] = length.Gap(p.X[i], p.X[min(i+1, len(p.X)-1)]), weight.Of(p.W[i])
	}
	ends, err := p.other.Minimise(j.Ctx, j.Objective, line, runs)
	if err != nil && !errors.Is(err, dp.ErrUndecided) {
		return nil, err
	}
	if err != nil || line.Cost(j.Objective, ends) < leastCost {
		return p.partitionExact(j, items, runs)
	}
	return ends, nil
}

// addCluster appends the points from lo up to hi, and returns their absolute and
// squared error about the level.
func (p *Points) addCluster(lo, hi int, level float64) (absolute, squared float64) {
	var weight float64
	var first, second Sum
	for i, w := range p.W[lo:hi] {
		d := math.Abs(p.X[lo+i] - level)
		weight, first, second = weight+w, first.Plus(float64(w*d)), second.Plus(float64(w*d*d))
	}
	p.result.Clusters = append(p.result.Clusters, Cluster{level, weight, p.X[lo], p.X[hi-1]})
	return p.total(first), p.total(second)
}

// total returns a sum of weighted terms, which is +Inf if it overflowed.
func (p *Points) total(s Sum) float64 {
	if math.IsNaN(s.Low) {
		return math.Inf(1)
	}
	return math.Ldexp(s.High+s.Low, p.halvings)
}

func (p *Points) measureMedians() {
	r, lo := &p.result, 0
	r.Cost, r.SSE = 0, 0
	for _, end := range r.Ends {
		absolute, squared := p.addCluster(lo, int(end), p.X[lo+dp.Middle(p.W[lo:end])])
		r.Cost, r.SSE, lo = r.Cost+absolute, r.SSE+squared, int(end)
	}
}

// measureStochastic makes a cluster of the points nearest to each level.
func (p *Points) measureStochastic() {
	r, x := &p.result, p.X
	var variance Sum
	r.SSE = 0
	level, lo := 0, 0
	for _, end := range r.Ends {
		a, b, hi := x[level], x[end], level+1
		for i := level + 1; i < int(end); i++ {
			if variance = variance.Plus(product(p.W[i], x[i]-a, b-x[i])); x[i]-a <= b-x[i] {
				hi = i + 1
			}
		}
		_, squared := p.addCluster(lo, hi, a)
		r.SSE, level, lo = r.SSE+squared, int(end), hi
	}
	_, squared := p.addCluster(lo, len(x), x[level])
	r.SSE, r.Cost = r.SSE+squared, p.total(variance)
}

// product multiplies the least by the greatest first, which overflows or
// underflows only if the result does.
func product(a, b, c float64) float64 {
	if b > c {
		b, c = c, b
	}
	if a < b {
		a, b = b, a
	} else if a > c {
		a, c = c, a
	}
	return float64(b * c * a)
}
