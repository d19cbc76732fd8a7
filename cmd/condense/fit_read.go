package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"unsafe"

	"github.com/condense-go/condense/internal/input"
	"github.com/condense-go/condense/quant"
)

// fitBuffer holds values and, in a weighted fit, as many weights.
type fitBuffer[T quant.Value] struct {
	x []T
	w []float64
}

func newFitBuffer[T quant.Value](n int64, weighted bool) fitBuffer[T] {
	b := fitBuffer[T]{x: make([]T, n)}
	if weighted {
		b.w = make([]float64, n)
	}
	return b
}

func (b fitBuffer[T]) slice(from, to int) fitBuffer[T] {
	if b.w != nil {
		b.w = b.w[from:to]
	}
	return fitBuffer[T]{b.x[from:to], b.w}
}

func (b fitBuffer[T]) weights() quant.Option {
	if b.w == nil {
		return quant.Option{}
	}
	return quant.WithWeights(b.w)
}

func (b fitBuffer[T]) weight(i int) float64 {
	if b.w == nil {
		return 1
	}
	return b.w[i]
}

// unreadableError is a failure to read the values, as opposed to one to fit them.
type unreadableError struct{ error }

// Error names the flag that makes fit read text as a table.
func (e unreadableError) Error() string {
	return strings.Replace(e.error.Error(), "of a table, give one column of numbers", "of a table, name a column of numbers with --column", 1)
}

func (e unreadableError) Unwrap() error { return e.error }

// partReader is one pass over a part's values, in step with their weights.
type partReader struct {
	datasetPart
	valueReader, weightReader *input.Reader
	count                     int64 // values read so far
}

// open starts a pass. One in any order never loads a Fortran array whole, but
// weights must meet their values, so a weighted pass is always row-major.
func (p datasetPart) open(anyOrder bool) (r *partReader, err error) {
	r = &partReader{datasetPart: p}
	if anyOrder && p.weights == nil {
		r.valueReader, err = p.values.OpenStored()
		return r, err
	}
	if r.valueReader, err = p.values.Open(); err == nil && p.weights != nil {
		r.weightReader, err = p.weights.Open()
	}
	return r, err
}

// fill reads as many values as there is room for, which must be at least one.
// After the last it returns 0 and io.EOF.
func (b fitBuffer[T]) fill(r *partReader) (int, error) {
	n, err := readValues(r.valueReader, b.x)
	start := r.count
	r.count += int64(n)
	if err != nil && err != io.EOF {
		return n, unreadableError{err}
	}
	if r.weights == nil {
		return n, err
	}
	// At the end of the values, ask for one weight more, which must not be there.
	weights, weightErr := r.weightReader.ReadFloat64(b.w[:max(n, 1)])
	if weightErr != nil && weightErr != io.EOF {
		return 0, weightErr
	}
	if weights != n {
		moreValues, valueErr := countRest(r.valueReader)
		moreWeights, weightErr := countRest(r.weightReader)
		return 0, cmp.Or(valueErr, weightErr, r.countError(r.count+moreValues, start+int64(weights)+moreWeights))
	}
	return n, err
}

func readValues[T quant.Value](r *input.Reader, dst []T) (int, error) {
	switch dst := any(dst).(type) {
	case []float64:
		return r.ReadFloat64(dst)
	case []float32:
		return r.ReadFloat32(dst)
	}
	// What is left of quant.Value are the two 16-bit types.
	return r.ReadBits16(unsafe.Slice((*uint16)(unsafe.Pointer(unsafe.SliceData(dst))), len(dst)))
}

func countRest(r *input.Reader) (count int64, err error) {
	scratch := make([]float64, 4096)
	for {
		n, err := r.ReadFloat64(scratch)
		count += int64(n)
		if err == io.EOF {
			return count, nil
		} else if err != nil {
			return count, err
		}
	}
}

// locator says where in its file the value with an index is.
type locator interface{ Locate(index int64) string }

// locate rewrites an error about one value to name its place in its file.
func locate(cause error, index int64, values, weights locator) error {
	switch {
	case errors.Is(cause, quant.ErrWeight):
		return fmt.Errorf("%s: the weight is negative, NaN or infinite", weights.Locate(index))
	case errors.Is(cause, quant.ErrNotFinite):
		return fmt.Errorf("%s: the value is NaN or infinite; --skip-non-finite leaves such values out", values.Locate(index))
	}
	return fmt.Errorf("%s: %w", values.Locate(index), cause)
}
