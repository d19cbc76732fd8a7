package dp

import "math"

// PieceDistortion estimates the weight·width² of each piece, when the line is cut into so many
// that are alike in that measure. By high-resolution quantization theory (the Panter–Dite
// formula), the optimal clusters of smooth data are. Its cube root, called size here, adds up
// along the line, so one pass finds it. The estimate steers work and never decides a result.
func PieceDistortion(l Line, pieces int) float64 {
	if l.Len() < 2 {
		return 0
	}
	// Gaps are taken as alike within a stride, unless its size leaps by an octave. A stride is
	// two thirds of a mean piece. The limits are tuned: longer strides are quicker and coarser.
	const (
		octave    = 1 << 52 // in a float's bits
		maxStride = 32
		minSplit  = 4 // shorter strides are not worth taking gap by gap
	)
	s, previous := sizes{bottom: octaves}, uint64(0)
	stride := min(max(l.Len()/pieces*2/3, 1), maxStride)
	for lo := 0; lo < l.Len()-1; lo += stride {
		hi := min(lo+stride, l.Len()-1)
		size := meanSize(l, lo, hi)
		if size < previous+octave || stride < minSplit {
			s.add(size, hi-lo)
		} else {
			for i := lo; i < hi; i++ {
				s.add(meanSize(l, i, i+1), 1)
			}
		}
		previous = size
	}
	size := s.piece(pieces)
	return size * size * size
}

// meanSize returns the size of the mean gap between points lo and hi, less cubeRootBias, as a
// float's bits. Of the two end points it counts the lighter.
func meanSize(l Line, lo, hi int) uint64 {
	gap, width := l.Gap[lo+1:hi], l.Gap[lo]
	weight := math.Float64frombits(min(math.Float64bits(l.Weight[lo]), math.Float64bits(l.Weight[hi])))
	for i, w := range l.Weight[lo+1 : hi] {
		width, weight = width+gap[i], weight+w
	}
	n := float64(hi - lo)
	return math.Float64bits(weight*width*width/(n*n*n)) / 3
}

// A third of a float's bits, plus this, is its cube root to within 4%, and the
// same on every target, which math.Cbrt is not.
const cubeRootBias = (1023 - 1023/3 - 1.0/32) * (1 << 52)

// octaves covers a third of the exponents of float64.
const octaves = 2048/3 + 2

// sizes groups gaps by the exponent of their size.
type sizes struct {
	sums        [octaves]float64
	counts      [octaves]int32
	top, bottom int
}

func (s *sizes) add(third uint64, gaps int) {
	octave := int(third >> 52)
	s.sums[octave] += float64(math.Float64frombits(third+cubeRootBias) * float64(gaps))
	s.counts[octave] += int32(gaps)
	s.top, s.bottom = max(s.top, octave), min(s.bottom, octave)
}

// piece returns the size of each of so many pieces.
// A gap that is larger than that is just one piece, and leaves the rest of the line to the others.
func (s *sizes) piece(pieces int) float64 {
	for octave := s.bottom + 1; octave <= s.top; octave++ {
		s.sums[octave] += s.sums[octave-1]
	}
	top := s.top
	for ; top > s.bottom && pieces > int(s.counts[top]); top-- {
		if s.sums[top]/float64(pieces) >= math.Float64frombits(uint64(top)<<52+cubeRootBias) {
			break
		}
		pieces -= int(s.counts[top])
	}
	return s.sums[top] / float64(pieces)
}
