package kernels

import (
	"math"

	"github.com/condense-go/condense/asm"
)

// Bounds returns the least and the greatest of x, with +0 for either zero. It
// passes over NaN, and returns +Inf and −Inf if there is nothing else.
func Bounds(x []float64) (least, greatest float64) {
	least, greatest = math.Inf(1), math.Inf(-1)
	for lo := 0; lo < len(x); lo += chunk {
		least, greatest = bounds(x[lo:min(lo+chunk, len(x))], least, greatest)
	}
	return least + 0, greatest + 0
}

//go:noinline
func bounds(x []float64, least, greatest float64) (_, _ float64) {
	if whole := len(x) &^ 7; useAVX2() && whole > 0 {
		least, greatest = asm.Bounds(x[:whole], least, greatest)
		x = x[whole:]
	}
	for _, v := range x {
		if v < least {
			least = v
		}
		if v > greatest {
			greatest = v
		}
	}
	return least, greatest
}
