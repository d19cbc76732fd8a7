package quant

import (
	"cmp"
	"flag"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/condense-go/condense/internal/synth"
)

func TestMain(m *testing.M) {
	flag.Parse()
	checks := "200"
	if testing.Short() {
		checks = "50" // of which rapid then runs a fifth
	}
	for name, value := range map[string]string{
		"rapid.seed":       cmp.Or(os.Getenv("RAPID_SEED"), "1"),
		"rapid.checks":     cmp.Or(os.Getenv("RAPID_CHECKS"), checks),
		"rapid.nofailfile": "true",
	} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func sample(t testing.TB, name string, n int) []float64 {
	x, err := synth.Values(name, n, 1)
	require.NoError(t, err)
	return x
}

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("too slow for -short")
	}
}

var valueShapes = []func(r *rand.Rand) float64{
	(*rand.Rand).NormFloat64,
	func(r *rand.Rand) float64 { return float64(r.IntN(12) - 4) },
	func(r *rand.Rand) float64 { return float64(r.IntN(4000)) / 8 },
	func(r *rand.Rand) float64 { return 1e9 + r.NormFloat64() },
	func(r *rand.Rand) float64 { return -1e15 + float64(r.IntN(40))/8 },
	func(r *rand.Rand) float64 { return float64(r.IntN(2)*50-25) + r.NormFloat64() },
	func(r *rand.Rand) float64 { return r.NormFloat64() / r.NormFloat64() },
	func(r *rand.Rand) float64 { return math.Exp(4 * r.NormFloat64()) },
	func(r *rand.Rand) float64 { return math.Copysign(0, r.NormFloat64()) },
	func(r *rand.Rand) float64 { return 1 + float64(r.IntN(9))*0x1p-52 },
	func(r *rand.Rand) float64 { return r.NormFloat64() * 1e-200 },
	func(r *rand.Rand) float64 { return float64(r.IntN(9)-4) * math.SmallestNonzeroFloat64 },
	func(r *rand.Rand) float64 { return (2*r.Float64() - 1) * math.MaxFloat64 },
	func(r *rand.Rand) float64 { return math.Ldexp(r.Float64()-0.5, r.IntN(2000)-1000) },
}

var weightShapes = []func(r *rand.Rand) float64{
	nil,
	nil,
	(*rand.Rand).Float64,
	func(r *rand.Rand) float64 { return float64(r.IntN(3)) },
	func(r *rand.Rand) float64 { return math.Pow(10, 18*r.Float64()) },
	func(r *rand.Rand) float64 { return r.Float64() * 1e-310 },
	func(r *rand.Rand) float64 { return r.Float64() * math.MaxFloat64 },
	func(r *rand.Rand) float64 { return math.Ldexp(1, r.IntN(1800)-900) },
}

// drawProblem mixes two shapes of value, the second often as a few outliers.
func drawProblem(t *rapid.T, minN, maxN, maxK, weightKinds int) problem {
	r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	n := minN + r.IntN(maxN-minN+1)
	first, second := valueShapes[r.IntN(len(valueShapes))], valueShapes[r.IntN(len(valueShapes))]
	share := []float64{0, 0, 2 / float64(n), 0.02, 0.5}[r.IntN(5)]
	p := problem{x: make([]float64, n), k: 1 + r.IntN(maxK), symmetric: r.IntN(3) == 0}
	p.zero = r.IntN(3) == 0 && (!p.symmetric || p.k%2 == 1)
	for i := range p.x {
		p.x[i] = first(r)
		if r.Float64() < share {
			p.x[i] = second(r)
		}
	}
	if r.IntN(6) == 0 {
		slices.Sort(p.x)
	}
	weigh := weightShapes[r.IntN(weightKinds)]
	if weigh != nil {
		p.w = make([]float64, n)
		for i := range p.w {
			p.w[i] = weigh(r)
		}
		p.w[0] = cmp.Or(p.w[0], 1)
	}
	return p
}

// requireSound checks all that a codebook promises but optimality.
func requireSound(t require.TestingT, p problem, book *Codebook) {
	require.NoError(t, book.checkWhole())
	require.LessOrEqual(t, len(book.Levels), p.k)
	counts := make([]int64, len(book.Levels))
	least := slices.Clone(book.Levels)
	greatest := slices.Clone(book.Levels)
	for _, v := range p.x {
		c := codeOf(book, v)
		counts[c]++
		if counts[c] == 1 {
			least[c], greatest[c] = v, v
		}
		least[c], greatest[c] = min(least[c], v), max(greatest[c], v)
	}
	require.Equal(t, counts, book.Counts)
	require.Equal(t, least, book.Min)
	require.Equal(t, greatest, book.Max)
	if p.pinned() {
		require.Contains(t, book.Levels, 0.0)
	}
	for i, level := range book.Levels {
		if p.symmetric && level != -book.Levels[len(book.Levels)-1-i] {
			require.Fail(t, "levels are not symmetric", book.Levels)
		}
	}
}

