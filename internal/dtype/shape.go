package dtype

import (
	"fmt"
	"math"
)

// maxDimensions is numpy's limit.
const maxDimensions = 64

// Extent returns the number of elements in an array of the given shape, times
// unit. It refuses a shape whose other dimensions overflow even where one is
// zero, so that callers may multiply any of them.
func Extent(shape []int64, unit int64) (int64, error) {
	if len(shape) > maxDimensions {
		return 0, fmt.Errorf("the shape has %d dimensions; the limit is %d", len(shape), maxDimensions)
	}
	extent, empty := max(unit, 1), unit == 0
	for _, dim := range shape {
		switch {
		case dim < 0:
			return 0, fmt.Errorf("shape %v has a negative dimension", shape)
		case dim == 0:
			empty = true
		case extent > math.MaxInt64/dim:
			return 0, fmt.Errorf("shape %v is too large: its size overflows 64 bits", shape)
		default:
			extent *= dim
		}
	}
	if empty {
		return 0, nil
	}
	return extent, nil
}

// IntShape converts a shape that passes Extent, unless a dimension or the number
// of elements is too large for an int.
func IntShape(shape []int64) ([]int, bool) {
	n, _ := Extent(shape, 1)
	dims := make([]int, len(shape))
	for i, dim := range shape {
		dims[i], n = int(dim), max(n, dim)
	}
	return dims, n <= math.MaxInt
}
