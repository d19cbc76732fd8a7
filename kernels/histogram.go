package kernels

import (
	"math"

	"github.com/condense-go/condense/asm"
)

// Histogram adds each value's weight to sums[bucket][0] and its weight times
// its fraction (see [Grid.Locate]) to sums[bucket][1], in order. It returns the
// sum of weight·fraction². A nil w weighs every value 1.
//
// A value off the grid, or with a weight that is negative or not finite, is left
// out and flagged in bit i%32 of strays[i/32]. sums needs g.Buckets+1 entries,
// of which the last is scratch space.
func Histogram[T Float](sums [][2]float64, strays []uint32, x []T, w []float64, g Grid) float64 {
	g.check()
	must(len(sums) == g.Buckets+1 && len(strays) == flagWords(len(x)) && (w == nil || len(w) == len(x)),
		"Histogram needs Buckets+1 sums, and a flag and a weight for each value")
	var squares [4]float64
	for lo := 0; lo < len(x); lo += chunk {
		hi := min(lo+chunk, len(x))
		histogram(sums, strays[lo/flagBits:flagWords(hi)], &squares, x[lo:hi], part(w, lo, hi), g)
	}
	return (squares[0] + squares[1]) + (squares[2] + squares[3])
}

//go:noinline
func histogram[T Float](sums [][2]float64, strays []uint32, squares *[4]float64, x []T, w []float64, g Grid) {
	done, keep := 0, g.keep()
	if useAVX2() && len(x) >= flagBits {
		done = len(x) &^ (flagBits - 1)
		switch x := any(x[:done]).(type) {
		case []float32:
			if w == nil {
				asm.Histogram32(sums, strays, squares, x, keep, g.Scale, g.Origin, uint32(g.Buckets))
			} else {
				asm.WeightedHistogram32(sums, strays, squares, x, w, keep, g.Scale, g.Origin, uint32(g.Buckets))
			}
		case []float64:
			if w == nil {
				asm.Histogram64(sums, strays, squares, x, keep, g.Scale, g.Origin, uint32(g.Buckets))
			} else {
				asm.WeightedHistogram64(sums, strays, squares, x, w, keep, g.Scale, g.Origin, uint32(g.Buckets))
			}
		}
	}
	clear(strays[done/flagBits:])
	for i := uint(done); i < uint(len(x)); i++ {
		bucket, fraction := locate(float64(x[i]), keep, g.Scale, g.Origin, g.Buckets)
		weight := 1.0
		if w != nil {
			weight = w[i]
		}
		if bucket == g.Buckets || !(weight >= 0 && weight <= math.MaxFloat64) {
			strays[i/flagBits] |= 1 << (i % flagBits)
			continue
		}
		moment := float64(weight * fraction)
		sums[bucket][0] += weight
		sums[bucket][1] += moment
		squares[i%4] += float64(moment * fraction)
	}
}
