//go:build amd64 && !purego

package kernels

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// A CPU that has AVX2 and no FMA must get the same products, and run no fused instruction.
func TestMulTileWithoutFMA(t *testing.T) {
	defer restore(t, Active())
	if err := Use(AVX2); err != nil {
		t.Skip(err)
	}
	defer func(was bool) { hasFMA = was }(hasFMA)
	hasFMA = false

	// Columns 0 and 8 share a lane. Only a fused product keeps the 2⁻²⁶ of (1 + 2⁻¹³)².
	const width = 16
	tile, x := make([]float32, TileRows*width), make([]float32, width)
	tile[0], x[0] = -1, 1+0x1p-12
	tile[8], x[8] = 1+0x1p-13, 1+0x1p-13
	dst := make([]float32, TileRows)
	MulTile(dst, tile, x, 1, TileRows, width)
	require.Zero(t, dst[0])

	TestMulTile(t)
}
