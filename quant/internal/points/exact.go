package points

import (
	"context"
	"fmt"
	"math/big"
	"sort"

	"github.com/condense-go/condense/quant/internal/dp"
	"github.com/condense-go/condense/quant/internal/job"
)

const (
	// exactBits hold any sum of products of three float64 values without rounding: each spans
	// under 2,100 bits, and the rest is for carries.
	exactBits = 3*2100 + 100
	// maxExactWork bounds k·points, which is some seconds of work.
	maxExactWork = 1 << 19
	// exactSize is the most bytes that a point takes: three sums, two rows and itself.
	exactSize = 6 * (exactBits/8 + 100)
)

func exact() *big.Float { return new(big.Float).SetPrec(exactBits) }

// exactTable is the dynamic program, row by row, in arithmetic that never rounds. Differences
// of prefix sums are then safe. Divide and conquer takes O(points·log points) costs a row.
type exactTable struct {
	ctx       context.Context
	objective dp.Objective
	x         []*big.Float
	before    [3][]*big.Float // Σ w, Σ w·x and Σ w·x² of the points before each
	a, b, sum *big.Float      // scratch space

	earlier, row []*big.Float // by end, the least cost with one run fewer, and with this many
	start        []int32
}

// partitionExact serves the objectives other than the mean where float64 cannot decide.
func (p *Points) partitionExact(j *job.Job, items, runs int) ([]int32, error) {
	if float64(items)*float64(runs) > maxExactWork {
		return nil, fmt.Errorf("%w: values or weights of such different sizes need exact arithmetic, "+
			"which is limited to k·n ≤ 2¹⁹", job.ErrTooLarge)
	}
	if err := j.Afford(int64(items), exactSize+4*int64(runs), "values in exact arithmetic"); err != nil {
		return nil, err
	}
	t := exactTable{
		ctx: j.Ctx, objective: j.Objective, a: exact(), b: exact(), sum: exact(),
		before: [3][]*big.Float{{exact()}, {exact()}, {exact()}},
	}
	for i, v := range p.X {
		t.x = append(t.x, big.NewFloat(v))
		if len(p.shifts) > 0 {
			t.x[i] = exact().Add(t.x[i], big.NewFloat(p.shifts[i]))
		}
		t.a.SetFloat64(p.W[i])
		for power, sums := range t.before {
			t.before[power] = append(sums, exact().Add(sums[i], t.a))
			t.a.Mul(t.a, t.x[i])
		}
	}
	starts := make([][]int32, runs)
	t.row = []*big.Float{exact()}
	for c := range starts {
		t.earlier, t.row = t.row, make([]*big.Float, items+1)
		t.start = make([]int32, items+1)
		t.fill(c+1, items, c, len(t.earlier)-1)
		if err := j.Ctx.Err(); err != nil {
			return nil, err
		}
		starts[c] = t.start
	}
	ends, end := make([]int32, runs), int32(items)
	for c := runs - 1; c >= 0; c-- {
		ends[c], end = end, starts[c][end]
	}
	return ends, nil
}

// fill solves the entries from lo to hi, whose last runs start from first to last.
func (t *exactTable) fill(lo, hi, first, last int) {
	if lo > hi || t.ctx.Err() != nil {
		return
	}
	end := (lo + hi) / 2
	for start := first; start <= min(last, end-1); start++ {
		t.cost(start, end)
		if t.row[end] == nil || t.sum.Cmp(t.row[end]) < 0 {
			t.row[end], t.start[end] = exact().Set(t.sum), int32(start)
		}
	}
	t.fill(lo, end-1, first, int(t.start[end]))
	t.fill(end+1, hi, int(t.start[end]), last)
}

// cost sets t.sum to the cost of the earlier runs and of one from start to end.
func (t *exactTable) cost(start, end int) {
	over := func(power, lo, hi int) *big.Float { return t.a.Sub(t.before[power][hi], t.before[power][lo]) }
	sum := t.sum.Set(t.earlier[start])
	if t.objective == dp.Stochastic {
		// Σ w·(b−x)·(x−a) = (a+b)·Σ w·x − a·b·Σ w − Σ w·x²
		sum.Add(sum, t.b.Mul(over(1, start, end), t.b.Add(t.x[start], t.x[end])))
		sum.Sub(sum, t.b.Mul(over(0, start, end), t.b.Mul(t.x[start], t.x[end])))
		sum.Sub(sum, over(2, start, end))
		return
	}
	// The median is the first point that takes the run past half of its weight.
	t.b.SetMantExp(t.b.Add(t.before[0][start], t.before[0][end]), -1)
	middle := start + sort.Search(end-start, func(i int) bool { return t.before[0][start+i+1].Cmp(t.b) >= 0 })
	sum.Add(sum, over(1, middle, end))
	sum.Sub(sum, over(1, start, middle))
	sum.Add(sum, t.b.Mul(over(0, start, middle), t.x[middle]))
	sum.Sub(sum, t.b.Mul(over(0, middle, end), t.x[middle]))
}
