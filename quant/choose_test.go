package quant

import (
	"math"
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
		for i, want := range []float64{-72.3461162719, -71.2108604102, -67.7605477007, -72.7104128950, -79.7480551717, -87.8320981271} {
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
