package quant

import (
	"unsafe"

	"github.com/condense-go/condense/quant/internal/column"
)

// Float16 holds the bits of an IEEE 754 half-precision number.
type Float16 uint16

// BFloat16 holds the upper 16 bits of a float32.
type BFloat16 uint16

// Float32 returns the value of f, exactly.
func (f Float16) Float32() float32 { return column.Float16.Widen(uint16(f)) }

// Float32 returns the value of f, exactly.
func (f BFloat16) Float32() float32 { return column.BFloat16.Widen(uint16(f)) }

// Value is a type of number that can be fitted.
type Value interface {
	~float32 | ~float64 | Float16 | BFloat16
}

// columnOf views x, without copying it, as the basic type of the same layout.
func columnOf[T Value](x []T) column.Column {
	var zero T
	switch any(zero).(type) {
	case Float16:
		return column.Column{Kind: column.Float16, Bits: view[uint16](x)}
	case BFloat16:
		return column.Column{Kind: column.BFloat16, Bits: view[uint16](x)}
	}
	if unsafe.Sizeof(zero) == 4 {
		return column.Column{Kind: column.Float32, F32: view[float32](x)}
	}
	return column.Column{Kind: column.Float64, F64: view[float64](x)}
}

// valuesOf is the inverse of columnOf.
func valuesOf[T Value](c *column.Column) []T {
	switch c.Kind {
	case column.Float64:
		return view[T](c.F64)
	case column.Float32:
		return view[T](c.F32)
	}
	return view[T](c.Bits)
}

// view reinterprets a slice as one of another type of the same size.
func view[To, From any](x []From) []To {
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(x))), len(x))
}
