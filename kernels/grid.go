package kernels

import "math"

// MaxBuckets is the most that a [Grid] has.
const MaxBuckets = 1 << 20

// flagBits is the number of values that share a word of flags.
const flagBits = 32

// Grid cuts the axis into equal buckets. The position of v is v·Scale − Origin,
// rounded to a multiple of 2⁻³²: its whole part is the bucket.
type Grid struct {
	Scale   float64 // a power of two, from 2⁻⁹⁰⁰ to 2⁹⁰⁰
	Origin  float64 // a whole number, up to 2⁵² in size
	Buckets int     // 1 to MaxBuckets
	Abs     bool    // use |v|
}

// Locate returns the bucket of v and how far into it v lies, from 0 to below 1.
// NaN and values off the grid get bucket g.Buckets and fraction 0.
func (g Grid) Locate(v float64) (bucket int, fraction float64) {
	slot, low := g.fixed().locate(v)
	if slot == uint32(g.Buckets) {
		low = 0
	}
	return int(slot), float64(low) * 0x1p-32
}

// fixedPoint converts to fixed point by adding a magic number, lift. The sum lies in the
// binade whose mantissa has 20 bits for the bucket and 32 for the fraction.
type fixedPoint struct {
	keep           uint64 // masks a value's bits: all of them, or all but the sign
	lift           float64
	first, buckets uint32 // first is the high half of the sum in bucket 0
}

func (g Grid) fixed() fixedPoint {
	// A bucket's width is 1/Scale, and negating the exponent inverts a power of two.
	width := math.Float64frombits(2*1023<<52 - math.Float64bits(g.Scale))
	keep := uint64(math.MaxUint64)
	if g.Abs {
		keep = math.MaxInt64
	}
	return fixedPoint{
		keep:    keep,
		lift:    float64((MaxBuckets - g.Origin) * width),
		first:   uint32(math.Float64bits(MaxBuckets*width) >> 32),
		buckets: uint32(g.Buckets),
	}
}

// locate returns the bucket of v, and its fraction in units of 2⁻³². The subtraction wraps
// below the grid, so one unsigned minimum sends all that is off it to slot f.buckets.
func (f fixedPoint) locate(v float64) (slot, fraction uint32) {
	sum := f.lifted(v)
	return min(uint32(sum>>32)-f.first, f.buckets), uint32(sum)
}

func (f fixedPoint) lifted(v float64) uint64 {
	return math.Float64bits(math.Float64frombits(math.Float64bits(v)&f.keep) + f.lift)
}

func (g Grid) check() {
	must(g.Buckets >= 1 && g.Buckets <= MaxBuckets &&
		g.Origin == math.Floor(g.Origin) && math.Abs(g.Origin) <= 0x1p52 &&
		g.Scale >= 0x1p-900 && g.Scale <= 0x1p900 &&
		math.Float64bits(g.Scale)<<12 == 0, // a power of two has an empty mantissa
		"a field of the Grid is out of range")
}

// flagWords is the number of words that hold a flag for each of n values.
func flagWords(n int) int { return (n + flagBits - 1) / flagBits }
