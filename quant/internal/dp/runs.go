package dp

import (
	"math"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/kernels"
)

// Below this many points one plain loop beats five kernels. It is tuned, and as the two add in
// different orders, changing it changes bits.
const fewPoints = 64

// runs describes every run of points that starts, or ends, at an anchor point.
// Joining one from each side adds (dist+dist)²/(inv+inv) to their scatters,
// which is what the row kernel evaluates.
type runs struct {
	scatter []float64 // squared error about the run's mean
	dist    []float64 // from that mean to the anchor
	inv     []float64 // 1/weight

	// Scratch space: each run's weight, and its first moment about its newest point.
	weight, moment []float64
}

func (r *runs) resize(n int) {
	grow.To(&r.scatter, n)
	grow.To(&r.dist, n)
	grow.To(&r.inv, n)
	grow.To(&r.weight, n)
	grow.To(&r.moment, n)
}

// from makes entry t the run of points anchor … anchor+t, for t below n.
//
// It is Welford's update, weighted, and written so that it never subtracts. A point that joins
// a run of weight W lies moment/W beyond its mean, moves that mean by some step, and adds
// step·moment to the scatter. For long runs each of those recurrences is a prefix sum.
func (r *runs) from(l Line, anchor, n int) {
	r.resize(n)
	gap, w := l.Gap[anchor:anchor+n], l.Weight[anchor:anchor+n]
	r.scatter[0] = 0
	r.dist[0] = 0
	r.inv[0] = 1 / w[0]
	if n < fewPoints {
		run := welford{weight: w[0], inv: r.inv[0]}
		scatter := r.scatter[:n]
		dist, inv := r.dist[:n], r.inv[:n]
		sum := 0.0
		for t := 1; t < n; t++ {
			next, added := run.join(gap[t-1], w[t])
			run, sum = next, sum+added
			scatter[t] = sum
			dist[t] = run.dist
			inv[t] = run.inv
		}
		return
	}
	before := r.weight[:n-1]
	moment := r.moment[1:]
	step := r.dist[1:]
	kernels.PrefixSum(r.weight, w)
	kernels.WeightedPrefixSum(moment, gap[:n-1], before)
	kernels.MeanSteps(step, r.inv[1:], moment, w[1:], before, r.weight[1:])
	kernels.WeightedPrefixSum(r.scatter[1:], step, moment)
	kernels.PrefixSum(step, step)
}

// upTo makes entry t the run of points first+t … anchor−1. The last is empty.
// It is the mirror image of [runs.from].
func (r *runs) upTo(l Line, first, anchor int) {
	n := anchor - first
	r.resize(n + 1)
	r.scatter[n] = 0
	r.dist[n] = 0
	r.inv[n] = math.Inf(1)
	if n == 0 {
		return
	}
	gap, w := l.Gap[first:anchor], l.Weight[first:anchor]
	last := n - 1
	r.scatter[last] = 0
	r.dist[last] = gap[last]
	r.inv[last] = 1 / w[last]
	if n < fewPoints {
		run := welford{weight: w[last], inv: r.inv[last], dist: gap[last]}
		scatter := r.scatter[:n]
		dist, inv := r.dist[:n], r.inv[:n]
		sum := 0.0
		for t := last - 1; t >= 0; t-- {
			next, added := run.join(gap[t], w[t])
			run, sum = next, sum+added
			scatter[t] = sum
			dist[t] = run.dist
			inv[t] = run.inv
		}
		return
	}
	before := r.weight[1:n]
	moment := r.moment[:last]
	step := r.dist[:last]
	kernels.SuffixSum(r.weight[:n], w)
	kernels.WeightedSuffixSum(moment, gap[:last], before)
	kernels.MeanSteps(step, r.inv[:last], moment, w[:last], before, r.weight[:last])
	kernels.WeightedSuffixSum(r.scatter[:last], step, moment)
	kernels.SuffixSum(r.dist[:n], r.dist[:n])
}

// welford is a run that gains a point at a time, by Welford's update. With over four fields it
// would not stay in registers, so the caller keeps the scatter.
type welford struct{ weight, inv, moment, dist float64 }

// join adds a point of weight w, gap beyond the last. It also returns what that adds to the scatter.
func (r welford) join(gap, w float64) (welford, float64) {
	moment, inv := r.moment+float64(r.weight*gap), 1/(r.weight+w)
	step := float64(moment * r.inv * (w * inv))
	return welford{r.weight + w, inv, moment, r.dist + step}, float64(step * moment)
}
