package quant

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// The values are those of R's Ckmeans.1d.dp 4.3.5. Weights count as repeats.
func TestBICAgreesWithCkmeans(t *testing.T) {
	for _, p := range []problem{
		{x: []float64{1, 2, 2, 3.5, 7, 7, 7, 15, 20, 21.25}},
		{x: []float64{1, 2, 3.5, 7, 15, 20, 21.25, 99}, w: []float64{1, 2, 1, 3, 1, 1, 1, 0}},
	} {
		scores, err := Curve(p.x, 1, 6, p.options()...)
		require.NoError(t, err)
		for i, want := range []float64{
			-72.3461162719, -71.2108604102, -67.7605477007, -72.7104128950, -79.7480551717, -87.8320981271,
		} {
			require.InDelta(t, want, scores[i].BIC, 1e-8, "k=%d", i+1)
		}
	}
}

func TestChoicesOfKFollowTheCurve(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(t, 1, 40, 9, 4)
		opts := p.options()
		if !p.zero && !p.symmetric {
			opts = append(opts, WithObjective(Objective(rapid.IntRange(0, 2).Draw(t, "objective"))))
		}
		scores, err := Curve(p.x, 1, 12, opts...)
		require.NoError(t, err)
		goal := rapid.SampledFrom(scores).Draw(t, "goal")
		for _, s := range scores {
			require.False(t, math.IsNaN(s.BIC) || math.IsNaN(s.Explained) || s.Explained > 1, "%+v", s)
		}

		book, err := FitWithin(p.x, goal.Cost, 12, opts...)
		require.NoError(t, err)
		for _, s := range scores {
			if s.Cost <= goal.Cost {
				require.Equal(t, s.Cost, book.Cost)
				break
			}
		}
		if share := goal.Explained - 1e-9; share > 0 && book.SSE > 0 {
			book, err = FitExplaining(p.x, share, 12, opts...)
			require.NoError(t, err)
			for _, s := range scores {
				if s.Explained >= share {
					require.Equal(t, s.Cost, book.Cost)
					break
				}
			}
		}
	})
}

func TestChoosingAtTheLimits(t *testing.T) {
	x := []float64{5, 5, 9}
	scores, err := Curve(x, 4, 9)
	require.NoError(t, err)
	require.Equal(t, []Score{{2, 0, 1, scores[0].BIC}}, scores)
	book, err := FitByBIC(x[:2], 1, 9)
	require.NoError(t, err)
	require.Equal(t, []float64{5}, book.Levels)

	_, err = FitWithin(x, 1, 1)
	require.ErrorIs(t, err, ErrLevels)
	_, err = Curve(x, 3, 2)
	require.ErrorIs(t, err, ErrLevels)
	_, err = FitExplaining(x, 95, 9)
	require.ErrorContains(t, err, "from 0 to 1")
	_, err = FitByBIC([]float64{1, math.NaN()}, 1, 2)
	require.Equal(t, &InputError{1, ErrNotFinite}, err)
}

func scaled(x []float64, octaves int) []float64 {
	y := make([]float64, len(x))
	for i, v := range x {
		y[i] = math.Ldexp(v, octaves)
	}
	return y
}

// Whole numbers make many ties, between partitions and with the goal.
func TestPowersOfTwoChangeNoChoice(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var p problem
		for _, v := range rapid.SliceOfN(rapid.IntRange(-12, 40), 1, 30).Draw(t, "x") {
			p.x = append(p.x, float64(v))
		}
		r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		if r.IntN(3) == 0 {
			p.w = drawDwarfing(r, len(p.x))
		}
		objective := objectives[r.IntN(3)]
		// A heavy 0 can pull a pair of levels nearer to it than float64 can tell.
		p.symmetric = objective == Mean && p.w == nil && r.IntN(4) == 0
		opts := p.options(WithObjective(objective))
		share := []float64{0.5, 0.75, 0.9, 0.99, 1}[r.IntN(5)]
		choices := func(x []float64) (counts [][]int64) {
			record := func(book *Codebook, err error) {
				require.NoError(t, err)
				counts = append(counts, book.Counts)
			}
			record(FitByBIC(x, 1, 9, opts...))
			record(FitExplaining(x, share, 81, opts...))
			record(FitWithin(x, 0, 81, opts...))
			return counts
		}
		want := choices(p.x)
		for _, octaves := range []int{-996, -1 - r.IntN(996), 1 + r.IntN(1018), 1018} {
			require.Equal(t, want, choices(scaled(p.x, octaves)), "times 2^%d", octaves)
		}
	})
}

func TestPowersOfTwoChangeNoChoiceInAHistogram(t *testing.T) {
	skipIfShort(t)
	x := slices.Concat(sample(t, "lognormal", 6000), sample(t, "uniform", 4000))
	want, err := Curve(x, 1, 5)
	require.NoError(t, err)
	for _, octaves := range []int{-980, -290, 41, 1010} {
		got, err := Curve(scaled(x, octaves), 1, 5)
		require.NoError(t, err)
		require.Len(t, got, len(want))
		for i := range want {
			require.InDelta(t, want[i].Explained, got[i].Explained, 1e-13)
			require.InDelta(t, want[i].BIC, got[i].BIC+2*float64(len(x)*octaves)*math.Ln2, 1e-6)
		}
	}
}

func TestErrorsThatUnderflowStillCount(t *testing.T) {
	x := []float64{1e-200, 2e-200, 3e-200, 101e-200, 102e-200, 103e-200}
	levels := func(book *Codebook, err error) int {
		require.NoError(t, err)
		return len(book.Levels)
	}
	require.Equal(t, 2, levels(FitByBIC(x, 1, 3)))
	require.Equal(t, 2, levels(FitExplaining(x, 0.9, 9)))
	require.Equal(t, 6, levels(FitWithin(x, 0, 9)))
}

// A far value has a cluster to itself, and must not blur the others.
func TestBICOfClustersAtDifferentScales(t *testing.T) {
	near := []float64{1, 2, 3, 101, 102, 103}
	gain := func(x []float64) float64 {
		scores, err := Curve(x, 2, 3)
		require.NoError(t, err)
		return scores[1].BIC - scores[0].BIC
	}
	require.InDelta(t, gain(append(near, 1e30)), gain(append(scaled(near, -990), 1e308)), 1e-9)
}
