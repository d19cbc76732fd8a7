package fit

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestHistogramCountsEveryValueOnce(t *testing.T) {
	bars := newClassBars([]float64{0.1, 0.2, 0.3, 0.3, 3}, []float64{1, 2, 3, 4, 5})
	require.InDelta(t, 0.1, bars.width, 1e-15)
	require.Equal(t, append(append([]float64{1, 2, 7}, make([]float64, 26)...), 5), bars.heights)
}
