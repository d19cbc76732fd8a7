// Package extended is float64 arithmetic with an exponent that neither overflows nor
// underflows. A result has the digits that float64 gives where that stays in range, so
// multiplying the input by a power of two changes only exponents.
package extended

import "math"

// Float is frac·2^exp. The fraction is 0, or a few octaves from 1.
type Float struct {
	frac float64
	exp  int
}

// Of returns v. Unlike math.Frexp, it is small enough to be inlined.
func Of(v float64) Float {
	const exponentBits = 0x7ff << 52
	// With a bias of 1022, the fraction lies from ½ up to 1. A subnormal is scaled up first.
	bits, bias := math.Float64bits(v), 1022
	if bits&exponentBits == 0 {
		bits, bias = math.Float64bits(v*0x1p64), 1022+64
	}
	if v-v != 0 || v == 0 { // not finite, or 0
		return Float{frac: v}
	}
	return Float{math.Float64frombits(bits&^exponentBits | 1022<<52), int(bits>>52&0x7ff) - bias}
}

// Distance returns |a − b|, also where float64 cannot hold it.
func Distance(a, b float64) Float {
	if d := math.Abs(a - b); d <= math.MaxFloat64 {
		return Of(d)
	}
	return Of(math.Abs(float64(a/2) - float64(b/2))).Scaled(1)
}

// Float64 rounds a to the range of float64: to 0 or an infinity if need be.
func (a Float) Float64() float64 { return math.Ldexp(a.frac, a.exp) }

// Cost is [Float.Float64] for a cost, which must not look like none unless it is none.
func (a Float) Cost() float64 {
	if a.frac == 0 {
		return 0
	}
	return max(a.Float64(), math.SmallestNonzeroFloat64)
}

// IsZero reports whether a is exactly 0.
func (a Float) IsZero() bool { return a.frac == 0 }

// Exponent returns floor(log₂ |a|), for an a that is not 0.
func (a Float) Exponent() int { return Of(a.frac).exp + a.exp - 1 }

// Scaled returns a·2^e.
func (a Float) Scaled(e int) Float { return Float{a.frac, a.exp + e} }

// Times returns a·b.
func (a Float) Times(b Float) Float { return Float{float64(a.frac * b.frac), a.exp + b.exp} }

// Over returns a/b.
func (a Float) Over(b Float) Float { return Float{a.frac / b.frac, a.exp - b.exp} }

// Plus returns a+b.
func (a Float) Plus(b Float) Float {
	if a.frac == 0 || b.frac != 0 && b.exp > a.exp {
		a, b = b, a
	}
	return Of(a.frac + shifted(b.frac, b.exp-a.exp)).Scaled(a.exp)
}

// Sqrt returns √a.
func (a Float) Sqrt() Float {
	odd := a.exp & 1
	return Float{math.Sqrt(a.frac * float64(1+odd)), (a.exp - odd) / 2}
}

// Log returns ln a.
func (a Float) Log() float64 {
	e := a.Exponent()
	return math.Log(a.Scaled(-e).Float64()) + float64(float64(e)*math.Ln2)
}

// shifted returns frac·2^e for an e up to 0, or 0 where that is lost in any sum with 1.
func shifted(frac float64, e int) float64 {
	const negligible = -200 // well past the 106 bits of a compensated sum
	if e < negligible || frac == 0 {
		return 0
	}
	return float64(frac * math.Float64frombits(uint64(1023+e)<<52))
}

// Sum is a compensated sum (Kahan–Babuška–Neumaier) of terms that are not negative. Its value
// is the double-double high+low, times 2^exp.
type Sum struct {
	high, low float64
	exp       int
}

// Add takes in a term.
func (s *Sum) Add(term Float) {
	switch {
	case term.frac == 0:
		return
	case s.high == 0:
		s.exp = term.exp
	case term.exp > s.exp:
		s.high, s.low = shifted(s.high, s.exp-term.exp), shifted(s.low, s.exp-term.exp)
		s.exp = term.exp
	}
	v := shifted(term.frac, term.exp-s.exp)
	high := s.high + v // Knuth's TwoSum finds what this rounds away
	taken := high - s.high
	s.low += (s.high - (high - taken)) + (v - taken)
	s.high = high
}

// Total returns the sum so far.
func (s *Sum) Total() Float { return Of(s.high + s.low).Scaled(s.exp) }
