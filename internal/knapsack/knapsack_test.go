package knapsack

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func bruteForce(items [][]Option, capacity int64) float64 {
	if capacity < 0 {
		return math.Inf(1)
	}
	if len(items) == 0 {
		return 0
	}
	least := math.Inf(1)
	for _, o := range items[0] {
		least = min(least, o.Cost+bruteForce(items[1:], capacity-o.Size))
	}
	return least
}

func TestMatchesBruteForce(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for round := range 1000 {
		items := make([][]Option, r.IntN(7))
		for i := range items {
			for range 1 + r.IntN(4) {
				cost := r.ExpFloat64()
				if round%2 == 0 {
					cost = float64(r.IntN(4)) // ties and zeros
				}
				items[i] = append(items[i], Option{r.Int64N(30), cost})
			}
		}
		capacity := r.Int64N(120)
		choice, err := Solve(t.Context(), items, capacity)
		if want := bruteForce(items, capacity); math.IsInf(want, 1) {
			require.ErrorIs(t, err, ErrNoFit)
		} else {
			require.NoError(t, err)
			require.LessOrEqual(t, total(items, choice).Size, capacity)
			require.InDelta(t, want, total(items, choice).Cost, 1e-9)
		}
	}
}

// Tensors of many sizes whose errors are nearly alike are the hard case.
func TestLargeModel(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	items := make([][]Option, 300)
	if testing.Short() {
		items = items[:40]
	}
	var weights int64
	for i := range items {
		n := 8 * (1e5 + r.Int64N(1e7))
		weights += n
		for bits := range int64(8) {
			items[i] = append(items[i],
				Option{n * (bits + 1), float64(n) * (1 + r.Float64()/100) / math.Pow(4, float64(bits))})
		}
	}
	choice, err := Solve(t.Context(), items, weights*7/2)
	require.NoError(t, err)
	require.InEpsilon(t, weights*7/2, total(items, choice).Size, 1e-3)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = Solve(ctx, items, weights*7/2)
	require.ErrorIs(t, err, context.Canceled)
}
