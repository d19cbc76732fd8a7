package quant

import (
	"math"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

var objectives = []Objective{Mean, Median, Stochastic}

// drawExtreme draws values at one or two scales from 10⁻³⁰⁰ to 10³⁰⁸, or spread over all of
// them, with no weights or with a few that dwarf the rest by up to 10³⁰⁰.
func drawExtreme(t *rapid.T, minN, maxN, maxK int) problem {
	r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 1))
	n := minN + r.IntN(maxN-minN+1)
	scale := func() float64 { return []float64{1, 1, 1e-300, 1e308, math.Pow10(r.IntN(609) - 300)}[r.IntN(5)] }
	shape := []func() float64{
		func() float64 { return 3.4*r.Float64() - 1.7 },
		func() float64 { return math.Ldexp(float64(r.IntN(3*n)), -bits.Len(uint(3*n))) },
		func() float64 { return float64(r.IntN(3))/2 + r.Float64()*1e-9 },
	}[r.IntN(3)]
	usual := scale()
	rare := scale()
	share := []float64{0, 0, 2 / float64(n), 0.5}[r.IntN(4)]
	spread := r.IntN(8) == 0
	p := problem{x: make([]float64, n), k: 2 + r.IntN(maxK-1)}
	for i := range p.x {
		switch {
		case spread:
			p.x[i] = shape() * math.Pow10(r.IntN(609)-300)
		case r.Float64() < share:
			p.x[i] = shape() * rare
		default:
			p.x[i] = shape() * usual
		}
	}
	if r.IntN(4) > 0 {
		p.w = drawDwarfing(r, n)
	}
	return p
}

func drawDwarfing(r *rand.Rand, n int) []float64 {
	most := []int{20, 40, 300}[r.IntN(3)]
	light := math.Pow10([]int{0, 0, -most, -r.IntN(300)}[r.IntN(4)])
	w, whole := make([]float64, n), r.IntN(2) == 0
	for i := range w {
		w[i] = light
		if !whole {
			w[i] *= 0.1 + r.Float64()
		}
	}
	heavy, alike := math.Pow10(r.IntN(most+1)), r.IntN(2) == 0
	for range 1 + r.IntN(5) {
		if !alike {
			heavy = math.Pow10(r.IntN(most + 1))
		}
		w[r.IntN(n)] = light * heavy
	}
	return w
}

// requireBestLevels checks a fit of medians or stochastic levels, and the errors that it reports.
func requireBestLevels(t require.TestingT, p problem, objective Objective) {
	book, err := Fit(p.x, p.k, p.options(WithObjective(objective))...)
	require.NoError(t, err)
	requireSound(t, p, book)
	oracle, positions := newLevelOracle(p, objective)
	require.Len(t, book.Levels, min(p.k, len(positions)))
	var levels []int
	for _, level := range book.Levels {
		at, found := slices.BinarySearch(positions, level)
		require.True(t, found, "level %v is no input value", level)
		levels = append(levels, at)
	}
	cost, optimum := oracle.cost(levels), oracle.optimum(len(levels))
	require.GreaterOrEqual(t, cost.Cmp(optimum), 0, "the oracle is beaten")
	if cost.Cmp(exactFloat().Mul(optimum, big.NewFloat(1+1e-12))) > 0 {
		require.Fail(t, "not optimal", "%v: %.17g against %.17g", objective, cost, optimum)
	}
	requireReported(t, cost, book.Cost)

	sse := exactFloat()
	for i, v := range p.x {
		d := exactFloat().Sub(big.NewFloat(v), big.NewFloat(book.Levels[codeOf(book, v)]))
		sse.Add(sse, d.Mul(d.Mul(d, d), big.NewFloat(p.weight(i))))
	}
	requireReported(t, sse, book.SSE)
}

func requireReported(t require.TestingT, exact *big.Float, reported float64) {
	want, _ := exact.Float64()
	requireNear(t, want, reported, 1e-12)
	require.Equal(t, math.IsInf(want, 0), math.IsInf(reported, 0))
	require.Equal(t, exact.Sign() == 0, reported == 0)
}

func TestSmallExtremesMatchExactArithmetic(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawExtreme(t, 2, 16, 7)
		requireBestLevels(t, p, Median)
		requireBestLevels(t, p, Stochastic)

		p.x = p.x[:min(len(p.x), 9)] // big.Rat is slow on such numbers
		if p.w != nil {
			p.w = p.w[:len(p.x)]
		}
		p.symmetric = rapid.IntRange(0, 3).Draw(t, "symmetric") == 0
		p.zero = !p.symmetric && rapid.IntRange(0, 3).Draw(t, "zero") == 0
		book, err := Fit(p.x, p.k, p.options()...)
		require.NoError(t, err)
		requireOptimal(t, p, book, p.optimum())
		requireReported(t, exactFloat().SetRat(p.cost(book)), book.SSE)
	})
}

