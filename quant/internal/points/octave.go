package points

import "math"

// This file scales by powers of two, which rounds nothing. An octave is a factor of two.

const (
	exponentBias = 1023
	// leastExponent is that of the least subnormal number, and infiniteExponent that of +Inf.
	leastExponent    = -1074
	infiniteExponent = 1024
)

// Exponent returns floor(log₂ v) for v > 0, and 1024 for +Inf.
func Exponent(v float64) int {
	if v < 0x1p-1022 { // subnormal, until it is scaled up
		return int(math.Float64bits(v*0x1p64)>>52) - exponentBias - 64
	}
	return int(math.Float64bits(v)>>52) - exponentBias
}

// Power returns 2 to the power e, with e held to ±1000, so that the result is a normal number.
func Power(e int) float64 {
	return math.Float64frombits(uint64(min(max(e, -1000), 1000)+exponentBias) << 52)
}

// Scaler multiplies by a power of two that float64 may not hold, in two steps.
type Scaler struct{ first, second float64 }

// By returns the Scaler for 2 to the power e.
func By(e int) Scaler { return Scaler{Power(e / 2), Power(e - e/2)} }

// Of returns v scaled.
func (s Scaler) Of(v float64) float64 { return float64(v * s.first * s.second) }

// Gap returns hi−lo scaled, also where the difference itself overflows.
func (s Scaler) Gap(lo, hi float64) float64 {
	if math.Abs(hi-lo) > math.MaxFloat64 {
		return s.Of(hi) - s.Of(lo)
	}
	return s.Of(hi - lo)
}

// Octaves counts positive numbers by their exponent.
type Octaves [infiniteExponent - leastExponent + 1]int32

// Add counts v.
func (o *Octaves) Add(v float64) {
	if v > 0 {
		o[Exponent(v)-leastExponent]++
	}
}

// Largest returns the exponent of the n-th largest number.
func (o *Octaves) Largest(n int) int {
	at := len(o) - 1
	for ; at > 0 && n > int(o[at]); at-- {
		n -= int(o[at])
	}
	return at + leastExponent
}
