package packed

import (
	"math"
	"slices"
)

// A baseline replaces each block of a tensor with what a known format restores.
// All have float16 scales.
type baseline struct {
	name    string
	block   int
	restore func(block []float32)
}

var (
	nf4    = baseline{"NF4", 64, restoreNF4}
	q40    = baseline{"Q4_0", 32, restoreQ40}
	iq4nl  = baseline{"IQ4_NL", 32, restoreIQ4NL}
	knowns = []baseline{nf4, q40, iq4nl}
)

func (b baseline) bits() float64 { return 4 + 16/float64(b.block) }

func (b baseline) restored(x []float32) []float32 {
	y := slices.Clone(x)
	for block := range slices.Chunk(y, b.block) {
		if signedExtreme(block) != 0 {
			b.restore(block)
		}
	}
	return y
}

func (b baseline) errorOn(model []weights) float64 {
	return meanBySize(model, func(w weights) float64 { return relativeError(w.values, b.restored(w.values), nil) })
}

func signedExtreme(block []float32) (extreme float32) {
	for _, v := range block {
		if magnitude(v) > magnitude(extreme) {
			extreme = v
		}
	}
	return extreme
}

func nearestOf(levels []float32, v float32) float32 {
	i, _ := slices.BinarySearch(levels, v)
	if i == len(levels) || i > 0 && v-levels[i-1] < levels[i]-v {
		i--
	}
	return levels[i]
}

// nf4Levels are 0 and normal quantiles at even steps of probability, 8 above it
// and 7 below, scaled to end at ±1.
var nf4Levels = func() []float32 {
	const outermost = 0.9677083
	levels := []float32{0}
	for sign, count := range map[float64]int{1: 8, -1: 7} {
		for i := 1; i <= count; i++ {
			levels = append(levels,
				float32(sign*math.Erfinv((2*outermost-1)*float64(i)/float64(count))/math.Erfinv(2*outermost-1)))
		}
	}
	slices.Sort(levels)
	return levels
}()

func restoreNF4(block []float32) {
	scale := magnitude(signedExtreme(block))
	for i, v := range block {
		block[i] = nearestOf(nf4Levels, v/scale) * roundToHalf(scale)
	}
}

func restoreQ40(block []float32) {
	scale := signedExtreme(block) / -8
	for i, v := range block {
		block[i] = min(float32(math.Floor(float64(v/scale)+0.5)), 7) * roundToHalf(scale)
	}
}

var iq4Levels = []float32{-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113}

// restoreIQ4NL maps the extreme to 127 and to -134 … -120, refits each scale by
// least squares with weights x², and keeps the best.
func restoreIQ4NL(block []float32) {
	extreme := signedExtreme(block)
	var scale, gain float64
	for _, target := range []float32{
		127, -134, -133, -132, -131, -130, -129, -128, -127, -126, -125, -124, -123, -122, -121, -120,
	} {
		var cross, square float64
		for _, v := range block {
			x, level := float64(v), float64(nearestOf(iq4Levels, v/extreme*target))
			cross, square = cross+x*x*level*x, square+x*x*level*level
		}
		if cross*cross > gain*square {
			scale, gain = cross/square, cross*cross/square
		}
	}
	for i, v := range block {
		block[i] = nearestOf(iq4Levels, float32(float64(v)/scale)) * roundToHalf(float32(scale))
	}
}
