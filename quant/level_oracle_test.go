package quant

import (
	"math/big"
	"slices"
	"sort"
)

// exactFloat is a rational number whose denominator is a power of two. It holds any sum of
// products of three float64 values, and is far quicker than a big.Rat.
func exactFloat() *big.Float { return new(big.Float).SetPrec(6500) }

// levelOracle finds the least cost of levels that are input values, without rounding.
type levelOracle struct {
	objective Objective
	x         []*big.Float
	before    [][3]*big.Float // Σ w, Σ w·x and Σ w·x² of the points before each
}

func newLevelOracle(p problem, objective Objective) (*levelOracle, []float64) {
	weights := map[float64][]float64{}
	var positions []float64
	for i, v := range p.x {
		if p.weight(i) > 0 {
			positions, weights[v] = append(positions, v), append(weights[v], p.weight(i))
		}
	}
	slices.Sort(positions)
	positions = slices.Compact(positions)
	o := &levelOracle{objective: objective}
	sums := [3]*big.Float{exactFloat(), exactFloat(), exactFloat()}
	o.before = append(o.before, sums)
	for _, v := range positions {
		for _, w := range weights[v] {
			term := exactFloat().SetFloat64(w)
			for power := range sums {
				sums[power] = exactFloat().Add(sums[power], term)
				term.Mul(term, big.NewFloat(v))
			}
		}
		o.x, o.before = append(o.x, big.NewFloat(v)), append(o.before, sums)
	}
	return o, positions
}

func (o *levelOracle) sum(power, lo, hi int) *big.Float {
	return exactFloat().Sub(o.before[hi][power], o.before[lo][power])
}

// distance is Σ w·|x − level| over the points from lo up to hi, which lie to one side of it.
func (o *levelOracle) distance(lo, hi, level int) *big.Float {
	d := exactFloat().Mul(o.sum(0, lo, hi), o.x[level])
	return d.Abs(d.Sub(d, o.sum(1, lo, hi)))
}

// between is the cost of the points between two neighbouring levels. −1 and the number
// of points stand for no level.
func (o *levelOracle) between(a, b int) *big.Float {
	n := len(o.x)
	switch {
	case o.objective == Stochastic && (a < 0 && b > 0 || b == n && a < n-1):
		return exactFloat().SetInf(false)
	case a < 0:
		return o.distance(0, b, b)
	case b == n:
		return o.distance(a, n, a)
	}
	ends := exactFloat().Add(o.x[a], o.x[b])
	if o.objective == Median {
		ends.SetMantExp(ends, -1)
		cut := sort.Search(n, func(i int) bool { return o.x[i].Cmp(ends) > 0 })
		return ends.Add(o.distance(a, cut, a), o.distance(cut, b, b))
	}
	product := exactFloat().Mul(o.x[a], o.x[b])
	cost := ends.Mul(ends, o.sum(1, a, b))
	cost.Sub(cost, product.Mul(product, o.sum(0, a, b)))
	return cost.Sub(cost, o.sum(2, a, b))
}

func (o *levelOracle) cost(levels []int) *big.Float {
	cost, a := exactFloat(), -1
	for _, b := range append(levels, len(o.x)) {
		cost.Add(cost, o.between(a, b))
		a = b
	}
	return cost
}

// optimum fills a row for each further level, by divide and conquer on the level before.
func (o *levelOracle) optimum(k int) *big.Float {
	n := len(o.x)
	row := make([]*big.Float, n+1)
	for b := range n {
		row[b] = o.between(-1, b)
	}
	for c := 1; c <= k; c++ {
		next := make([]*big.Float, n+1)
		var fill func(lo, hi, first, last int)
		fill = func(lo, hi, first, last int) {
			if lo > hi {
				return
			}
			b, best := (lo+hi)/2, first
			for a := first; a <= min(last, b-1); a++ {
				cost := o.between(a, b)
				cost.Add(cost, row[a])
				if next[b] == nil || cost.Cmp(next[b]) < 0 {
					next[b], best = cost, a
				}
			}
			fill(lo, b-1, first, best)
			fill(b+1, hi, best, last)
		}
		if c < k {
			fill(c, n-1, c-1, n-1)
		} else {
			fill(n, n, c-1, n-1)
		}
		row = next
	}
	return row[n]
}
