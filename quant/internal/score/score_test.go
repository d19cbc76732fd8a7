package score

import (
	"context"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/internal/synth"
	"github.com/condense-go/condense/quant/internal/column"
	"github.com/condense-go/condense/quant/internal/job"
	"github.com/condense-go/condense/quant/internal/points"
)

// dataOf takes nil for weights of 1.
func dataOf(t *testing.T, x, w []float64) *Data {
	var p points.Points
	c := column.Column{F64: x, Weights: column.Weights{Weighted: w != nil, W64: w}}
	require.NoError(t, p.Load(&job.Job{Ctx: t.Context(), Threads: 1}, &c))
	d, err := Of(t.Context(), &p)
	require.NoError(t, err)
	return d
}

// drawValues takes each synthetic shape in turn, with no weights, mild ones, or a few that dwarf the rest.
func drawValues(t *testing.T, seed uint64, most int) (x, w []float64, r *rand.Rand) {
	r = rand.New(rand.NewPCG(seed, 1))
	names := synth.Names()
	x, err := synth.Values(names[int(seed)%len(names)], 1+r.IntN(most), seed)
	require.NoError(t, err)
	kind := r.IntN(3)
	if kind == 0 {
		return x, nil, r
	}
	for range x {
		w = append(w, 2+r.ExpFloat64())
	}
	if kind == 2 {
		heavy := math.Pow10([]int{r.IntN(20), r.IntN(300), 307}[r.IntN(3)])
		for range 1 + r.IntN(20) {
			w[r.IntN(len(w))] = heavy
		}
	}
	return x, w, r
}

// drawThresholds cuts at random points, so that clusters of very different widths meet.
func drawThresholds(r *rand.Rand, d *Data) (thresholds []float64) {
	for range r.IntN(12) {
		at := r.IntN(len(d.x))
		thresholds = append(thresholds, d.x[at])
		if r.IntN(4) == 0 {
			thresholds = append(thresholds, d.x[max(at-r.IntN(4), 0)])
		}
	}
	slices.Sort(thresholds)
	return thresholds
}

// plainMixture measures each cluster from its points, without the tree.
func plainMixture(d *Data, thresholds []float64) (mixture []component) {
	lo := 0
	for _, threshold := range append(slices.Clone(thresholds), math.Inf(1)) {
		hi := lo
		for hi < len(d.x) && d.x[hi] <= threshold {
			hi++
		}
		if hi > lo {
			spread := points.SpreadOf(d.x[lo:hi], d.w[lo:hi])
			mixture = append(mixture, d.componentOf(cluster{lo: lo, hi: hi, Spread: spread}))
		}
		lo = hi
	}
	return mixture
}

// plainLikelihood takes every component at every point. The sum of magnitudes is the scale of its rounding.
func plainLikelihood(d *Data, mixture []component) (sum, magnitudes float64) {
	var total points.DoubleDouble
	logs := make([]float64, len(mixture))
	for i, v := range d.x {
		for j := range mixture {
			logs[j] = mixture[j].logDensity(mixture[j].standardise(v))
		}
		top, density := slices.Max(logs), 0.0
		for _, l := range logs {
			density += math.Exp(l - top)
		}
		total = total.Plus(d.share.Of(d.w[i]) * (top + math.Log(density)))
		magnitudes += d.share.Of(d.w[i]) * (1 + math.Abs(top))
	}
	return total.High + total.Low, magnitudes
}

func TestLikelihoodIsThePlainSum(t *testing.T) {
	for seed := range seeds(150) {
		x, w, r := drawValues(t, seed, 30_000)
		d := dataOf(t, x, w)
		thresholds := drawThresholds(r, d)
		got, err := d.logLikelihood(t.Context(), d.mixture(thresholds))
		require.NoError(t, err)

		want, magnitudes := plainLikelihood(d, d.mixture(thresholds))
		require.InDelta(t, want, got, 0x1p-49*magnitudes, "seed %d", seed)
		// The plain moments are sums of thousands of terms, and round more than the tree's.
		want, magnitudes = plainLikelihood(d, plainMixture(d, thresholds))
		require.InDelta(t, want, got, 0x1p-42*magnitudes, "seed %d", seed)
	}
}

// A sum over many points hides an interpolant's error, which changes sign. One point alone shows it.
func TestSmoothDensitiesAreInterpolatedToRounding(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var l likelihood
	smooth := 0
	for range 20_000 {
		terms, width := make([]term, 2+r.IntN(3)), math.Exp2(-7*r.Float64())
		for i := range terms {
			c := &component{logPeak: -3 * r.Float64()}
			terms[i] = term{component: c, centre: 2 * r.NormFloat64(), radius: width * r.ExpFloat64()}
		}
		if !isSmooth(terms) {
			continue
		}
		smooth++
		at, density := 2*r.Float64()-1, 0.0
		for _, term := range terms {
			density += math.Exp(term.logDensity(term.centre + at*term.radius))
		}
		var sums moments
		sums.add(at, 1)
		want := math.Log(density)
		require.InDelta(t, want, l.sumByRule(new(sums.rule()), terms), 0x1p-47*(1+math.Abs(want)))
	}
	require.Greater(t, smooth, 5000)
}

