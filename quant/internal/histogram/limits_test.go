package histogram

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/kernels"
	"github.com/condense-go/condense/quant/internal/dp"
	"github.com/condense-go/condense/quant/internal/job"
)

// Only billions of values, or values far from zero, would reach these limits in a whole fit.
func TestAZoomStopsAtEachLimit(t *testing.T) {
	factor := func(zoom, origin float64, buckets int) int {
		f := &Front{job: &job.Job{Objective: dp.Mean}}
		f.chosenWeight = 1e15
		f.valuesPerWeight = 1
		f.unseen = 1
		f.chosenBuckets = buckets
		f.view = view{zoom: zoom, segments: []segment{{origin: origin, hi: 1}}}
		return f.zoomFactor()
	}
	require.Equal(t, maxZoom, factor(1, 0, 1))
	require.Equal(t, refinement, factor(maxZoom/refinement, 0, 1))
	require.Equal(t, 1, factor(maxZoom, 0, 1))
	require.Equal(t, refinement, factor(1, -maxPosition/refinement, 1))
	require.Equal(t, 1, factor(1, maxPosition/refinement, 1))
	require.Equal(t, refinement, factor(1, 0, kernels.MaxBuckets/refinement))
}

func TestALevelIsSurroundedOnlyByBothNeighbours(t *testing.T) {
	for chosen, want := range map[uint32]bool{0b01110: true, 0b01101: false, 0b01011: false, 0b10111: false} {
		f := &Front{}
		f.axis.segments = []segment{{hi: 5}}
		f.axis.set(1, false)
		f.view.reset(&f.axis)
		f.chosen = []uint32{chosen}
		require.Equal(t, want, f.isSurrounded(2.5), "%b", chosen)
	}
}
