package quant

import (
	"errors"
	"fmt"
	"math"

	"github.com/condense-go/condense/quant/internal/column"
)

// Source is values that can be read from any place, and more than once, such as those of a file.
type Source[T Value] struct {
	// Len is the number of values.
	Len int64
	// Weighted says that each has a weight.
	Weighted bool
	// Read fills x with the values from index start on, and w with their weights, if there are any.
	// It must not keep either. As many goroutines call it at once as the fit has threads.
	Read func(x []T, w []float64, start int64) error
}

// FitSource returns what [Fit] would, to the bit, without holding the values. It reads a few thousand
// of them singly, and then all in two or three passes. An error of Read is returned as it is, and values
// that change between passes give [ErrChanged].
//
// Input that must be sorted whole, as for a k in the thousands, is loaded after all, unless
// [WithMemoryLimit] forbids that. A [Sketch] then serves. Weights come from the source, not an option.
func FitSource[T Value](source Source[T], k int, opts ...Option) (*Codebook, error) {
	r, err := newRequest(k, opts)
	switch {
	case err != nil:
		return nil, err
	case r.weights.Weighted:
		return nil, errors.New("a source gives its own weights: set Weighted, and fill them in Read")
	case source.Len < 0 || source.Len > 0 && source.Read == nil:
		return nil, errors.New("a source needs a Len of at least 0, and a Read")
	case source.Len > min(math.MaxInt/2, maxSourceLen):
		return nil, fmt.Errorf("%w: a source of %d values needs a Sketch", ErrTooLarge, source.Len)
	}
	c := columnOf[T](nil)
	c.Weighted = source.Weighted
	c.Source = column.NewSource(int(source.Len), func(into *column.Column, lo int) error {
		return source.Read(valuesOf[T](into), into.W64, int64(lo))
	})
	book := new(Codebook)
	if err := new(Workspace).fit(book, &r.Job, &c); err != nil {
		return nil, exported(err)
	}
	return book, nil
}

// maxSourceLen keeps the checksums of a source within 256 MB.
const maxSourceLen = 1 << 40
