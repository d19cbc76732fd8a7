package dtype

import (
	"math"

	"github.com/x448/float16"
)

// The greatest finite values of the 16-bit types.
const (
	maxFloat16  = 65504
	maxBFloat16 = 0x1.fep127
)

// IsFloat reports whether t is float16, bfloat16, float32 or float64.
func (t Type) IsFloat() bool { return t >= Float16 && t <= Float64 }

// EncodeFloat32 writes finite values into dst as little-endian elements of a
// type that satisfies IsFloat. Each becomes the nearest finite value.
func (t Type) EncodeFloat32(dst []byte, src []float32) {
	switch t {
	case Float16:
		for i, v := range src {
			le.PutUint16(dst[2*i:], float16.Fromfloat32(clamp(v, maxFloat16)).Bits())
		}
	case BFloat16:
		for i, v := range src {
			bits := math.Float32bits(clamp(v, maxBFloat16))
			le.PutUint16(dst[2*i:], uint16((bits+0x7fff+bits>>16&1)>>16)) // ties go to even
		}
	case Float32:
		for i, v := range src {
			le.PutUint32(dst[4*i:], math.Float32bits(v))
		}
	case Float64:
		for i, v := range src {
			le.PutUint64(dst[8*i:], math.Float64bits(float64(v)))
		}
	}
}

func clamp(v, limit float32) float32 {
	switch {
	case v > limit:
		return limit
	case v < -limit:
		return -limit
	}
	return v
}
