package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/condense-go/condense/internal/input"
	"github.com/condense-go/condense/internal/remedy"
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

// unreadableError is a failure to read the values, as opposed to one to fit them.
type unreadableError struct{ error }

func (e unreadableError) Unwrap() error { return e.error }

// partReader is one pass over a part's values, in step with their weights.
type partReader struct {
	datasetPart
	valueReader, weightReader *input.Reader
	ctx                       context.Context
	count                     int64 // values read so far
}

// open starts a pass. One in any order never loads a Fortran array whole, but
// weights must meet their values, so a weighted pass is always row-major.
func (p datasetPart) open(ctx context.Context, anyOrder bool) (r *partReader, err error) {
	r = &partReader{datasetPart: p, ctx: ctx}
	if anyOrder && p.weights == nil {
		r.valueReader, err = p.values.OpenStored()
		return r, err
	}
	r.valueReader, err = p.values.Open()
	if err == nil && p.weights != nil {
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
		moreValues, valueErr := countRest(r.ctx, r.valueReader)
		moreWeights, weightErr := countRest(r.ctx, r.weightReader)
		return 0, cmp.Or(valueErr, weightErr, r.countError(r.count+moreValues, start+int64(weights)+moreWeights))
	}
	return n, err
}

// locator says where in its file the value with an index is.
type locator interface{ Locate(index int64) string }

// locate rewrites an error about one value to name its place in its file.
func locate(cause error, index int64, values, weights locator) error {
	switch {
	case errors.Is(cause, quant.ErrWeight):
		return fmt.Errorf("%s: the %w", weights.Locate(index), cause)
	case errors.Is(cause, quant.ErrNotFinite):
		return remedy.SkipNonFinite.Mark(fmt.Errorf("%s: the %w", values.Locate(index), cause))
	}
	return fmt.Errorf("%s: %w", values.Locate(index), cause)
}
