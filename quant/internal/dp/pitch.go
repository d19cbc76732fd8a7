package dp

import "math"

// Pitch estimates the weight·width² at which the line falls into the given
// number of pieces. Optimal clusters of smooth data are all alike in that
// measure. The estimate steers work and never decides a result.
func Pitch(l Line, pieces int) float64 {
	if l.Len() < 2 {
		return 0
	}
	// The cube root of weight·width² adds up along the line. A stride counts for one
	// piece at most, so the strides are grouped by size to set the large ones aside.
	const octaves = 2048/3 + 2
	var sums [octaves]float64
	var counts [octaves]int32
	top, bottom := 0, octaves
	stride := min(max(l.Len()/pieces*2/3, 1), 32)
	for lo := 0; lo < l.Len()-1; lo += stride {
		hi := min(lo+stride, l.Len()-1)
		gap, width := l.Gap[lo+1:hi], l.Gap[lo]
		weight := math.Float64frombits(min(math.Float64bits(l.Weight[lo]), math.Float64bits(l.Weight[hi])))
		for i, w := range l.Weight[lo+1 : hi] {
			width, weight = width+gap[i], weight+w
		}
		third := math.Float64bits(weight*width*width) / 3
		octave := int(third >> 52)
		sums[octave] += math.Float64frombits(third + cubeRootBias)
		counts[octave]++
		top, bottom = max(top, octave), min(bottom, octave)
	}
	for octave := bottom + 1; octave <= top; octave++ {
		sums[octave] += sums[octave-1]
	}
	for ; top > bottom && pieces > int(counts[top]); top-- {
		if sums[top]/float64(pieces) >= math.Float64frombits(uint64(top)<<52+cubeRootBias) {
			break
		}
		pieces -= int(counts[top])
	}
	size := sums[top] / float64(pieces)
	return size * size * size
}

// A third of a float's bits, plus this, is its cube root to within 4%, and the
// same on every target, which math.Cbrt is not.
const cubeRootBias = (1023 - 1023/3 - 1.0/32) * (1 << 52)
