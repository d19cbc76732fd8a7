package kernels

import "math"

// Bounds returns the least and the greatest of x, with +0 for either zero. It
// passes over NaN, and returns +Inf and −Inf if there is nothing else.
func Bounds(x []float64) (least, greatest float64) {
	least, greatest = math.Inf(1), math.Inf(-1)
	for lo := 0; lo < len(x); lo += chunk {
		least, greatest = bounds(x[lo:min(lo+chunk, len(x))], least, greatest)
	}
	return least + 0, greatest + 0 // −0 + 0 is +0
}

//go:noinline
func bounds(x []float64, least, greatest float64) (_, _ float64) {
	least, greatest, done := boundsVector(x, least, greatest)
	for _, v := range x[done:] {
		if v < least {
			least = v
		}
		if v > greatest {
			greatest = v
		}
	}
	return least, greatest
}
