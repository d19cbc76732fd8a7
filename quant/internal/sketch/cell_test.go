package sketch

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

// The sums start just below 2⁶⁴ and 2¹²⁸, as after millions of values.
func TestAddingCarriesAsJoiningDoes(t *testing.T) {
	value := math.Float64bits(1.75)
	added := cell{near: value, far: value, count: 1, sums: [5]uint64{math.MaxUint64, 0, 0, math.MaxUint64, 0}}
	joined, one := added, single(value, 1, false)
	added.add(value, 1, false)
	joined.join(&one, false)
	require.Equal(t, joined, added)
	require.Equal(t, []uint64{1, 1}, []uint64{added.sums[1], added.sums[4]})
}
