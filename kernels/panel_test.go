package kernels

import (
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/internal/guarded"
)

func TestGatherAndScatterRows(t *testing.T) {
	everywhere(t, func(t *testing.T, r *rand.Rand, n int, side guarded.Side) (results []float64) {
		const height = 5
		values := normalFloats(t, r, side, height*len(PanelRow{}))
		panel := unsafe.Slice((*PanelRow)(values), height)
		x := (*PanelRow)(normalFloats(t, r, side, len(PanelRow{})))
		w := normalFloats(t, r, side, capped(n, 2*panelChunk+1))
		rows := make([]uint32, len(w))
		for i := range rows {
			rows[i] = r.Uint32N(height)
		}

		wantX, wantPanel := *x, slices.Clone(panel)
		for j := range wantX {
			for i, row := range rows {
				wantX[j] += float32(w[i] * panel[row][j])
			}
			for i, row := range rows {
				wantPanel[row][j] += float32(w[i] * wantX[j])
			}
		}
		GatherRows(x, panel, rows, w)
		require.Equal(t, wantX, *x)
		ScatterRows(panel, x, rows, w)
		require.Equal(t, wantPanel, panel)
		for _, v := range values {
			results = append(results, float64(v))
		}
		return results
	})
}

func TestPanelKernelsRefuseRowsOutside(t *testing.T) {
	panel, x := make([]PanelRow, 3)[:2], new(PanelRow)
	for _, rows := range [][]uint32{{0, 2}, {1 << 31, 0}, {0}} {
		require.Panics(t, func() { GatherRows(x, panel, rows, []float32{1, 1}) })
		require.Panics(t, func() { ScatterRows(panel, x, rows, []float32{1, 1}) })
	}
}
