package quant

import (
	"math/rand/v2"

	"github.com/condense-go/condense/kernels"
)

// EncodeStochastic rounds each value to the level below or above it, at random,
// so that the expected level is the value. A value beyond the levels gets the
// nearest, and NaN gets code 0. The same seed gives the same codes everywhere, so
// each chunk of a larger input needs its own.
func EncodeStochastic[C Code, T Value](dst []C, x []T, book *Codebook, seed uint64) error {
	if err := checkEncoding(dst, len(x), book); err != nil {
		return err
	}
	var buf [codingBatch]float64
	c, levels := columnOf(x), book.Levels
	random := rand.NewPCG(seed, 0)
	for lo := 0; lo < len(x); lo += codingBatch {
		values := c.Values(buf[:min(codingBatch, len(x)-lo)], lo)
		codes := dst[lo:][:len(values)]
		// With the levels as thresholds, each value gets the level at or above it.
		kernels.Assign(codes, values, levels[:len(levels)-1])
		for i, above := range codes {
			draw := float64(random.Uint64()>>11) * 0x1p-53 // 53 random bits, from 0 up to 1
			if above > 0 && draw >= share(levels[above-1], values[i], levels[above]) {
				codes[i]--
			}
		}
	}
	return nil
}

// share returns how far v lies along the way from a to b.
func share(a, v, b float64) float64 {
	if b-a > 0x1p1023 {
		// The distance may overflow, and half of it cannot.
		a, b = float64(a/2), float64(b/2)
		v = float64(v / 2)
	}
	return (v - a) / (b - a)
}
