package quant

import (
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// levelCost is the exact cost of the values in (a, b) between two neighbouring
// levels, of which either may be infinite for the median.
func (p problem) levelCost(o Objective, a, b float64) *big.Rat {
	sum := new(big.Rat)
	for i, v := range p.x {
		if v <= a || v >= b || p.weight(i) == 0 {
			continue
		}
		var distances []*big.Rat
		for _, level := range []float64{a, b} {
			if !math.IsInf(level, 0) {
				d := rat(v)
				distances = append(distances, d.Abs(d.Sub(d, rat(level))))
			}
		}
		term := slices.MinFunc(distances, (*big.Rat).Cmp)
		if o == Stochastic {
			term = term.Mul(distances[0], distances[1])
		}
		sum.Add(sum, term.Mul(term, rat(p.weight(i))))
	}
	return sum
}

func (p problem) costOfLevels(o Objective, levels []float64) *big.Rat {
	sum, edges := new(big.Rat), slices.Concat([]float64{math.Inf(-1)}, levels, []float64{math.Inf(1)})
	for i, b := range edges[1:] {
		sum.Add(sum, p.levelCost(o, edges[i], b))
	}
	return sum
}

// bestLevels tries every choice of k input values.
func (p problem) bestLevels(o Objective, chosen, rest []float64, k int) (least *big.Rat) {
	if k == 0 {
		if o == Stochastic && len(rest) > 0 {
			return nil
		}
		return p.costOfLevels(o, chosen)
	}
	for i := 0; i+k <= len(rest) && (i == 0 || o == Median || len(chosen) > 0); i++ {
		cost := p.bestLevels(o, append(chosen, rest[i]), rest[i+1:], k-1)
		if least == nil || cost != nil && cost.Cmp(least) < 0 {
			least = cost
		}
	}
	return least
}

func TestObjectivesMatchBruteForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(t, 1, 9, 4, len(weightShapes))
		p.zero = false
		p.symmetric = false
		p.k = p.k + 1
		positions, _ := p.line()
		for _, o := range []Objective{Median, Stochastic} {
			book, err := Fit(p.x, p.k, p.options(WithObjective(o))...)
			require.NoError(t, err)
			requireSound(t, p, book)
			require.Subset(t, append(positions, 0), book.Levels)
			require.Len(t, book.Levels, min(p.k, len(positions)))
			cost, optimum := p.costOfLevels(o, book.Levels), p.bestLevels(o, nil, positions, len(book.Levels))
			require.LessOrEqual(t, cost.Cmp(optimum.Mul(optimum, rat(1+1e-10))), 0, o)
			if !math.IsInf(positions[len(positions)-1]-positions[0], 0) {
				want, _ := cost.Float64()
				requireNear(t, want, book.Cost, 1e-10)
			}
		}
	})
}

// plainOptimum is the quadratic table over levels, in float64, for input of ordinary scale.
func plainOptimum(o Objective, x, w []float64, k int) float64 {
	n := len(x)
	best := make([][]float64, n)
	for i := range best {
		best[i] = slices.Repeat([]float64{math.Inf(1)}, k)
		if i == 0 || o == Median {
			best[i][0] = 0
			for t := range i {
				best[i][0] += w[t] * (x[i] - x[t])
			}
		}
		for j := range i {
			cost := 0.0
			for t := j + 1; t < i; t++ {
				if o == Median {
					cost += w[t] * min(x[t]-x[j], x[i]-x[t])
				} else {
					cost += w[t] * (x[t] - x[j]) * (x[i] - x[t])
				}
			}
			for c := 1; c < k; c++ {
				best[i][c] = min(best[i][c], best[j][c-1]+cost)
			}
		}
	}
	least := best[n-1][k-1]
	for i := 0; i < n && o == Median; i++ {
		cost := best[i][k-1]
		for t := i; t < n; t++ {
			cost += w[t] * (x[t] - x[i])
		}
		least = min(least, cost)
	}
	return least
}

