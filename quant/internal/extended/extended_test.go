package extended

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func (a Float) big() *big.Float {
	return new(big.Float).SetMantExp(big.NewFloat(a.frac), a.exp)
}

// Each operation rounds as math/big does at 53 bits, far beyond the range of float64.
func TestOperationsRoundCorrectly(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for range 2000 {
		a := Of(r.Float64()).Scaled(r.IntN(8000) - 4000)
		b := Of(float64(r.IntN(9)) * r.Float64()).Scaled(a.exp + r.IntN(600) - 300)
		same := func(want *big.Float, got Float) { require.Zero(t, want.Cmp(got.big()), "%v and %v", a, b) }
		same(new(big.Float).Add(a.big(), b.big()), a.Plus(b))
		same(new(big.Float).Add(a.big(), b.big()), b.Plus(a))
		same(new(big.Float).Mul(a.big(), b.big()), a.Times(b))
		same(new(big.Float).Quo(b.big(), a.big()), b.Over(a))
		require.InEpsilon(t, 1, a.Sqrt().Times(a.Sqrt()).Over(a).Float64(), 1e-15)
		require.Equal(t, a.big().MantExp(nil)-1, a.Times(Of(1)).Exponent())
		require.InDelta(t, math.Log(a.frac)+float64(a.exp)*math.Ln2, a.Log(), 1e-11)
	}
}

func TestDistanceBeyondFloat64(t *testing.T) {
	require.Equal(t, math.MaxFloat64, Distance(-math.MaxFloat64, math.MaxFloat64).Scaled(-1).Float64())
	require.Equal(t, math.SmallestNonzeroFloat64, Distance(math.SmallestNonzeroFloat64, 0).Float64())
}

func TestSumKeepsWhatRoundingDrops(t *testing.T) {
	var s Sum
	s.Add(Of(1).Scaled(-9000))
	s.Add(Of(1).Scaled(5000))
	for range 1024 {
		s.Add(Of(1).Scaled(5000 - 60))
	}
	require.Equal(t, 1+0x1p-50, s.Total().Scaled(-5000).Float64())
}
