package sketch

import (
	"math"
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

// single returns the cell of one value. Its weight counts only if weighted.
func single(value uint64, weight float64, weighted bool) cell {
	c := cell{near: value, far: value, count: 1}
	if weighted {
		c.sums[0], c.sums[2] = math.Float64bits(weight), value
	} else {
		c.sums[0] = value & mantissa
		c.sums[3], c.sums[2] = bits.Mul64(value&mantissa, value&mantissa)
	}
	return c
}

// add takes in one value. Its weight counts only if weighted.
func (c *cell) add(value uint64, weight float64, weighted bool) {
	c.near, c.far = min(c.near, value), max(c.far, value)
	c.count++
	if weighted {
		c.setMoments(c.moments().join(moments{weight: points.DoubleDouble{High: weight}, anchor: value}))
		return
	}
	c.addToSum(value & mantissa)
	c.addToSquares(value & mantissa)
}

// addToSum and addToSquares are small enough to be inlined. Their last carries are rare.
func (c *cell) addToSum(m uint64) {
	c.sums[0] += m
	if c.sums[0] < m {
		c.sums[1]++
	}
}

func (c *cell) addToSquares(m uint64) {
	high, low := bits.Mul64(m, m)
	var carry uint64
	c.sums[2], carry = bits.Add64(c.sums[2], low, 0)
	c.sums[3], carry = bits.Add64(c.sums[3], high, carry)
	if carry != 0 {
		c.sums[4]++
	}
}

func (c *cell) join(other *cell, weighted bool) {
	c.near, c.far = min(c.near, other.near), max(c.far, other.far)
	c.count += other.count
	if weighted {
		c.setMoments(c.moments().join(other.moments()))
		return
	}
	a, b := c.powerSums(), other.powerSums()
	c.setPowerSums(powerSums{a.sum.plus(b.sum), a.squares.plus(b.squares)})
}

// powerSums are Σd and Σd², for the distance d of each value from some origin.
type powerSums struct{ sum, squares wide }

// powerSums returns those of a cell without weights, from the mantissa 0.
func (c *cell) powerSums() powerSums {
	return powerSums{wide{c.sums[0], c.sums[1], 0}, wide{c.sums[2], c.sums[3], c.sums[4]}}
}

func (c *cell) setPowerSums(p powerSums) {
	c.sums = [5]uint64{p.sum.low, p.sum.middle, p.squares.low, p.squares.middle, p.squares.high}
}

// fromAbove returns the sums of count values from an origin that is higher by a distance.
// Σ(d−a)² = Σd² − a·(Σd + Σ(d−a)), and in integers that loses nothing.
func (p powerSums) fromAbove(distance, count uint64) powerSums {
	sum := p.sum.minus(wideOf(distance).times(count))
	return powerSums{sum, p.squares.minus(p.sum.plus(sum).times(distance))}
}

// fromBelow undoes fromAbove.
func (p powerSums) fromBelow(distance, count uint64) powerSums {
	sum := p.sum.plus(wideOf(distance).times(count))
	return powerSums{sum, p.squares.plus(p.sum.plus(sum).times(distance))}
}

// fromNear returns the sums of a cell without weights, from its value nearest to 0.
func (c *cell) fromNear() powerSums { return c.powerSums().fromAbove(c.near&mantissa, c.count) }

// exactMoments returns the moments of a cell without weights. The anchor is the mean, rounded to
// the nearest value. Of the squares about it the mean then takes half at most, so little cancels.
func (c *cell) exactMoments() moments {
	count := float64(c.count)
	m := moments{weight: points.DoubleDouble{High: count}, anchor: c.near}
	if c.near == c.far {
		return m
	}
	sums := c.fromNear()
	whole, rest := bits.Div64(sums.sum.middle, sums.sum.low, c.count)
	if rest > c.count/2 {
		whole++
		rest -= c.count
	}
	m.anchor += whole
	m.beyond = float64(int64(rest)) / count
	squares := sums.fromAbove(whole, c.count).squares.float()
	m.variance = max(squares/count-float64(m.beyond*m.beyond), 0)
	return m
}
