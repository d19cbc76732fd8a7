package kernels

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/internal/guarded"
)

func TestRoughSorter(t *testing.T) {
	var sorter RoughSorter
	everywhere(t, func(t *testing.T, r *rand.Rand, n int, side guarded.Side) (out []float64) {
		// Values on a lattice never share a bucket, so their order is that of a stable sort.
		for _, size := range []int{min(n, MaxRough), n * 83 % MaxRough} {
			places := 1 + r.IntN(200*size+1)%(1<<18)
			x := guarded.Copy(t, side, fill(size, func() float64 { return float64(r.IntN(places)) - 7 }))
			order := sorter.Order(x, -7, 1/float64(places))
			require.Len(t, order, size)
			require.True(t, slices.IsSortedFunc(order, func(a, b uint32) int {
				if x[a] == x[b] {
					return int(a) - int(b)
				}
				return int(x[a] - x[b])
			}), "%d values are out of order", size)
			require.Len(t, slices.Compact(slices.Clone(order)), size, "an index repeats")
			for _, i := range sorter.Order(fill(size, r.Float64), 0, 1) {
				out = append(out, float64(i))
			}
		}
		return out
	})
}
