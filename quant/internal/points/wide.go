package points

import (
	"fmt"
	"math/big"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/quant/internal/job"
)

const (
	// maxWideWork bounds (k+joinWork)·points², which is some seconds of work.
	maxWideWork = 1 << 28
	// joinWork is the operations that add a point to a run. Each row of the table takes one more.
	joinWork = 8
	// wideEntrySize is about the bytes of an entry: a big.Float, a pointer to it and a start.
	wideEntrySize = 64
)

func wide(v float64) *big.Float { return new(big.Float).SetPrec(64).SetFloat64(v) }

// partitionWide is the O(k·points²) program in numbers with unbounded exponents, for
// input whose gaps and weights both span more than float64 can multiply.
func (p *Points) partitionWide(j *job.Job) ([]int32, error) {
	m, k := len(p.X), j.K
	if float64(k+joinWork)*float64(m)*float64(m) > maxWideWork {
		return nil, fmt.Errorf("%w: weights that span over 2⁶⁰⁰ on gaps that span over 2⁹⁰ need wider arithmetic, "+
			"which is limited to (k+8)·n² ≤ 2²⁸: set the least weights to 0", job.ErrTooLarge)
	}
	row := m + 1
	if err := j.Afford(int64(k*row), wideEntrySize, "table entries"); err != nil {
		return nil, err
	}
	gap, weight := p.wideLine()
	cost := make([]*big.Float, k*row)
	start := make([]int32, k*row)
	sum := wide(0)
	for end := 1; end <= m; end++ {
		if err := j.Ctx.Err(); err != nil {
			return nil, err
		}
		run := wideRun{wide(0), wide(0), wide(0), wide(0), wide(0)}
		for first := end - 1; first >= 0; first-- {
			run.join(gap[first], weight[first])
			for c := 1; c < k && c <= first; c++ {
				sum.Add(cost[(c-1)*row+first], run.scatter)
				at := c*row + end
				if cost[at] == nil || sum.Cmp(cost[at]) < 0 {
					cost[at], start[at] = wide(0).Set(sum), int32(first)
				}
			}
		}
		cost[end] = run.scatter
	}
	ends, end := grow.To(&p.result.Ends, k), int32(m)
	for c := k - 1; c >= 0; c-- {
		ends[c], end = end, start[c*row+int(end)]
	}
	return ends, nil
}

func (p *Points) wideLine() (gap, weight []*big.Float) {
	total := wide(0)
	for i, w := range p.W {
		next := p.X[min(i+1, len(p.X)-1)]
		gap, weight = append(gap, wide(0).Sub(wide(next), wide(p.X[i]))), append(weight, wide(w))
		total.Add(total, weight[i])
	}
	for _, o := range p.Offsets {
		gap[o.At].Sub(gap[o.At], wide(o.By))
		if o.At > 0 {
			gap[o.At-1].Add(gap[o.At-1], wide(o.By))
		}
	}
	if p.pin >= 0 {
		weight[p.pin].Mul(total, wide(PinWeight))
	}
	return gap, weight
}

// wideRun grows a point at a time, by Welford's update. Its moment is about the newest point,
// and a and b are scratch space.
type wideRun struct{ weight, moment, scatter, a, b *big.Float }

func (r wideRun) join(gap, w *big.Float) {
	if r.weight.Sign() > 0 {
		r.moment.Add(r.moment, r.a.Mul(r.weight, gap))
		r.a.Mul(r.a.Mul(r.moment, r.moment), w)
		r.b.Mul(r.b.Add(r.weight, w), r.weight)
		r.scatter.Add(r.scatter, r.a.Quo(r.a, r.b))
	}
	r.weight.Add(r.weight, w)
}