func requireNear(t require.TestingT, want, got, tolerance float64) {
	if want != got {
		require.InDelta(t, want, got, tolerance*math.Abs(want)+1e-315)
	}
}

func requireOptimal(t require.TestingT, p problem, book *Codebook, optimum *big.Rat) {
	requireSound(t, p, book)
	cost := p.cost(book)
	sse, _ := cost.Float64()
	requireNear(t, sse, book.SSE, 1e-12)
	if cost.Cmp(new(big.Rat).Mul(optimum, rat(1+1e-12))) > 0 {
		require.Fail(t, "not optimal", "%.17g against %.17g",
			new(big.Float).SetRat(cost), new(big.Float).SetRat(optimum))
	}
}

func TestSmallFitsMatchExactArithmetic(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(t, 1, 14, 7, len(weightShapes))
		x := slices.Clone(p.x)
		w := slices.Clone(p.w)
		optimum := p.optimum()
		for _, method := range []Method{Pruned, Quadratic} {
			book, err := Fit(p.x, p.k, p.options(WithMethod(method))...)
			require.NoError(t, err)
			requireOptimal(t, p, book, optimum)
			if !p.symmetric {
				positions, _ := p.line()
				require.Len(t, book.Levels, min(p.k, len(positions)))
			}
		}
		book, err := Fit(p.x, p.k, p.options(WithMethod(Bisection))...)
		require.NoError(t, err)
		requireSound(t, p, book)
		require.Equal(t, x, p.x)
		require.Equal(t, w, p.w)
	})
}

func TestPruningLosesNoOptimum(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(t, 250, 900, rapid.SampledFrom([]int{5, 12, 100}).Draw(t, "maxK"), len(weightShapes)-1)
		want, err := Fit(p.x, p.k, p.options(WithMethod(Quadratic))...)
		require.NoError(t, err)
		book, err := Fit(p.x, p.k, p.options()...)
		require.NoError(t, err)
		requireSound(t, p, book)
		require.Len(t, book.Levels, len(want.Levels))
		requireNear(t, want.SSE, book.SSE, 1e-12)
	})
}

func TestLargeKMatchesExactArithmetic(t *testing.T) {
	skipIfShort(t)
	r := rand.New(rand.NewPCG(2, 0))
	fill := func(n int, draw func(i int) float64) []float64 {
		x := make([]float64, n)
		for i := range x {
			x[i] = draw(i)
		}
		return x
	}
	for name, p := range map[string]problem{
		"groups at ±25": {k: 256,
			x: fill(1500, func(i int) float64 { return float64(i%2*50-25) + r.NormFloat64()/100 })},
		"nearly even": {x: fill(12288, func(i int) float64 { return float64(i) + r.Float64()*1e-4 }), k: 5000},
		"even":        {x: sample(t, "even", 3000), k: 1234},
		"periodic":    {x: sample(t, "periodic", 171*12), k: 400},
		"outlier":     {x: sample(t, "outlier", 1500), k: 300},
		"weights over 1e18": {x: sample(t, "offset", 300), k: 100,
			w: fill(300, func(int) float64 { return math.Pow(10, float64(r.IntN(19))) })},
	} {
		t.Run(name, func(t *testing.T) {
			book, err := Fit(p.x, p.k, p.options()...)
			require.NoError(t, err)
			require.Len(t, book.Levels, p.k)
			requireOptimal(t, p, book, p.lowerBound())
		})
	}
}

// Evenly spaced values are best cut into runs whose lengths differ by at most 1.
func TestEvenValuesUpToMaxLevels(t *testing.T) {
	skipIfShort(t)
	const n = 400_000
	x := sample(t, "even", n)
	scatter := func(size int) float64 { return float64(size) * (float64(size)*float64(size) - 1) / 12 }
	for _, k := range []int{2, 17, 256, 4099, 60_000, MaxLevels} {
		book, err := Fit(x, k)
		require.NoError(t, err)
		require.Len(t, book.Levels, k)
		require.InEpsilon(t, float64(n%k)*scatter(n/k+1)+float64(k-n%k)*scatter(n/k), book.SSE, 1e-12)
	}
}

func TestBisectionIsNotExact(t *testing.T) {
	book, err := Fit([]float64{2, 3, 7, 8, 19}, 2, WithMethod(Bisection))
	require.NoError(t, err)
	require.Equal(t, []int64{2, 3}, book.Counts)
	require.InDelta(t, 89.17, book.SSE, 0.01)
}
