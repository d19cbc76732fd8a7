package sketch

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"

	"github.com/condense-go/condense/quant/internal/points"
)

const (
	mantissaBits = 52
	mantissa     = 1<<mantissaBits - 1
	signBit      = 1 << 63
)

// cell sums values of one sign and exponent, by their bits.
type cell struct {
	near, far uint64 // the values nearest to 0 and farthest from it
	count     uint64
	// Without weights, sums is exact: two words of Σ mantissa and three of
	// Σ mantissa², low words first. With weights it holds the fields of moments.
	sums [5]uint64
}

// moments are the weight, mean and variance of a cell's values. Lengths are in units of the
// last place of their exponent, so they are differences of the values' bits.
type moments struct {
	weight   points.DoubleDouble
	anchor   uint64  // a heavy value
	beyond   float64 // from the anchor to the mean
	variance float64
}

func (c *cell) moments() moments {
	f := math.Float64frombits
	return moments{points.DoubleDouble{High: f(c.sums[0]), Low: f(c.sums[1])}, c.sums[2], f(c.sums[3]), f(c.sums[4])}
}

func (c *cell) setMoments(w moments) {
	b := math.Float64bits
	c.sums = [5]uint64{b(w.weight.High), b(w.weight.Low), w.anchor, b(w.beyond), b(w.variance)}
}

// join is the pairwise update of Chan, Golub and LeVeque, which for one value is Welford's.
// It measures from the heavier side, so that rounding is in proportion to the result.
func (a moments) join(b moments) moments {
	if b.weight.High > a.weight.High {
		a, b = b, a
	}
	if b.weight.High == 0 {
		return a
	}
	a.weight = a.weight.Plus(b.weight.High)
	a.weight.Low += b.weight.Low
	share := (b.weight.High + b.weight.Low) / (a.weight.High + a.weight.Low)
	apart := float64(int64(b.anchor-a.anchor)) + (b.beyond - a.beyond)
	step := float64(share * apart)
	a.beyond += step
	a.variance = float64((1-share)*(a.variance+float64(step*apart))) + float64(share*b.variance)
	return a
}

// addSums adds exact sums. Fewer than 2⁶⁴ values cannot overflow them.
func (c *cell) addSums(low, high, squaresLow, squaresMiddle, squaresHigh uint64) {
	var carry uint64
	c.sums[0], carry = bits.Add64(c.sums[0], low, 0)
	c.sums[1], _ = bits.Add64(c.sums[1], high, carry)
	c.sums[2], carry = bits.Add64(c.sums[2], squaresLow, 0)
	c.sums[3], carry = bits.Add64(c.sums[3], squaresMiddle, carry)
	c.sums[4], _ = bits.Add64(c.sums[4], squaresHigh, carry)
}

func (c *cell) join(other *cell, weighted bool) {
	c.near, c.far = min(c.near, other.near), max(c.far, other.far)
	c.count += other.count
	if weighted {
		c.setMoments(c.moments().join(other.moments()))
	} else {
		s := &other.sums
		c.addSums(s[0], s[1], s[2], s[3], s[4])
	}
}

// exact is scratch space for turning exact sums into a mean and a variance.
type exact struct{ count, sum, squares, whole, rest big.Int }

// moments returns those of a cell without weights. In integers, count·Σx² − (Σx)² loses nothing.
func (e *exact) moments(c *cell) moments {
	w := moments{weight: points.DoubleDouble{High: float64(c.count)}, anchor: c.near}
	if c.near == c.far {
		return w
	}
	e.count.SetUint64(c.count)
	setWords(&e.sum, c.sums[:2])
	setWords(&e.squares, c.sums[2:])
	e.whole.QuoRem(&e.sum, &e.count, &e.rest)
	w.anchor = min(max(c.near&^mantissa|e.whole.Uint64()&mantissa, c.near), c.far)
	w.beyond = float64(e.rest.Uint64()) / w.weight.High
	e.rest.Mul(&e.squares, &e.count)
	e.whole.Mul(&e.sum, &e.sum)
	spread, _ := e.rest.Sub(&e.rest, &e.whole).Float64()
	w.variance = max(spread, 0) / w.weight.High / w.weight.High
	return w
}

// setWords sets z to up to three words, the low one first.
func setWords(z *big.Int, words []uint64) {
	var buf [24]byte
	for i, word := range words {
		binary.BigEndian.PutUint64(buf[16-8*i:], word)
	}
	z.SetBytes(buf[:])
}
