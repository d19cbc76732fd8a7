package input

import (
	"errors"
	"io"
	"math"
	"slices"
)

// orderMatters reports whether row-major and column-major order differ.
func orderMatters(shape []int64) bool {
	long := 0
	for _, dim := range shape {
		if dim > 1 {
			long++
		}
	}
	return long > 1 && !slices.Contains(shape, 0)
}

// rowMajorIndex converts an index in column-major order.
func rowMajorIndex(shape []int64, columnMajor int64) int64 {
	var index int64
	for _, dim := range shape {
		index = index*dim + columnMajor%dim
		columnMajor /= dim
	}
	return index
}

// transposer streams the elements of a column-major array in row-major order.
// Reads must be of whole elements.
type transposer struct {
	data   []byte
	size   int // of an element
	axes   []axis
	offset int // of the next element in data
	left   int // bytes
}

type axis struct{ position, length, stride int }

// transpose loads count column-major elements of size bytes from stored.
func transpose(stored io.Reader, shape []int64, count int64, size int) (io.Reader, error) {
	if count > int64(math.MaxInt/size) {
		return nil, errors.New("the array is in Fortran order and too large to reorder in memory")
	}
	t := &transposer{data: make([]byte, int(count)*size), size: size, left: int(count) * size}
	if _, err := io.ReadFull(stored, t.data); err != nil {
		return nil, err
	}
	stride := size
	for _, dim := range shape {
		t.axes = append(t.axes, axis{length: int(dim), stride: stride})
		stride *= int(dim)
	}
	return t, drain(stored)
}

func (t *transposer) Read(dst []byte) (int, error) {
	if t.left == 0 {
		return 0, io.EOF
	}
	n := 0
	for ; n+t.size <= min(len(dst), t.left); t.advance() {
		n += copy(dst[n:], t.data[t.offset:t.offset+t.size])
	}
	t.left -= n
	return n, nil
}

// advance steps the last axis, and carries into earlier ones.
func (t *transposer) advance() {
	for i := len(t.axes) - 1; i >= 0; i-- {
		a := &t.axes[i]
		a.position++
		if a.position < a.length {
			t.offset += a.stride
			return
		}
		t.offset -= (a.length - 1) * a.stride
		a.position = 0
	}
}
