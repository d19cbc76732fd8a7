package points

import (
	"fmt"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/quant/internal/dp"
	"github.com/condense-go/condense/quant/internal/job"
	"github.com/condense-go/condense/quant/internal/prefix"
)

// maxTable is the most entries in the table of a method that keeps one.
const maxTable = 1 << 30

// An entry is a cost and a start, in entrySize bytes. A point's other buffers take about as
// much as pointEntries of them.
const entrySize, pointEntries = 8 + 4, 8

// Solve partitions the points into at most j.K runs. The result lasts until p
// is used again.
func (p *Points) Solve(j *job.Job) (*Result, error) {
	switch {
	case len(p.X) == 0 && p.Skipped == 0:
		return nil, fmt.Errorf("%w: every weight is zero", job.ErrEmpty)
	case len(p.X) == 0:
		return nil, fmt.Errorf("%w: none is finite and of positive weight", job.ErrEmpty)
	}
	p.pin, p.wellScaled = -1, false
	if j.Objective != dp.Mean {
		return p.solveOther(j)
	}
	if j.Pin {
		p.pin = p.PlacePin()
	}
	ends, err := p.partition(j)
	if err != nil {
		return nil, err
	}
	p.measure(ends)
	return &p.result, nil
}

// partition returns the ends of the runs of least squared error, by the job's method.
func (p *Points) partition(j *job.Job) ([]int32, error) {
	m := len(p.X)
	switch {
	case m <= j.K:
		return dp.Singles(&p.result.Ends, m), nil
	case j.K == 1:
		grow.To(&p.result.Ends, 1)[0] = int32(m)
		return p.result.Ends, nil
	}
	if j.Method == job.Pruned && m <= prefix.MaxPoints && j.Afford(int64(m), Size+prefix.Size, "points") == nil {
		if ends := p.partitionByPrefix(j.K); ends != nil {
			return ends, nil
		}
	}
	line, factor, ok := p.scale(j.K)
	switch {
	case !ok:
		return p.partitionWide(j)
	case j.Method == job.Pruned:
		return p.solver.Partition(j.Ctx, line, j.K, p.Hint*factor)
	}
	entries := int64(m) * int64(j.K)
	if entries > maxTable {
		return nil, fmt.Errorf("%w: this method needs a table of %d entries, and the limit is 2³⁰",
			job.ErrTooLarge, entries)
	}
	if err := j.Afford(entries+pointEntries*int64(m), entrySize, "table entries"); err != nil {
		return nil, err
	}
	if j.Method == job.Quadratic {
		return p.table.Quadratic(j.Ctx, line, j.K)
	}
	return p.table.Bisection(j.Ctx, line, j.K, p.pin)
}

// partitionByPrefix returns nil where prefix sums cannot prove a partition optimal.
func (p *Points) partitionByPrefix(k int) []int32 {
	tame := prefix.Points{X: p.X, W: p.W, Counts: p.counted, Centre: len(p.X) / 2}
	if p.pin >= 0 {
		tame.Centre, tame.Pinned = p.pin, true
	}
	if len(p.Offsets) > 0 {
		// Measured from the centre, a position has room for its offset.
		tame.X = grow.To(&p.line.Gap, len(p.X))
		for i, v := range p.X {
			tame.X[i] = v - p.X[tame.Centre]
		}
		for _, o := range p.Offsets {
			tame.X[o.At] += o.By
		}
	}
	ends := p.prefix.Partition(tame, k, p.Hint)
	// Its weights are alike, so one tells whether they need scaling.
	octave := Exponent(max(p.W[0], p.W[1]))
	p.wellScaled = ends != nil && max(octave, -octave) <= 2*unscaledWeightOctaves
	return ends
}
