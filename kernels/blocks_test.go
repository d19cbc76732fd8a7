package kernels

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/internal/guarded"
)

func normalFloats(t *testing.T, r *rand.Rand, side guarded.Side, n int) []float32 {
	return guarded.Copy(t, side, fill(n, func() float32 { return float32(r.NormFloat64()) }))
}

func TestExtreme(t *testing.T) {
	everywhere(t, func(t *testing.T, r *rand.Rand, n int, side guarded.Side) []float64 {
		n = capped(n, n)
		x := normalFloats(t, r, side, n)
		var want float32
		for _, v := range x {
			if v*v > want*want {
				want = v
			}
		}
		require.Equal(t, want, Extreme(x))
		if n > 0 {
			x[r.IntN(n)] = float32(math.Inf(-1))
			x[r.IntN(n)] = float32(math.NaN())
			require.True(t, math.IsNaN(float64(Extreme(x))))
		}
		return nil
	})
}

func TestNormalize(t *testing.T) {
	everywhere(t, func(t *testing.T, r *rand.Rand, n int, side guarded.Side) (got []float64) {
		n = capped(n, longestBlock)
		x := normalFloats(t, r, side, n)
		u := guarded.Copy(t, side, make([]float32, n))
		cells := guarded.Copy(t, side, make([]uint16, n))
		if n > 0 {
			x[0] = float32(math.NaN())
		}
		Normalize(u, cells, x, -1.5, 127, 127, 254)
		for i := 1; i < n; i++ {
			want := 127 * (1 + max(-1, min(float64(u[i]), 1)))
			if u[i] != x[i]/-1.5 || math.Abs(want-float64(cells[i])) > 0.501 || cells[0] != 0 {
				t.Fatalf("%g became %g in cell %d", x[i], u[i], cells[i])
			}
			got = append(got, float64(cells[i]))
		}
		return got
	})
}

func TestNearestLevels(t *testing.T) {
	everywhere(t, func(t *testing.T, r *rand.Rand, n int, side guarded.Side) (got []float64) {
		n = capped(n, longestBlock)
		bits := 1 + r.IntN(8)
		levels, u := normalFloats(t, r, side, 1<<bits), normalFloats(t, r, side, n)
		slices.Sort(levels)
		tree := guarded.Copy(t, side, make([]float32, LevelTreeSize(bits)))
		codes := guarded.Copy(t, side, make([]uint8, n))
		LevelTree(tree).Set(levels)
		for _, w := range [][]float32{nil, guarded.Copy(t, side, fill(n, r.Float32))} {
			cross, square := NearestLevels(codes, u, w, tree, bits, 0.5)
			var wantCross, wantSquare float64
			for i, code := range codes {
				distance := func(code int) float64 {
					return math.Abs(float64(levels[max(0, min(code, len(levels)-1))] - u[i]/2))
				}
				if distance(int(code)) > min(distance(int(code)-1), distance(int(code)+1))+1e-6 {
					t.Fatalf("%g is not the nearest level to %g", levels[code], u[i]/2)
				}
				factor := float64(levels[code])
				if w != nil {
					factor *= float64(w[i])
				}
				wantCross, wantSquare = wantCross+factor*float64(u[i]), wantSquare+factor*float64(levels[code])
			}
			require.InDelta(t, wantCross, cross, 1e-5*float64(n))
			require.InDelta(t, wantSquare, square, 1e-5*float64(n))
			got = append(got, float64(cross), float64(square))
		}
		return got
	})
}

func TestLevelTreeSeparatesAdjacentFloats(t *testing.T) {
	levels := []float32{1, 0, 0, 0}
	for i := range 3 {
		levels[i+1] = math.Nextafter32(levels[i], 2)
	}
	tree, codes := make([]float32, LevelTreeSize(2)), make([]uint8, 4)
	LevelTree(tree).Set(levels)
	NearestLevels(codes, levels, nil, tree, 2, 1)
	require.Equal(t, []uint8{0, 1, 2, 3}, codes)
}

func TestSquaredError(t *testing.T) {
	everywhere(t, func(t *testing.T, r *rand.Rand, n int, side guarded.Side) []float64 {
		n = capped(n, n)
		x, y := normalFloats(t, r, side, n), normalFloats(t, r, side, n)
		var wantMiss, wantTotal float64
		for i, v := range x {
			wantMiss += (float64(v) - float64(y[i])) * (float64(v) - float64(y[i]))
			wantTotal += float64(v) * float64(v)
		}
		miss, total := SquaredError(x, y)
		require.InDelta(t, wantMiss, miss, 1e-7)
		require.InDelta(t, wantTotal, total, 1e-7)
		return []float64{miss, total}
	})
}

func TestLevelTreeOfThreeLevels(t *testing.T) {
	tree := make(LevelTree, LevelTreeSize(2))
	tree.Set([]float32{-1, 0, 4})
	u, codes := []float32{-9, -0.4, 1.9, 2.1, 4, 5, 1e30, -1}, make([]uint8, 8)
	NearestLevels(codes, u, nil, tree, 2, 1)
	require.Equal(t, []uint8{0, 1, 1, 2, 2, 2, 2, 0}, codes)
}
