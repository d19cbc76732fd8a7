package modelfile

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFlatAgreesWithTable(t *testing.T) {
	// Squares crowd the first buckets when they are stored whole.
	var keys, asked []uint64
	for i := range uint64(1500) {
		keys, asked = append(keys, i*i), append(asked, i*i, i*i+1, i<<32, ^i)
	}
	for _, odds := range []uint64{0, 2, 1 << 12, 1 << 24, 1 << 32} {
		for _, n := range []int{0, 1, len(keys)} {
			table, err := NewTable(Layout{Columns: 2, Odds: odds}, keys[:n], func(i, column int) float64 {
				return float64((i+column)%5 - 2)
			})
			require.NoError(t, err)
			want, got := make([]float32, len(asked)), make([]float32, len(asked))
			for i, key := range asked {
				if row := table.Find(key); row >= 0 && table.Row(row)[0].Column == 0 {
					want[i] = float32(table.Row(row)[0].Weight)
				}
			}
			NewFlat(table).Gather(got, asked)
			require.Equal(t, want, got, "odds %d, %d keys", odds, n)
		}
	}
}
