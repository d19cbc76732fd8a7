package dp

import (
	"context"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/kernels"
)

// Table runs the two methods that keep a row for each number of runs.
type Table struct {
	start []int32 // [runs−1][end]: where the last run starts
	cost  []float64
	ends  []int32

	// For Quadratic.
	left runs
	base []float64

	// For Bisection: positions, and the prefix sums of weights and of weight·position.
	x, w, sum []float64
	// By end, the level of the last run: in this row, and in the one before.
	level, before []float64
}

// Quadratic is Ckmeans.1d.dp as Wang and Song first gave it: every start is tried
// for every entry, in O(k·points²) time.
func (t *Table) Quadratic(ctx context.Context, l Line, k int) ([]int32, error) {
	row := l.Len() + 1
	grow.Zeroed(&t.start, k*row)
	grow.To(&t.cost, k*row)
	for last := range l.Len() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		t.left.upTo(l, 0, last)
		u := 1 / l.Weight[last]
		_, t.cost[last+1] = kernels.BestSplit(t.left.scatter[:1], t.left.dist[:1], t.left.inv[:1], 0, u)
		for c := 1; c < k && c <= last; c++ {
			base, earlier := grow.To(&t.base, last+1-c), t.cost[(c-1)*row+c:]
			for j, scatter := range t.left.scatter[c:] {
				base[j] = earlier[j] + scatter
			}
			j, cost := kernels.BestSplit(base, t.left.dist[c:], t.left.inv[c:], 0, u)
			t.start[c*row+last+1], t.cost[c*row+last+1] = int32(c+j), cost
		}
	}
	return t.trace(k, row), nil
}

// Bisection bisects, for each entry, to one start at which the boundary lies
// midway between the two levels, in O(k·points·log points) time. An optimum meets
// that condition but is not alone in it, so the result can be far from optimal.
// The level of a run that holds point pin is that point; −1 is none.
func (t *Table) Bisection(ctx context.Context, l Line, k, pin int) ([]int32, error) {
	m, row := l.Len(), l.Len()+1
	grow.Zeroed(&t.start, k*row)
	x := grow.Zeroed(&t.x, row)
	w := grow.Zeroed(&t.w, row)
	sum := grow.Zeroed(&t.sum, row)
	kernels.PrefixSum(x[1:], l.Gap)
	copy(w[1:], l.Weight)
	if pin >= 0 {
		w[pin+1] = 0
	}
	kernels.WeightedPrefixSum(sum[1:], x[:m], w[1:])
	kernels.PrefixSum(w, w)
	mean := func(start, end int) float64 {
		if start <= pin && pin < end {
			return x[pin]
		}
		return (sum[end] - sum[start]) / (w[end] - w[start])
	}

	level, before := grow.To(&t.level, row), grow.To(&t.before, row)
	for end := 1; end <= m; end++ {
		before[end] = mean(0, end)
	}
	for c := 1; c < k; c++ {
		for end := c + 1; end <= m; end++ {
			if end%pointsPerCheck == 0 && ctx.Err() != nil {
				return nil, ctx.Err()
			}
			lo, hi := c, end-1
			for lo < hi {
				j := lo + (hi-lo)/2
				midpoint := (before[j] + mean(j, end)) / 2
				switch {
				case midpoint > x[j]:
					lo = j + 1
				case midpoint < x[j-1]:
					hi = max(lo, j-1)
				default:
					lo, hi = j, j
				}
			}
			t.start[c*row+end], level[end] = int32(lo), mean(lo, end)
		}
		level, before = before, level
	}
	return t.trace(k, row), ctx.Err()
}

// trace follows the starts back from the last point, and returns the ends of the k runs.
func (t *Table) trace(k, row int) []int32 {
	ends, end := grow.To(&t.ends, k), int32(row-1)
	for c := k - 1; c >= 0; c-- {
		ends[c], end = end, t.start[c*row+int(end)]
	}
	return ends
}
