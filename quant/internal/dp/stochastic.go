package dp

import (
	"math"
	"math/bits"

	"github.com/condense-go/condense/internal/grow"
)

// Interval is the points from a fixed end up to a moving one, which it leaves out.
type Interval struct {
	length, weight float64
	moment         float64 // about the fixed end
	Variance       float64 // Σ weight·(distance to one end)·(distance to the other)
}

// Extend takes in the point at the moving end, and moves on by gap.
func (s Interval) Extend(w, gap float64) Interval {
	moment := s.moment + float64(w*s.length)
	return Interval{s.length + gap, s.weight + w, moment, s.Variance + float64(moment*gap)}
}

// reserveStochastic makes room for a block of the whole line, so that no buffer grows later.
// Memory that no block reaches is never touched, and so costs nothing.
func (p *pass) reserveStochastic(points int) {
	for _, side := range []*runs{&p.left, &p.right} {
		grow.To(&side.scatter, points+1)
		grow.To(&side.dist, points+1)
		grow.To(&side.moment, points+1)
	}
	grow.To(&p.window, points+1)
	grow.To(&p.joined, points+1)
}

// stochasticBlock is [pass.meanBlock] for [Stochastic]. Joining intervals to the left and right
// of the anchor adds each one's length times the other's moment about its far end. Each side
// keeps its variances in scatter, and its lengths in dist.
func (p *pass) stochasticBlock(l Line, first, anchor int, cost []float64, start []int32) (own []float64) {
	n, rows := anchor-first, len(cost)

	// The candidates: intervals from point first+t to the anchor.
	base := grow.To(&p.left.scatter, n+1)
	leftLength := grow.To(&p.left.dist, n+1)
	leftMoment := grow.To(&p.left.moment, n+1)
	base[n] = p.window[n]
	leftLength[n], leftMoment[n] = 0, 0
	var s Interval
	for t := n - 1; t >= 0; t-- {
		gap := l.Gap[first+t]
		s = s.Extend(l.Weight[first+t+1], gap)
		base[t] = p.window[t] + s.Variance
		leftLength[t] = s.length
		leftMoment[t] = leftMoment[t+1] + float64(s.weight*gap)
	}

	// The rows: intervals from the anchor to point anchor+i+1.
	own = grow.To(&p.right.scatter, rows)
	rightLength := grow.To(&p.right.dist, rows)
	rightMoment := grow.To(&p.right.moment, rows)
	s, moment := Interval{length: l.Gap[anchor]}, 0.0
	own[0] = 0
	rightLength[0], rightMoment[0] = s.length, 0
	for i := 1; i < rows; i++ {
		s = s.Extend(l.Weight[anchor+i], l.Gap[anchor+i])
		moment += float64(s.weight * l.Gap[anchor+i])
		own[i] = s.Variance
		rightLength[i], rightMoment[i] = s.length, moment
	}

	// Divide and conquer for the row minima, as in kernels.BestSplits.
	for stride := topStride(rows); stride > 0; stride /= 2 {
		for i, lo := stride-1, 0; i < rows; i += 2 * stride {
			hi := n
			if i+stride < rows {
				hi = int(start[i+stride])
			}
			best, least := lo, math.Inf(1)
			moments, lengths := leftMoment[lo:hi+1], leftLength[lo:hi+1]
			rowLength, rowMoment := rightLength[i], rightMoment[i]
			for t, b := range base[lo : hi+1] {
				joined := b + (float64(moments[t]*rowLength) + float64(lengths[t]*rowMoment))
				if joined < least {
					best, least = lo+t, joined
				}
			}
			cost[i], start[i] = least, int32(best)
			lo = hi
		}
	}
	return own
}

// topStride is the first of the halving strides in which rows are solved, each
// between the answers of its neighbours.
func topStride(rows int) int { return 1 << (bits.Len(uint(rows)) - 1) }
