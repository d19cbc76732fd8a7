package quant

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRoundest(t *testing.T) {
	for _, c := range [][3]float64{
		{8, 19, 10}, {0.062, 0.063, 0.062},
		{0.0621, 0.0629, 0.0625}, {-3, 4, 0}, {-2.5, 0, -1}, {100, 103, 100},
		{96.8, 100, 98},
		{1234, 1890, 1500}, {-1890, -1234, -1500}, {21, 48, 30}, {9, 900, 500},
		{1.1e308, math.MaxFloat64, 1.5e308},
		{0.1 + 1e-17*2, math.Nextafter(0.1+1e-17*2, 1), 0.1 + 1e-17*2}, {5e-324, 1e-323, 5e-324},
	} {
		require.Equal(t, c[2], roundest(c[0], c[1]), c)
	}
}

func TestRoundBreaksKeepTheCodes(t *testing.T) {
	book, err := Fit([]float64{2.1, 2.9, 7.4, 8.2, 19}, 3)
	require.NoError(t, err)
	require.Equal(t, []float64{5, 10}, book.RoundBreaks())
}