func TestObjectivesMatchAPlainTable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(t, 30, 80, 20, 5)
		p.zero = false
		p.symmetric = false
		p.k = p.k + 1
		x, before := p.line()
		if len(x) <= p.k || x[len(x)-1]-x[0] > 1e100 {
			return
		}
		w := make([]float64, len(x))
		for i := range w {
			w[i], _ = before[i+1].minus(before[i])[0].Float64()
		}
		for _, o := range []Objective{Median, Stochastic} {
			book, err := Fit(p.x, p.k, p.options(WithObjective(o))...)
			require.NoError(t, err)
			requireNear(t, plainOptimum(o, x, w, p.k), book.Cost, 1e-10)
		}
	})
}

// Even values have closed forms, and are large enough for the coarse first search.
func TestObjectivesOnEvenValues(t *testing.T) {
	x := sample(t, "even", 7*1001)
	book, err := Fit(x, 7, WithObjective(Median))
	require.NoError(t, err)
	require.InEpsilon(t, 7*500*501, book.Cost, 1e-12)
	book, err = Fit(append(x, 7*1001), 8, WithObjective(Stochastic))
	require.NoError(t, err)
	require.InEpsilon(t, 7*1000*1001*1002/6.0, book.Cost, 1e-12)
}

// Each of these makes the sums about a block's anchor far larger than any cost.
func TestMediansOfLopsidedInput(t *testing.T) {
	skipIfShort(t)
	const half, far = 150_000, 0x1p40
	x := sample(t, "even", 2*half+1)
	one := float64(half) * (half + 1)
	shifted := slices.Clone(x)
	for i := range shifted {
		shifted[i] += far
	}
	heavy := append(slices.Repeat([]float64{1}, len(x)), 1e15)
	for name, c := range map[string]struct {
		x, w []float64
		want float64
	}{
		"two groups":  {slices.Concat(x, shifted), nil, 2 * one},
		"far outlier": {append(x[:len(x):len(x)], -far), nil, one},
		// The outlier costs less than a second level saves.
		"near outlier": {append(x[:len(x):len(x)], 5e9), nil, 0},
		"heavy point":  {append(x[:len(x):len(x)], -1e6), heavy, one},
	} {
		book, err := Fit(c.x, 2, WithWeights(c.w), WithObjective(Median))
		require.NoError(t, err, name)
		if c.want == 0 {
			require.InDelta(t, half, book.Counts[0], 2)
			continue
		}
		require.InEpsilon(t, c.want, book.Cost, 1e-12, name)
	}
}

func TestObjectiveRefusals(t *testing.T) {
	x := []float64{1, 2, 3}
	require.ErrorIs(t, FitInto(nil, nil, x, 1, WithObjective(Stochastic)), ErrLevels)
	require.ErrorContains(t, FitInto(nil, nil, x, 3, WithObjective(Median), WithZero()), "no level at zero")
	require.ErrorContains(t, FitInto(nil, nil, x, 3, WithObjective(9)), "Objective(9)")
	_, err := NewSketch(2, WithObjective(Median))
	require.ErrorContains(t, err, "mean objective")
}

func TestStochasticCodesAreUnbiasedAndSeeded(t *testing.T) {
	book := &Codebook{Levels: []float64{-1, 0, 3}, Thresholds: []float64{-0.5, 1.5}}
	const draws = 20_000
	codes := make([]uint8, draws)
	again := make([]uint8, draws)
	back := make([]float64, draws)
	for v, want := range map[float64]float64{
		-0.25: -0.25, 0: 0, 2: 2, 3: 3, -1: -1, 9: 3, math.Inf(-1): -1, math.NaN(): -1,
	} {
		x := slices.Repeat([]float64{v}, draws)
		require.NoError(t, EncodeStochastic(codes, x, book, 1))
		require.NoError(t, Decode(back, codes, book))
		sum, onLevel := 0.0, slices.Contains(book.Levels, want)
		for _, level := range back {
			sum += level
		}
		require.InDelta(t, want, sum/draws, 0.04)
		require.Equal(t, onLevel, slices.Min(codes) == slices.Max(codes))
		for seed, same := range map[uint64]bool{1: true, 2: onLevel} {
			require.NoError(t, EncodeStochastic(again, x, book, seed))
			require.Equal(t, same, slices.Equal(codes, again))
		}
	}
}
