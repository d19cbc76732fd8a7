package kernels

import "math"

// Histogram adds each value's weight to sums[bucket][0] and its weight times
// its fraction (see [Grid.Locate]) to sums[bucket][1], in order. It returns the
// sum of weight·fraction². Without weights, [Count] is faster.
//
// A value off the grid, or with a weight that is negative or not finite, is left
// out and flagged in bit i%32 of strays[i/32]. sums needs g.Buckets+1 entries,
// of which the last is scratch space.
func Histogram[T Float](sums [][2]float64, strays []uint32, x []T, w []float64, g Grid) float64 {
	g.check()
	must(len(sums) == g.Buckets+1 && len(strays) == flagWords(len(x)) && len(w) == len(x),
		"Histogram needs Buckets+1 sums, and a flag and a weight for each value")
	var squares [4]float64
	for lo := 0; lo < len(x); lo += chunk {
		hi := min(lo+chunk, len(x))
		histogram(sums, strays[lo/flagBits:flagWords(hi)], &squares, x[lo:hi], w[lo:hi], g.fixed())
	}
	return foldFour(&squares)
}

//go:noinline
func histogram[T Float](sums [][2]float64, strays []uint32, squares *[4]float64, x []T, w []float64, f fixedPoint) {
	done := histogramVector(sums, strays, squares, x, w, f)
	clear(strays[done/flagBits:])
	for i := uint(done); i < uint(len(x)); i++ {
		slot, low := f.locate(float64(x[i]))
		usable := w[i] >= 0 && w[i] <= math.MaxFloat64
		if slot == f.buckets || !usable {
			strays[i/flagBits] |= 1 << (i % flagBits)
			continue
		}
		fraction := float64(low) * 0x1p-32
		moment := float64(w[i] * fraction)
		sums[slot][0] += w[i]
		sums[slot][1] += moment
		squares[i%4] += float64(moment * fraction)
	}
}
