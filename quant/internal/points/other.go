package points

import (
	"errors"
	"fmt"
	"slices"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/quant/internal/dp"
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
	p.Shifts()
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
	p.offsetGaps(line.Gap, length)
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