func TestLongerExtremesMatchExactArithmetic(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawExtreme(t, 17, 80, 12)
		requireBestLevels(t, p, rapid.SampledFrom([]Objective{Median, Stochastic}).Draw(t, "objective"))
	})
}

func TestEveryShapeOfMediansAndStochasticLevels(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(t, 10, 60, 12, len(weightShapes))
		p.zero = false
		p.symmetric = false
		p.k = p.k + 1
		requireBestLevels(t, p, rapid.SampledFrom([]Objective{Median, Stochastic}).Draw(t, "objective"))
	})
}

// These are long enough for the coarse first search, and for queues of many pages.
func TestLargeExtremesMatchExactArithmetic(t *testing.T) {
	skipIfShort(t)
	draw := rapid.Custom(func(t *rapid.T) problem { return drawExtreme(t, 1700, 2200, 3) })
	for seed := range 12 {
		requireBestLevels(t, draw.Example(seed), objectives[1+seed%2])
	}
}

func TestLargeExtremeMeansAgreeWithSorting(t *testing.T) {
	skipIfShort(t)
	rapid.Check(t, func(t *rapid.T) {
		p := drawExtreme(t, 8200, 9000, 12)
		book, err := Fit(p.x, p.k, p.options()...)
		if err != nil {
			require.ErrorContains(t, err, "weights that span over 2⁶⁰⁰ on gaps that span over 2⁹⁰")
			return
		}
		requireAsSorted(t, p, book)
	})
}

// No size limit applies to weights alone: these are far past that of exact arithmetic.
func TestDwarfingWeightsAtAnySize(t *testing.T) {
	skipIfShort(t)
	const step = 50_000
	x := sample(t, "even", 6*step+1)
	for _, heavy := range []float64{1e17, 1e100, 1e300} {
		w := slices.Repeat([]float64{1}, len(x))
		for i, v := range x {
			if v == 0 || v == 4*step || v == 6*step {
				w[i] = heavy
			}
		}
		for objective, want := range map[Objective]float64{
			Median:     3 * step * step,
			Stochastic: step * (4*step*step - 1),
		} {
			book, err := Fit(x, 4, WithWeights(w), WithObjective(objective))
			require.NoError(t, err)
			require.Equal(t, []float64{0, 2 * step, 4 * step, 6 * step}, book.Levels)
			require.InEpsilon(t, want, book.Cost, 1e-12)
		}
	}
}

func TestWhatNeedsExactArithmeticIsRefusedPastItsLimit(t *testing.T) {
	x := append(sample(t, "even", 70_000), 0)
	for i := range x {
		x[i] *= 1e-300
	}
	x[0] = 1e300
	for _, objective := range objectives[1:] {
		_, err := Fit(x, 9, WithObjective(objective))
		require.ErrorIs(t, err, ErrTooLarge)
	}
}

func TestTwoDwarfingWeightsLeaveTheMedianExact(t *testing.T) {
	x := []float64{1, 12, 15, 16, 17, 20, 23, 25, 28, 29, 31, 33, 34, 38}
	w := []float64{1e17, 1, 1, 1, 1, 1, 1e17, 1, 1, 1, 1, 1, 1000, 1}
	for k, want := range map[int]float64{4: 29, 5: 19} {
		book, err := Fit(x, k, WithWeights(w), WithObjective(Median))
		require.NoError(t, err)
		require.Equal(t, want, book.Cost)
	}
}

func TestCostsOfDistancesThatOverflow(t *testing.T) {
	x, w := []float64{-1.7e308, -1.69e308, 1.6e308, 1.7e308}, []float64{1, 0, 1e-310, 1}
	book, err := Fit(x, 2, WithWeights(w), WithObjective(Stochastic))
	require.NoError(t, err)
	require.InEpsilon(t, 3.3e305, book.Cost, 1e-9)
}

// The light value's weight underflows beside the heavy one's, yet it has all the error.
func TestSquaredErrorOfWeightsBeyondFloat64(t *testing.T) {
	x, w := []float64{0, 0x1p600}, []float64{0x1p1000, 0x1p-1070}
	for _, constraint := range []Option{{}, WithZero()} {
		book, err := Fit(x, 1, WithWeights(w), constraint)
		require.NoError(t, err)
		require.Equal(t, 0x1p130, book.SSE)
	}
}

func TestPruningLosesNoExtremeOptimum(t *testing.T) {
	skipIfShort(t)
	rapid.Check(t, func(t *rapid.T) {
		p := drawExtreme(t, 250, 400, 12)
		want, err := Fit(p.x, p.k, p.options(WithMethod(Quadratic))...)
		require.NoError(t, err)
		book, err := Fit(p.x, p.k, p.options()...)
		require.NoError(t, err)
		requireNear(t, want.SSE, book.SSE, 1e-12)
	})
}
