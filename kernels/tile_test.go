package kernels

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/internal/guarded"
)

// TestMulTile returns nothing to compare, as the backends may differ in their last bits.
func TestMulTile(t *testing.T) {
	everywhere(t, func(t *testing.T, r *rand.Rand, n int, side guarded.Side) []float64 {
		width, vectors := max(1, capped(n, longestBlock)), []int{1, 2, 3, 4, 5, tileBatch + 2}[r.IntN(6)]
		dstStride, xStride := TileRows+r.IntN(3), width+r.IntN(3)
		tile, x := normalFloats(t, r, side, TileRows*width), normalFloats(t, r, side, (vectors-1)*xStride+width)
		for i := range x {
			if i%xStride >= width { // a gap must not be multiplied, even by 0
				x[i] = float32(math.NaN())
			}
		}
		dst := normalFloats(t, r, side, (vectors-1)*dstStride+TileRows)
		before := slices.Clone(dst)
		MulTile(dst, tile, x, vectors, dstStride, xStride)
		for i, got := range dst {
			v, row := i/dstStride, i%dstStride
			want := float64(before[i])
			size := math.Abs(want)
			for j := 0; j < width && row < TileRows; j++ {
				term := float64(tile[row*width+j]) * float64(x[v*xStride+j])
				want, size = want+term, size+math.Abs(term)
			}
			require.InDelta(t, want, got, 1e-6*size, "row %d of width %d, vector %d of %d", row, width, v, vectors)
		}
		return nil
	})
}

func TestMulTileRefusesShortSlices(t *testing.T) {
	room := func(n int) []float32 { return make([]float32, n) }
	require.NotPanics(t, func() { MulTile(room(18), room(24), room(8), 2, 10, 5) })
	require.NotPanics(t, func() { MulTile(nil, room(24), nil, 0, 10, 5) })
	for name, call := range map[string]func(){
		"dst":         func() { MulTile(room(17), room(24), room(8), 2, 10, 5) },
		"x":           func() { MulTile(room(18), room(24), room(7), 2, 10, 5) },
		"ragged tile": func() { MulTile(room(18), room(25), room(8), 2, 10, 5) },
		"empty tile":  func() { MulTile(room(18), nil, room(8), 2, 10, 5) },
		"overlap":     func() { MulTile(room(18), room(24), room(8), 2, 7, 5) },
		"huge stride": func() { MulTile(room(18), room(24), room(8), 2, 10, math.MaxInt) },
	} {
		require.Panics(t, call, name)
	}
}
