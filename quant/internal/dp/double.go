package dp

import "math"

// double is a number in two parts, with twice the digits of a float64.
type double struct{ high, low float64 }

func (a double) value() float64 { return a.high + a.low }

func (a double) plus(b double) double {
	high := a.high + b.high
	taken := high - a.high
	low := (a.high - (high - taken)) + (b.high - taken) + (a.low + b.low)
	sum := high + low
	return double{sum, low - (sum - high)}
}

func (a double) minus(b double) double { return a.plus(double{-b.high, -b.low}) }

// times relies on math.FMA, which gives the same bits on every target.
func (a double) times(b double) double {
	high := float64(a.high * b.high)
	return double{high, math.FMA(a.high, b.high, -high) + (float64(a.high*b.low) + float64(a.low*b.high))}
}
