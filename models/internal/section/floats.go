package section

import (
	"fmt"
	"math"
	"slices"
	"unsafe"
)

const maxDimensions = 8

// Floats is a tensor of finite float32 or float64 values, in row-major order.
type Floats struct {
	stored
	shape  []int
	size   int // of a value, in bytes
	values []byte
}

// NewFloats stores values in their own type. Without a shape, they are a vector.
func NewFloats[T float32 | float64](values []T, shape ...int) (*Floats, error) {
	if len(shape) == 0 {
		shape = []int{len(values)}
	}
	size := unsafe.Sizeof(T(0))
	data := appendWords(nil, uint64(size), uint64(len(shape)))
	for _, dim := range shape {
		data = appendWords(data, uint64(dim))
	}
	for i, v := range values {
		switch {
		case !isFinite(float64(v)):
			return nil, notFinite(i, float64(v))
		case size == 4:
			data = le.AppendUint32(data, math.Float32bits(float32(v)))
		default:
			data = le.AppendUint64(data, math.Float64bits(float64(v)))
		}
	}
	f, err := parseFloats(data)
	if err != nil {
		return nil, fmt.Errorf("cannot store %d values in the shape %v", len(values), shape)
	}
	return f, nil
}

func parseFloats(data []byte) (*Floats, error) {
	c := &cursor{rest: data}
	f := &Floats{stored: data, size: c.upTo(8)}
	count := uint64(1)
	for range c.upTo(maxDimensions) {
		dim := c.upTo(math.MaxInt32)
		f.shape = append(f.shape, dim)
		count = min(count*uint64(dim), 1<<32) // more than a section holds, and no overflow
	}
	c.check(f.size == 4 || f.size == 8, "has floats of an unknown size")
	c.check(count <= math.MaxInt32, "has too many floats")
	f.values = c.take(count * uint64(f.size))
	if err := c.end(); err != nil {
		return nil, err
	}
	for i := range f.Len() {
		c.check(isFinite(f.At(i)), "has a value that is not finite")
	}
	return f, c.err
}

// Type is FloatsType.
func (*Floats) Type() Type { return FloatsType }

// Shape returns the dimensions.
func (f *Floats) Shape() []int { return slices.Clone(f.shape) }

// Len is the number of values.
func (f *Floats) Len() int { return len(f.values) / f.size }

// At returns a value by its index in row-major order.
func (f *Floats) At(i int) float64 {
	if f.size == 4 {
		return float64(math.Float32frombits(le.Uint32(f.values[4*i:])))
	}
	return math.Float64frombits(le.Uint64(f.values[8*i:]))
}
