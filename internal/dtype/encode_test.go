package dtype

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEncodeRoundsToTheNearestFiniteValue(t *testing.T) {
	values := []float32{0.5, 1 + 0x1p-8, 1 + 0x3p-8, 0x1p-24, 70000, -math.MaxFloat32}
	for typ, want := range map[Type][]float64{
		Float16:  {0.5, 1 + 0x1p-8, 1 + 0x3p-8, 0x1p-24, 65504, -65504},
		BFloat16: {0.5, 1, 1 + 0x1p-6, 0x1p-24, 70144, -0x1.fep127},
		Float32:  {0.5, 1 + 0x1p-8, 1 + 0x3p-8, 0x1p-24, 70000, -math.MaxFloat32},
		Float64:  {0.5, 1 + 0x1p-8, 1 + 0x3p-8, 0x1p-24, 70000, -math.MaxFloat32},
	} {
		require.True(t, typ.IsFloat())
		data, got := make([]byte, len(values)*typ.Size()), make([]float64, len(values))
		typ.EncodeFloat32(data, values)
		_, err := typ.DecodeFloat64(got, data)
		require.NoError(t, err)
		require.Equal(t, want, got, typ)
	}
}
