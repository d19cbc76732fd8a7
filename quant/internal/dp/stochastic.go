package dp

import (
	"math"
	"math/bits"

	"github.com/condense-go/condense/internal/grow"
)

// stretch is the points from a fixed end up to a moving one, which it leaves out.
type stretch struct {
	length, weight float64
	moment         float64 // about the fixed end
	variance       float64 // Σ weight·(distance to one end)·(distance to the other)
}

// extend takes in the point at the moving end, and moves on by gap.
func (s stretch) extend(w, gap float64) stretch {
	moment := s.moment + float64(w*s.length)
	return stretch{s.length + gap, s.weight + w, moment, s.variance + float64(moment*gap)}
}

// reserveStochastic makes room for a block of the whole line. Pages that no block reaches stay untouched.
func (p *pass) reserveStochastic(points int) {
	for _, side := range []*runs{&p.left, &p.right} {
		grow.To(&side.scatter, points+1)
		grow.To(&side.dist, points+1)
		grow.To(&side.lever, points+1)
	}
	grow.To(&p.window, points+1)
	grow.To(&p.joined, points+1)
}

// stochasticBlock is [pass.meanBlock] for [Stochastic]. Joining stretches to the
// left and right of the anchor adds each one's length times the other's moment
// about its far end.
func (p *pass) stochasticBlock(l Line, first, anchor int, cost []float64, start []int32) (own []float64) {
	n, rows := anchor-first, len(cost)
	base, length, lever := grow.To(&p.left.scatter, n+1), grow.To(&p.left.dist, n+1), grow.To(&p.left.lever, n+1)
	base[n], length[n], lever[n] = p.window[n], 0, 0
	var s stretch
	for t := n - 1; t >= 0; t-- {
		s = s.extend(l.Weight[first+t+1], l.Gap[first+t])
		base[t], length[t], lever[t] = p.window[t]+s.variance, s.length, lever[t+1]+float64(s.weight*l.Gap[first+t])
	}
	own, reach, pull := grow.To(&p.right.scatter, rows), grow.To(&p.right.dist, rows), grow.To(&p.right.lever, rows)
	s, moment := stretch{length: l.Gap[anchor]}, 0.0
	own[0], reach[0], pull[0] = 0, s.length, 0
	for i := 1; i < rows; i++ {
		s = s.extend(l.Weight[anchor+i], l.Gap[anchor+i])
		moment += float64(s.weight * l.Gap[anchor+i])
		own[i], reach[i], pull[i] = s.variance, s.length, moment
	}

	for stride := topStride(rows); stride > 0; stride /= 2 {
		for i, lo := stride-1, 0; i < rows; i += 2 * stride {
			hi := n
			if i+stride < rows {
				hi = int(start[i+stride])
			}
			best, least := lo, math.Inf(1)
			levers, lengths, r, m := lever[lo:hi+1], length[lo:hi+1], reach[i], pull[i]
			for t, b := range base[lo : hi+1] {
				if c := b + (float64(levers[t]*r) + float64(lengths[t]*m)); c < least {
					best, least = lo+t, c
				}
			}
			cost[i], start[i], lo = least, int32(best), hi
		}
	}
	return own
}

// topStride is the first of the halving strides in which rows are solved, each
// between the answers of its neighbours.
func topStride(rows int) int { return 1 << (bits.Len(uint(rows)) - 1) }
