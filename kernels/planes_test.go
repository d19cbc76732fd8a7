package kernels

import (
	"encoding/binary"
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/x448/float16"
)

func TestHalvesHoldEveryFiniteFloat16AndNothingElse(t *testing.T) {
	for bits := range 1 << 16 {
		half := float16.Frombits(uint16(bits))
		level := half.Float32()
		var want []byte
		if half.IsFinite() {
			want = binary.LittleEndian.AppendUint16(nil, half.Bits())
		}
		require.Equal(t, want, halves([]float32{level}), "%g", level)
		beside := math.Float32frombits(math.Float32bits(level) ^ 1)
		require.Nil(t, halves([]float32{1, beside}), "%g", beside)
	}
	require.Nil(t, halves([]float32{65536}))
}
