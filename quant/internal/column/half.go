package column

import "math"

// Widen returns the value of a 16-bit float of kind k.
func (k Kind) Widen(bits uint16) float32 {
	if k == BFloat16 {
		return math.Float32frombits(uint32(bits) << 16)
	}
	sign, rest := uint32(bits>>15)<<31, uint32(bits&0x7fff)
	// A float32 has 13 more bits of fraction, and a bias of 127 for 15.
	switch {
	case rest >= 0x7c00: // infinite or NaN
		rest = rest<<13 | 0xff<<23
	case rest >= 0x400: // normal
		rest = rest<<13 + (127-15)<<23
	default: // subnormal, in units of 2⁻²⁴
		rest = math.Float32bits(float32(rest) * 0x1p-24)
	}
	return math.Float32frombits(sign | rest)
}

// Narrow returns the 16-bit float of kind k nearest to v, ties to even. It rounds
// once, which a conversion by way of float32 would not.
func (k Kind) Narrow(v float64) uint16 {
	fraction, bias := 10, 15
	if k == BFloat16 {
		fraction, bias = 7, 127
	}
	sign, infinity := uint16(math.Float64bits(v)>>63)<<15, (2*bias+1)<<fraction
	exponent := max(int(math.Float64bits(v)>>52&0x7ff)-1023, 1-bias)
	switch {
	case math.IsNaN(v):
		return uint16(infinity | 1<<(fraction-1))
	case exponent > bias:
		return sign | uint16(infinity)
	}
	// The leading 1 of steps, and any carry from rounding, add to the exponent.
	steps := int(math.RoundToEven(math.Ldexp(math.Abs(v), fraction-exponent)))
	return sign | uint16((exponent+bias-1)<<fraction+steps)
}
