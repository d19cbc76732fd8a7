package input

import (
	"math"
	"slices"

	"github.com/condense-go/condense/internal/dtype"
	"github.com/condense-go/condense/internal/numbers"
)

// masking is how an array reads the values that stand for no data.
type masking struct {
	codes numbers.NoData
	// elements are the codes in the array's own type.
	elements []uint64
	// notFinite, unless it is nil, is the error for a NaN or an infinity that is no code.
	notFinite error
}

// WithNoData returns the array, but with NaN for each value that is one of the codes. It can be read
// only as float32 or float64. Unless notFinite is nil, that is the error for other values that are not finite.
func (a *Array) WithNoData(codes numbers.NoData, notFinite error) *Array {
	masked := *a
	masked.masking = &masking{codes: codes, notFinite: notFinite}
	if a.text != nil {
		first := masked.OpenLines(0, a.text.Size(), 0).text
		_, _ = first.Read(make([]float64, 1)) // a later pass meets any error
		masked.Headings = first.Headings()
		return &masked
	}
	for _, code := range codes.Words() {
		masked.masking.elements = append(masked.masking.elements, a.Type.Elements(code)...)
	}
	return &masked
}

// decodeMasked is decode, but with NaN for the codes. It changes src.
func decodeMasked[E float32 | float64](
	m *masking, typ dtype.Type, dst []E, src []byte, decode func([]E, []byte) (int, error),
) (int, error) {
	size := typ.Size()
	var masked []int
	for i := range dst {
		element, bits := src[i*size:][:size], uint64(0)
		for _, b := range slices.Backward(element) {
			bits = bits<<8 | uint64(b)
		}
		if slices.Contains(m.elements, bits) {
			clear(element) // it may be an integer that float64 would round
			masked = append(masked, i)
		}
	}
	n, err := decode(dst, src)
	for i, v := range dst[:n] {
		if v-v != 0 && m.notFinite != nil && !m.codes.HasValue(float64(v)) {
			return i, m.notFinite
		}
	}
	for _, i := range masked {
		dst[i] = E(math.NaN())
	}
	return n, err
}

// masked wraps a decoder for r's array, if that has codes for no data.
func masked[E float32 | float64](r *Reader, decode func([]E, []byte) (int, error)) func([]E, []byte) (int, error) {
	if r.array.masking == nil {
		return decode
	}
	return func(dst []E, src []byte) (int, error) {
		return decodeMasked(r.array.masking, r.array.Type, dst, src, decode)
	}
}