func TestLikelihoodOfSmoothDataReadsFewPoints(t *testing.T) {
	x, err := synth.Values("normal", 100_000, 1)
	require.NoError(t, err)
	d := dataOf(t, x, nil)
	mixture := d.mixture([]float64{-1, 0, 1})
	want, err := d.logLikelihood(t.Context(), mixture)
	require.NoError(t, err)
	clear(d.w[2000:98_000])
	got, err := d.logLikelihood(t.Context(), mixture)
	require.NoError(t, err)
	require.Equal(t, want, got)
}

// wideExplained has the digits for weights of 10³⁰⁰ beside weights of 1.
func wideExplained(d *Data, levels, thresholds []float64) float64 {
	wide := func(v float64) *big.Float { return big.NewFloat(v).SetPrec(1400) }
	squares := func(levelOf func(v float64) *big.Float) *big.Float {
		sum := wide(0)
		for i, v := range d.x {
			term := wide(0).Sub(wide(v), levelOf(v))
			sum.Add(sum, term.Mul(term.Mul(term, term), wide(d.w[i])))
		}
		return sum
	}
	weight, moment := wide(0), wide(0)
	for i, v := range d.x {
		weight.Add(weight, wide(d.w[i]))
		moment.Add(moment, wide(0).Mul(wide(v), wide(d.w[i])))
	}
	mean := moment.Quo(moment, weight)
	sse := squares(func(v float64) *big.Float {
		code, _ := slices.BinarySearch(thresholds, v)
		return wide(levels[code])
	})
	ratio, _ := sse.Quo(sse, squares(func(float64) *big.Float { return mean })).Float64()
	return 1 - ratio
}

func TestExplainedIsThePlainSum(t *testing.T) {
	for seed := range seeds(90) {
		x, w, r := drawValues(t, seed, 3000)
		d := dataOf(t, x, w)
		thresholds := drawThresholds(r, d)
		levels := append(slices.Clone(thresholds), d.x[len(d.x)-1])
		want := wideExplained(d, levels, thresholds)
		require.InDelta(t, want, d.Explained(levels, thresholds), Rounding/4*max(1, -want), "seed %d", seed)
	}
}

func TestPowersOfTwoChangeNoBit(t *testing.T) {
	for seed := range seeds(45) {
		x, w, r := drawValues(t, seed, 10_000)
		thresholds := drawThresholds(r, dataOf(t, x, w))
		scores := func(octaves int) [2]float64 {
			scaled := func(x []float64) (y []float64) {
				for _, v := range x {
					y = append(y, math.Ldexp(v, octaves))
				}
				return y
			}
			d := dataOf(t, scaled(x), w)
			_, normalised, err := d.BIC(t.Context(), scaled(thresholds))
			require.NoError(t, err)
			return [2]float64{normalised, d.Explained(scaled(append(thresholds, slices.Max(x))), scaled(thresholds))}
		}
		// At the top, the span of values of both signs overflows.
		top := 1023 - points.Exponent(max(slices.Max(x), -slices.Min(x)))
		bottom := -960
		if !slices.ContainsFunc(x, func(v float64) bool { return v != math.Floor(v) }) {
			bottom = -1074 // whole numbers lose nothing as subnormals
		}
		for _, octaves := range []int{bottom, 1 + r.IntN(900), top} {
			want, got := scores(0), scores(octaves)
			require.Equal(t, want, got, "seed %d, times 2^%d", seed, octaves)
		}
	}
}

func TestSizeCoversTheTree(t *testing.T) {
	x, err := synth.Values("even", 100*leafSize, 1)
	require.NoError(t, err)
	d := dataOf(t, x, nil)
	_, _, err = d.BIC(t.Context(), nil)
	require.NoError(t, err)
	tree := cap(d.spreads)*int(unsafe.Sizeof(d.spreads[0])) + cap(d.rules)*int(unsafe.Sizeof(d.rules[0]))
	require.LessOrEqual(t, 16*len(x)+tree, Size*len(x))
}

func TestEachStepCanBeCancelled(t *testing.T) {
	x, err := synth.Values("even", 1000, 1)
	require.NoError(t, err)
	d := dataOf(t, x, nil)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = Of(cancelled, &points.Points{X: d.x, W: d.w})
	require.ErrorIs(t, err, context.Canceled)

	_, _, err = d.BIC(cancelled, nil) // while it makes the rules
	require.ErrorIs(t, err, context.Canceled)
	got, _, err := d.BIC(t.Context(), nil)
	require.NoError(t, err)
	want, _, err := dataOf(t, x, nil).BIC(t.Context(), nil)
	require.NoError(t, err)
	require.Equal(t, want, got)
	_, _, err = d.BIC(cancelled, nil) // while it sums
	require.ErrorIs(t, err, context.Canceled)
}

// seeds are fewer in a short run, which may be emulated.
func seeds(n uint64) uint64 {
	if testing.Short() {
		return n / 6
	}
	return n
}
