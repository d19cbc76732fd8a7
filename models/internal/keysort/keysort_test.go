package keysort

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAgreesWithAStableSort(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for name, next := range map[string]func() uint64{
		"even":     r.Uint64,
		"few":      func() uint64 { return r.Uint64N(5) },
		"octaves":  func() uint64 { return r.Uint64() >> r.IntN(64) },
		"greatest": func() uint64 { return math.MaxUint64 - r.Uint64N(3) },
		"zeros":    func() uint64 { return 0 },
	} {
		for _, n := range []int{0, 1, 2, 255, 256, 70_000} {
			keys, want := make([]uint64, n), make([]int32, n)
			for i := range keys {
				keys[i], want[i] = next(), int32(i)
			}
			slices.SortStableFunc(want, func(a, b int32) int { return cmp.Compare(keys[a], keys[b]) })
			sorted, order := Sort(keys)
			require.True(t, slices.Equal(want, order), "%s, %d keys", name, n)
			require.True(t, slices.EqualFunc(sorted, order, func(key uint64, i int32) bool { return key == keys[i] }))
		}
	}
}
