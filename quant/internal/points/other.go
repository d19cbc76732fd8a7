package points

import (
	"errors"
	"fmt"
	"slices"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/quant/internal/dp"
	"github.com/condense-go/condense/quant/internal/extended"
	"github.com/condense-go/condense/quant/internal/job"
)

// objectiveSpecs says how each objective's line is scaled, and what memory it takes.
var objectiveSpecs = [...]struct {
	// The span and the heaviest weight are scaled to 2 to this power, which puts the greatest
	// cost just below the greatest penalty. What then underflows is nothing beside leastCost.
	// A cost has two such factors for the median, and three for stochastic levels: 2⁸⁴⁰ in all.
	octave    int
	leastCost float64
	// size is the most bytes that a point takes, the candidates for a median apart.
	size int64
}{
	dp.Median:     {octave: 420, leastCost: 0x1p-550, size: Size},
	dp.Stochastic: {octave: 280, leastCost: 0x1p-400, size: 104},
}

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
	r.Clusters = r.Clusters[:0]
	r.Objective = j.Objective
	r.Skipped = p.Skipped
	if j.Objective == dp.Median {
		p.measureMedians()
	} else {
		p.measureStochastic()
	}
	return r, nil
}

// partitionOther solves in float64, and again exactly if that cannot decide or may have underflowed.
func (p *Points) partitionOther(j *job.Job, items, runs int) ([]int32, error) {
	o := objectiveSpecs[j.Objective]
	if err := j.Afford(int64(items), o.size, "values that must be sorted"); err != nil {
		return nil, err
	}
	room := int64(0)
	if j.Limit > 0 {
		room = max(j.Limit-int64(items)*o.size, 1)
	}
	length := By(o.octave - Exponent(p.X[len(p.X)-1]-p.X[0]))
	weight := By(o.octave - Exponent(slices.Max(p.W)))
	line := dp.Line{Gap: grow.To(&p.line.Gap, items), Weight: grow.To(&p.line.Weight, items)}
	for i := range items {
		line.Gap[i] = length.Gap(p.X[i], p.X[min(i+1, len(p.X)-1)])
		line.Weight[i] = weight.Of(p.W[i])
	}
	ends, err := p.other.Minimise(j.Ctx, j.Objective, line, runs, room)
	switch {
	case errors.Is(err, dp.ErrNoRoom):
		return nil, fmt.Errorf("%w: an exact answer needs up to %d bytes for %d values, and %d are allowed",
			job.ErrMemoryLimit, int64(items)*(o.size+dp.MedianSize), items, j.Limit)
	case err != nil && !errors.Is(err, dp.ErrUndecided):
		return nil, err
	case err != nil || line.Cost(j.Objective, ends) < o.leastCost:
		return p.partitionExact(j, items, runs)
	}
	return ends, nil
}

// errorSums are the weighted absolute and squared distances of points from their levels.
type errorSums struct{ absolute, squared extended.Float }

// addCluster appends the points from lo up to hi, and adds their errors about the level to sums.
func (p *Points) addCluster(lo, hi int, level float64, sums *errorSums) {
	var absolute, squared extended.Sum
	weight := 0.0
	for i := lo; i < hi; i++ {
		d := extended.Distance(p.X[i], level)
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
	r.Cost, r.SSE = p.total(sums.absolute), p.total(sums.squared)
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
			above, below := extended.Distance(a, x[i]), extended.Distance(x[i], b)
			variance.Add(extended.Of(p.W[i]).Times(above).Times(below))
			if x[i]-a <= b-x[i] {
				hi = i + 1
			}
		}
		p.addCluster(lo, hi, a, &sums)
		level, lo = int(end), hi
	}
	p.addCluster(lo, len(x), x[level], &sums)
	r.Cost, r.SSE = p.total(variance.Total()), p.total(sums.squared)
}
