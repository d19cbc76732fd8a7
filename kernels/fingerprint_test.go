package kernels

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/internal/guarded"
)

func TestFingerprint(t *testing.T) {
	const ofZero = 0xe220a8397b1dcdaf // SplitMix64's first output from the seed 0
	everywhere(t, func(t *testing.T, r *rand.Rand, n int, side guarded.Side) []float64 {
		hash, finite := Fingerprint(guarded.Copy(t, side, fill(n, func() float64 { return math.Copysign(0, -1) })))
		require.True(t, finite)
		require.Equal(t, ofZero*uint64(n), hash)

		x, want := guarded.Copy(t, side, fill(n, r.NormFloat64)), uint64(0)
		for i := range x {
			one, _ := Fingerprint(x[i : i+1])
			want += one
		}
		hash, _ = Fingerprint(x)
		require.Equal(t, want, hash)

		if n > 0 {
			x[r.IntN(n)] = []float64{math.NaN(), math.Inf(1), math.Inf(-1)}[n%3]
			_, finite = Fingerprint(x)
			require.False(t, finite)
		}
		return []float64{float64(hash >> 32), float64(uint32(hash))}
	})
}
