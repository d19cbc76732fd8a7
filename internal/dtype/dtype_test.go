package dtype

import (
	"encoding/binary"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func encode(t *testing.T, order binary.ByteOrder, values any) []byte {
	t.Helper()
	data, err := binary.Append(nil, order, values)
	require.NoError(t, err)
	return data
}

func TestDecodeEveryTypeInBothByteOrders(t *testing.T) {
	for _, c := range []struct {
		typ         Type
		stored      any
		want        []float64
		fitsFloat32 bool
	}{
		{Bool, []uint8{0, 1, 255}, []float64{0, 1, 1}, true},
		{Int8, []int8{-128, 127}, []float64{-128, 127}, true},
		{Uint8, []uint8{0, 255}, []float64{0, 255}, true},
		{Int16, []int16{-32768, 258}, []float64{-32768, 258}, true},
		{Uint16, []uint16{65535, 258}, []float64{65535, 258}, true},
		{Int32, []int32{math.MinInt32, 1<<24 + 1}, []float64{-0x1p31, 1<<24 + 1}, false},
		{Uint32, []uint32{math.MaxUint32, 1}, []float64{0x1p32 - 1, 1}, false},
		{Int64, []int64{math.MinInt64, 1 - 1<<53, 0, 1<<53 + 2}, []float64{-0x1p63, 1 - 0x1p53, 0, 0x1p53 + 2}, false},
		{Uint64, []uint64{1<<64 - 2048, 1}, []float64{0x1p64 - 2048, 1}, false},
		{Float16, []uint16{0x3c00, 0xfbff, 1, 0x03ff, 0x7c00}, []float64{
			1, -65504, 0x1p-24, 1023 * 0x1p-24, math.Inf(1),
		}, true},
		{BFloat16, []uint16{0x3fc0, 1, 0xff80}, []float64{1.5, 0x1p-133, math.Inf(-1)}, true},
		{Float32, []float32{-1.25, 0x1p-149}, []float64{-1.25, 0x1p-149}, true},
		{Float64, []float64{0.1, -0x1p-1074}, []float64{0.1, -0x1p-1074}, false},
	} {
		t.Run(c.typ.String(), func(t *testing.T) {
			require.NoError(t, c.typ.Check(""))
			src := encode(t, binary.BigEndian, c.stored)
			c.typ.SwapBytes(src)
			require.Equal(t, encode(t, binary.LittleEndian, c.stored), src)

			wide := make([]float64, len(c.want))
			n, err := c.typ.DecodeFloat64(wide, src)
			require.NoError(t, err)
			assert.Equal(t, c.want, wide[:n])

			require.Equal(t, c.fitsFloat32, c.typ.FitsFloat32())
			if c.fitsFloat32 {
				narrow := make([]float32, len(c.want))
				c.typ.DecodeFloat32(narrow, src)
				for i, v := range narrow {
					assert.Equal(t, c.want[i], float64(v))
				}
			}
		})
	}
}

func TestDecodeStopsAtAnIntegerThatWouldRound(t *testing.T) {
	for _, c := range []struct {
		typ    Type
		stored any
		want   string
	}{
		{Int64, []int64{7, 1<<53 + 1}, " 9007199254740993;"},
		{Int64, []int64{7, -1<<53 - 1}, " -9007199254740993;"},
		{Int64, []int64{7, math.MaxInt64}, " 9223372036854775807;"},
		{Uint64, []uint64{7, math.MaxUint64}, " 18446744073709551615;"},
	} {
		n, err := c.typ.DecodeFloat64(make([]float64, 2), encode(t, binary.LittleEndian, c.stored))
		assert.Equal(t, 1, n)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestDecodeBits16(t *testing.T) {
	got := make([]uint16, 2)
	DecodeBits16(got, []byte{1, 2, 3, 4})
	assert.Equal(t, []uint16{0x0201, 0x0403}, got)
}

func TestOtherTypesGetAdvice(t *testing.T) {
	for typ := Float4; typ <= Opaque; typ++ {
		assert.Regexp(t, `^\w.* values \(type "x"\) are not supported: \w`, typ.Check("x"))
		assert.False(t, typ.FitsFloat32())
	}
}

func TestExtent(t *testing.T) {
	for want, shape := range map[int64][]int64{4: {}, 24: {2, 3}, 0: {3, 0}, 1 << 42: {1 << 20, 1 << 20}} {
		got, err := Extent(shape, 4)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	for _, shape := range [][]int64{{-1}, {1 << 61}, {1 << 32, 1 << 32}, {0, 1 << 40, 1 << 40}, make([]int64, 65)} {
		_, err := Extent(shape, 4)
		assert.Error(t, err, shape)
	}
}
