package dtype

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"sync"
	"unsafe"

	"github.com/x448/float16"
)

var (
	le                 = binary.LittleEndian
	hostIsLittleEndian = binary.NativeEndian.Uint16([]byte{1, 0}) == 1
)

// Float16Values maps bits to values, and must not be changed; a look-up has no branch for subnormals.
var Float16Values = sync.OnceValue(func() *[1 << 16]float32 {
	values := new([1 << 16]float32)
	for i := range values {
		values[i] = float16.Frombits(uint16(i)).Float32()
	}
	return values
})

// SwapBytes turns the big-endian elements in data into the little-endian ones
// that the decoders take.
func (t Type) SwapBytes(data []byte) {
	switch t.Size() {
	case 2:
		for ; len(data) >= 2; data = data[2:] {
			le.PutUint16(data, binary.BigEndian.Uint16(data))
		}
	case 4:
		for ; len(data) >= 4; data = data[4:] {
			le.PutUint32(data, binary.BigEndian.Uint32(data))
		}
	case 8:
		for ; len(data) >= 8; data = data[8:] {
			le.PutUint64(data, binary.BigEndian.Uint64(data))
		}
	}
}

// DecodeFloat64 fills dst from len(dst) little-endian elements in src. It stops
// at an integer that float64 would round, and returns the number decoded.
// The type must pass Check.
func (t Type) DecodeFloat64(dst []float64, src []byte) (int, error) {
	switch t {
	case Float64:
		if !copyNative(dst, src) {
			for i := range dst {
				dst[i] = math.Float64frombits(le.Uint64(src[8*i:]))
			}
		}
	case Int64:
		for i := range dst {
			v := int64(le.Uint64(src[8*i:]))
			if !fitsFloat64(uint64(max(v, -v))) {
				return i, roundingError(v)
			}
			dst[i] = float64(v)
		}
	case Uint64:
		for i := range dst {
			v := le.Uint64(src[8*i:])
			if !fitsFloat64(v) {
				return i, roundingError(v)
			}
			dst[i] = float64(v)
		}
	case Int32:
		for i := range dst {
			dst[i] = float64(int32(le.Uint32(src[4*i:])))
		}
	case Uint32:
		for i := range dst {
			dst[i] = float64(le.Uint32(src[4*i:]))
		}
	default:
		decodeNarrow(t, dst, src)
	}
	return len(dst), nil
}

// DecodeFloat32 fills dst from len(dst) little-endian elements in src.
// The type must satisfy FitsFloat32.
func (t Type) DecodeFloat32(dst []float32, src []byte) {
	if t != Float32 || !copyNative(dst, src) {
		decodeNarrow(t, dst, src)
	}
}

// DecodeBits16 fills dst from len(dst) little-endian 16-bit words in src.
func DecodeBits16(dst []uint16, src []byte) {
	if !copyNative(dst, src) {
		for i := range dst {
			dst[i] = le.Uint16(src[2*i:])
		}
	}
}

// decodeNarrow decodes the types that satisfy FitsFloat32.
func decodeNarrow[F float32 | float64](t Type, dst []F, src []byte) {
	switch t {
	case Bool:
		for i, b := range src[:len(dst)] {
			dst[i] = F(min(b, 1))
		}
	case Int8:
		for i, b := range src[:len(dst)] {
			dst[i] = F(int8(b))
		}
	case Uint8:
		for i, b := range src[:len(dst)] {
			dst[i] = F(b)
		}
	case Int16:
		for i := range dst {
			dst[i] = F(int16(le.Uint16(src[2*i:])))
		}
	case Uint16:
		for i := range dst {
			dst[i] = F(le.Uint16(src[2*i:]))
		}
	case Float16:
		values := Float16Values()
		for i := range dst {
			dst[i] = F(values[le.Uint16(src[2*i:])])
		}
	case BFloat16:
		for i := range dst {
			dst[i] = F(math.Float32frombits(uint32(le.Uint16(src[2*i:])) << 16))
		}
	case Float32:
		for i := range dst {
			dst[i] = F(math.Float32frombits(le.Uint32(src[4*i:])))
		}
	}
}

// copyNative fills dst with src's bytes if the host is little-endian, and
// reports whether it did.
func copyNative[E uint16 | float32 | float64](dst []E, src []byte) bool {
	if hostIsLittleEndian && len(dst) > 0 {
		size := len(dst) * int(unsafe.Sizeof(dst[0]))
		copy(unsafe.Slice((*byte)(unsafe.Pointer(&dst[0])), size), src[:size])
	}
	return hostIsLittleEndian
}

// fitsFloat64 reports whether the set bits of magnitude span at most the 53 of
// a significand. Converting back to compare would overflow near 2⁶⁴.
func fitsFloat64(magnitude uint64) bool {
	return bits.Len64(magnitude)-bits.TrailingZeros64(magnitude) <= 53
}

func roundingError[I int64 | uint64](v I) error {
	return fmt.Errorf("float64 would round the integer %d; subtract an offset, or convert the array to float64 first",
		v)
}
