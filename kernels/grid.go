package kernels

import "math"

// flagBits is the number of values that share a word of flags.
const flagBits = 32

// Grid cuts the axis into equal buckets: v lies in bucket floor(v·Scale) − Origin.
// With a power of two for Scale, nothing is rounded.
type Grid struct {
	Scale   float64
	Origin  float64 // a whole number
	Buckets int     // 1 to 2³⁰
	Abs     bool    // use |v|
}

// Locate returns the bucket of v and how far into it v lies, from 0 to 1.
// NaN and values off the grid get bucket g.Buckets and fraction 0.
func (g Grid) Locate(v float64) (bucket int, fraction float64) {
	return locate(v, g.keep(), g.Scale, g.Origin, g.Buckets)
}

func locate(v float64, keep uint64, scale, origin float64, buckets int) (int, float64) {
	v = float64(math.Float64frombits(math.Float64bits(v)&keep) * scale)
	floor := math.Floor(v)
	if at := floor - origin; at >= 0 && at < float64(buckets) {
		return int(at), v - floor
	}
	return buckets, 0
}

// keep masks the bits of a value that count.
func (g Grid) keep() uint64 {
	if g.Abs {
		return math.MaxInt64
	}
	return math.MaxUint64
}

func (g Grid) check() {
	must(g.Buckets >= 1 && g.Buckets <= 1<<30 && g.Origin == math.Floor(g.Origin),
		"a Grid needs 1 to 2³⁰ buckets and a whole origin")
}

// flagWords is the number of words that hold a flag for each of n values.
func flagWords(n int) int { return (n + flagBits - 1) / flagBits }
