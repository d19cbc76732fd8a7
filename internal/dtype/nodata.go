package dtype

import (
	"math"
	"math/big"
	"strconv"
	"strings"
)

// Elements returns the elements of type t, as little-endian integers, that a written number stands for. A
// float is rounded to t, and 0 has both signs. There are none if t cannot come near it.
func (t Type) Elements(number string) []uint64 {
	if t.Size() == 0 {
		return nil
	}
	if !t.IsFloat() {
		return t.integerElements(number)
	}
	v, err := strconv.ParseFloat(number, 64)
	if err != nil || math.IsNaN(v) {
		return nil
	}
	sign := uint64(1) << (8*t.Size() - 1)
	if v == 0 {
		return []uint64{0, sign}
	}
	if t == Float64 {
		return []uint64{math.Float64bits(v)}
	}
	// The greatest float32 is often written with so few digits that it would round to another.
	const printedPrecision = 2e-6
	var elements []uint64
	if t == Float32 && math.Abs(math.Abs(v)/math.MaxFloat32-1) < printedPrecision {
		elements = append(elements, uint64(math.Float32bits(float32(math.Copysign(math.MaxFloat32, v)))))
	}
	var element [8]byte
	var back [1]float32
	t.EncodeFloat32(element[:], []float32{float32(min(max(v, -math.MaxFloat32), math.MaxFloat32))})
	t.DecodeFloat32(back[:], element[:t.Size()])
	switch {
	case math.IsInf(v, 0):
		return []uint64{le.Uint64(element[:]) + 1} // which follows the greatest finite value
	case math.Abs(float64(back[0])/v-1) > 0x1p-7:
		return nil
	}
	return append(elements, le.Uint64(element[:]))
}

func (t Type) integerElements(number string) []uint64 {
	const precision = 128 // bits, which hold any 64-bit integer and tell it from its neighbours
	v, _, err := big.ParseFloat(number, 10, precision, big.ToNearestEven)
	if err != nil || !v.IsInt() {
		return nil
	}
	least, greatest := t.limits()
	signed, accuracy := v.Int64()
	if accuracy == big.Exact && signed < 0 && signed >= least {
		return []uint64{uint64(signed) & (math.MaxUint64 >> (64 - 8*t.Size()))}
	}
	unsigned, accuracy := v.Uint64()
	if accuracy == big.Exact && unsigned <= greatest {
		return []uint64{unsigned}
	}
	return nil
}

// limits returns the least and greatest value of an integer type.
func (t Type) limits() (least int64, greatest uint64) {
	greatest = math.MaxUint64 >> (64 - 8*t.Size())
	if t >= Int8 && t <= Int64 {
		return -int64(greatest/2) - 1, greatest / 2
	}
	return 0, greatest
}

// LooksLikeNoData reports whether v, a value of type t, is of the kind that stands for no data:
// a digit repeated, as in −9999; a limit of its type or of a common one; or huge.
func (t Type) LooksLikeNoData(v float64) bool {
	const huge = 1e20
	size := 64
	if t.FitsFloat32() {
		size = 32
	}
	digits := strings.ReplaceAll(strconv.FormatFloat(math.Abs(v), 'f', -1, size), ".", "")
	if strings.Trim(digits, digits[:1]) == "" {
		return len(digits) >= 5 || v < 0 && len(digits) == 4 || digits[0] == '9' && (len(digits) >= 3 || v == -99)
	}
	for _, wide := range []Type{t, Int16, Uint16, Int32, Uint32, Int64} {
		if wide.IsFloat() || wide == Bool {
			continue
		}
		least, greatest := wide.limits()
		if v == float64(greatest) || least < 0 && (v == float64(least) || v == float64(least+1)) {
			return true
		}
	}
	// The 16-bit floats round −9999 to these.
	isOfHalves := t == Float16 && (math.Abs(v) == maxFloat16 || v == -10000) || t == BFloat16 && v == -9984
	return math.Abs(v) >= huge || isOfHalves
}
