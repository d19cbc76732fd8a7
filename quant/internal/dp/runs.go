package dp

import (
	"math"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/kernels"
)

// Below this many points one plain loop beats five kernels.
const fewPoints = 64

// runs describes every run of points that starts, or ends, at an anchor point.
// Joining one from each side adds (dist+dist)²/(inv+inv) to their scatters,
// which is what the row kernel evaluates.
type runs struct {
	scatter []float64 // squared error about the run's mean
	dist    []float64 // from that mean to the anchor
	inv     []float64 // 1/weight

	weight, lever []float64
}

func (r *runs) resize(n int) {
	grow.To(&r.scatter, n)
	grow.To(&r.dist, n)
	grow.To(&r.inv, n)
	grow.To(&r.weight, n)
	grow.To(&r.lever, n)
}

// from makes entry t the run of points anchor … anchor+t, for t below n.
//
// A point that joins a run of weight W lies lever/W beyond its mean, moves that
// mean by some step, and adds step·lever to the scatter.
func (r *runs) from(l Line, anchor, n int) {
	r.resize(n)
	gap, w := l.Gap[anchor:anchor+n], l.Weight[anchor:anchor+n]
	r.scatter[0], r.dist[0], r.inv[0] = 0, 0, 1/w[0]
	if n < fewPoints {
		run := growing{weight: w[0], inv: r.inv[0]}
		scatter, dist, inv, sum := r.scatter[:n], r.dist[:n], r.inv[:n], 0.0
		for t := 1; t < n; t++ {
			next, added := run.join(gap[t-1], w[t])
			run, sum = next, sum+added
			scatter[t], dist[t], inv[t] = sum, run.dist, run.inv
		}
		return
	}
	before, lever, step := r.weight[:n-1], r.lever[1:], r.dist[1:]
	kernels.PrefixSum(r.weight, w)
	kernels.WeightedPrefixSum(lever, gap[:n-1], before)
	kernels.MeanSteps(step, r.inv[1:], lever, w[1:], before, r.weight[1:])
	kernels.WeightedPrefixSum(r.scatter[1:], step, lever)
	kernels.PrefixSum(step, step)
}

// upTo makes entry t the run of points first+t … anchor−1. The last is empty.
func (r *runs) upTo(l Line, first, anchor int) {
	n := anchor - first
	r.resize(n + 1)
	r.scatter[n], r.dist[n], r.inv[n] = 0, 0, math.Inf(1)
	if n == 0 {
		return
	}
	gap, w, last := l.Gap[first:anchor], l.Weight[first:anchor], n-1
	r.scatter[last], r.dist[last], r.inv[last] = 0, gap[last], 1/w[last]
	if n < fewPoints {
		run := growing{weight: w[last], inv: r.inv[last], dist: gap[last]}
		scatter, dist, inv, sum := r.scatter[:n], r.dist[:n], r.inv[:n], 0.0
		for t := last - 1; t >= 0; t-- {
			next, added := run.join(gap[t], w[t])
			run, sum = next, sum+added
			scatter[t], dist[t], inv[t] = sum, run.dist, run.inv
		}
		return
	}
	before, lever, step := r.weight[1:n], r.lever[:last], r.dist[:last]
	kernels.SuffixSum(r.weight[:n], w)
	kernels.WeightedSuffixSum(lever, gap[:last], before)
	kernels.MeanSteps(step, r.inv[:last], lever, w[:last], before, r.weight[:last])
	kernels.WeightedSuffixSum(r.scatter[:last], step, lever)
	kernels.SuffixSum(r.dist[:n], r.dist[:n])
}

// growing is a run that gains a point at a time. With over four fields it would
// not stay in registers.
type growing struct{ weight, inv, lever, dist float64 }

// join also returns what the point adds to the scatter.
func (g growing) join(gap, w float64) (growing, float64) {
	lever, inv := g.lever+float64(g.weight*gap), 1/(g.weight+w)
	step := float64(lever * g.inv * (w * inv))
	return growing{g.weight + w, inv, lever, g.dist + step}, float64(step * lever)
}
