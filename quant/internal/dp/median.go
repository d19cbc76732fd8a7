package dp

import (
	"context"
	"unsafe"
)

// MedianSize is the most memory that a point's candidates take, in bytes.
const MedianSize = 2 * int64(unsafe.Sizeof(candidate{}))

// Middle returns the lowest weighted median of some points. It walks in from both ends, the
// lighter side first, which compares sums and never subtracts them.
func Middle(weight []float64) int {
	lo, hi := 0, len(weight)-1
	for below, above := weight[lo], weight[hi]; lo < hi; {
		if below < above {
			lo++
			below += weight[lo]
		} else {
			hi--
			above += weight[hi]
		}
	}
	return lo
}

// Deviation returns the absolute error of a run about its median.
func Deviation(gap, weight []float64) (sum float64) {
	// Each gap counts once for all the weight beyond it, as seen from the median.
	middle, beyond := Middle(weight), 0.0
	for i, w := range weight[:middle] {
		beyond += w
		sum += float64(beyond * gap[i])
	}
	beyond = 0
	for i := len(weight) - 1; i > middle; i-- {
		beyond += weight[i]
		sum += float64(beyond * gap[i-1])
	}
	return sum
}

// runMedian is [pass.run] for [Median], in O(points) time. It is the facility location problem on
// a line, which lets any point be a run's level and so finds no medians:
//
//	G[c]   = min over i ≤ c of F[i] + Σ w[t]·(x[c] − x[t]), for t from i to c
//	F[j+1] = min over c ≤ j of G[c] + Σ w[t]·(x[t] − x[c]) + penalty, for t from c to j
//
// The first sum is a triangle of weights and then gaps, the second one of gaps and then weights.
// With totals, it also fills p.atLevel with G plus the penalty.
func (p *pass) runMedian(ctx context.Context, l Line, penalty float64, totals []float64) error {
	p.cuts.reset(penalty)
	p.levels.reset(penalty)
	var best partial
	var weight, gap float64 // of the point before
	for i, w := range l.Weight {
		if i%pageLength == 0 && p.room > 0 && p.cuts.size()+p.levels.size() > p.room {
			return ErrNoRoom
		}
		if i%pointsPerCheck == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		best.start = int32(i)
		best = p.cuts.advance(pair(weight, gap), best)
		best.runs++
		atLevel := best
		best = p.levels.advance(pair(gap, w), best)
		if totals != nil {
			p.atLevel[i], totals[i+1] = atLevel.total(penalty), best.total(penalty)
		}
		p.start[i] = best.start
		weight, gap = w, l.Gap[i]
	}
	p.total = best.total(penalty)
	return nil
}
