package points

import (
	"math"
	"slices"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/quant/internal/dp"
	"github.com/condense-go/condense/quant/internal/extended"
)

// Shifts returns each point's offset, or nothing if there are none, and keeps that in p.shifts.
func (p *Points) Shifts() []float64 {
	p.shifts = p.shifts[:0]
	if len(p.Offsets) > 0 {
		grow.Zeroed(&p.shifts, len(p.X))
	}
	for _, o := range p.Offsets {
		p.shifts[o.At] = o.By
	}
	return p.shifts
}

// distance is that from point i to v. Points with offsets lie far within the range of float64.
func (p *Points) distance(i int, v float64) extended.Float {
	if len(p.shifts) > 0 {
		return extended.Of(math.Abs(p.X[i] - v + p.shifts[i]))
	}
	return extended.Distance(p.X[i], v)
}

// errorSums are the weighted absolute and squared distances of points from their levels.
type errorSums struct{ absolute, squared extended.Float }

// addCluster appends the points from lo up to hi, and adds their errors about the level to sums.
func (p *Points) addCluster(lo, hi int, level float64, sums *errorSums) {
	var absolute, squared extended.Sum
	weight := 0.0
	for i := lo; i < hi; i++ {
		d := p.distance(i, level)
		term := extended.Of(p.W[i]).Times(d)
		absolute.Add(term)
		squared.Add(term.Times(d))
		weight += p.W[i]
	}
	sums.absolute = sums.absolute.Plus(absolute.Total())
	sums.squared = sums.squared.Plus(squared.Total())
	p.result.Clusters = append(p.result.Clusters, Cluster{level, weight, p.X[lo], p.X[hi-1]})
}

// total rounds a sum of weighted terms to float64.
func (p *Points) total(sum extended.Float) float64 { return sum.Scaled(p.Halvings).Cost() }

func (p *Points) measureMedians() {
	var sums errorSums
	r, lo := &p.result, 0
	for _, end := range r.Ends {
		p.addCluster(lo, int(end), p.X[lo+dp.Middle(p.W[lo:end])], &sums)
		lo = int(end)
	}
	r.Cost, r.SSE = p.total(sums.absolute), p.total(sums.squared.Plus(extended.Of(p.Inner)))
}

// measureStochastic makes a cluster of the points nearest to each level.
func (p *Points) measureStochastic() {
	var sums errorSums
	var variance extended.Sum
	r, x := &p.result, p.X
	level, lo := 0, 0
	for _, end := range r.Ends {
		a := x[level]
		b := x[end]
		hi := level + 1
		for i := level + 1; i < int(end); i++ {
			above, below := p.distance(i, a), p.distance(i, b)
			variance.Add(extended.Of(p.W[i]).Times(above).Times(below))
			if x[i]-a <= b-x[i] {
				hi = i + 1
			}
		}
		p.addCluster(lo, hi, a, &sums)
		level, lo = int(end), hi
	}
	p.addCluster(lo, len(x), x[level], &sums)
	// The variance is concave between levels, so the error within the points lowers it.
	r.Cost = p.total(variance.Total().Plus(extended.Of(-p.Inner)))
	r.SSE = p.total(sums.squared.Plus(extended.Of(p.Inner)))
}

// MeasureStochastic makes the result that of the given levels. It reports false unless they are
// points, the two ends among them.
func (p *Points) MeasureStochastic(levels []float64) bool {
	r, end := &p.result, 0
	r.Ends, r.Clusters = r.Ends[:0], r.Clusters[:0]
	for _, level := range levels[1:] {
		var found bool
		end, found = slices.BinarySearch(p.X, level)
		if !found {
			return false
		}
		r.Ends = append(r.Ends, int32(end))
	}
	if end != len(p.X)-1 || p.X[0] != levels[0] {
		return false
	}
	p.Shifts()
	p.measureStochastic()
	return true
}
