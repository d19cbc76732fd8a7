package packed

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/condense-go/condense/kernels"
)

// Tensor is a packed tensor, or one that a packed file holds unchanged. It is
// used as a matrix whose rows are the first dimension and whose columns are all
// the others; below two dimensions it has one row.
//
// Methods other than UnmarshalBinary may be called concurrently, and those that
// decode or multiply allocate nothing.
type Tensor struct {
	shape         []int
	rows, columns int

	data  []byte // the stored form, to which coded refers
	coded kernels.Coded
	span  int // the weights to a table, if there are no scales

	bands []*Tensor // of a stack, in place of coded
	plain []float32 // the values of a tensor that is not packed
}

// Shape returns the tensor's dimensions.
func (t *Tensor) Shape() []int { return slices.Clone(t.shape) }

// Dims returns the tensor's size as a matrix.
func (t *Tensor) Dims() (rows, columns int) { return t.rows, t.columns }

// Bits returns the width of a code, the greatest in a [Stack], or 0 if the tensor is not packed.
func (t *Tensor) Bits() int {
	bits := t.coded.Bits
	for _, band := range t.bands {
		bits = max(bits, band.Bits())
	}
	return bits
}

// BitsPerWeight returns the stored size for each weight, with scales, tables
// and header. It is 32 if the tensor is not packed.
func (t *Tensor) BitsPerWeight() float64 {
	if t.data == nil {
		return 32
	}
	return 8 * float64(len(t.data)) / float64(t.rows*t.columns)
}

// Decode sets dst to all the weights, in row-major order.
func (t *Tensor) Decode(dst []float32) error {
	if len(dst) != t.rows*t.columns {
		return fmt.Errorf("the tensor has %d weights, but there is room for %d", t.rows*t.columns, len(dst))
	}
	t.expand(dst, 0)
	return nil
}

// Row sets dst to the weights of one row, as for an embedding look-up.
func (t *Tensor) Row(dst []float32, row int) error {
	if err := t.checkRow(row, dst); err != nil {
		return err
	}
	t.expand(dst, row*t.columns)
	return nil
}

// Dot returns the product of one row and the vector x.
func (t *Tensor) Dot(row int, x []float32) (float32, error) {
	if err := t.checkRow(row, x); err != nil {
		return 0, err
	}
	return t.dot(row, x), nil
}

// MulVec sets dst[i] to the product of row i and the vector x, on one thread.
// The two slices must not overlap.
func (t *Tensor) MulVec(dst, x []float32) error {
	if len(dst) != t.rows || len(x) != t.columns {
		return fmt.Errorf("the tensor takes %d values to %d, not %d to %d", t.columns, t.rows, len(x), len(dst))
	}
	t.mulRows(dst, x, 0)
	return nil
}

// mulRows sets dst to the products of x and the rows from first on.
func (t *Tensor) mulRows(dst, x []float32, first int) {
	if t.bands != nil {
		t.mulBands(dst, x, first)
		return
	}
	if t.data != nil && t.span == 0 && t.columns%kernelGroup != 0 && t.columns <= longestPadded {
		t.mulPadded(dst, x, first)
		return
	}
	for i := range dst {
		dst[i] = t.dot(first+i, x)
	}
}

// The kernels are quickest on whole groups of weights. In rows up to
// longestPadded, the partial groups at the ends would take much of the time.
const kernelGroup, longestPadded = 32, 2048

// wholeGroups widens the n weights from start on to whole groups, as far as the tensor reaches.
func (t *Tensor) wholeGroups(start, n int) (lo, hi int) {
	return start &^ (kernelGroup - 1), min((start+n+kernelGroup-1)&^(kernelGroup-1), t.rows*t.columns)
}

// mulPadded widens each row to whole groups, and x with zeros to match.
func (t *Tensor) mulPadded(dst, x []float32, first int) {
	var padded [kernelGroup + longestPadded + kernelGroup]float32
	copy(padded[kernelGroup:], x)
	for i := range dst {
		start := (first + i) * t.columns
		lo, hi := t.wholeGroups(start, t.columns)
		dst[i] = kernels.DotCoded(padded[kernelGroup-(start-lo):][:hi-lo], &t.coded, lo)
	}
}

// MarshalBinary returns the bytes that a packed file holds for the tensor. They
// carry a version, but no checksum.
func (t *Tensor) MarshalBinary() ([]byte, error) {
	if t.data == nil {
		return nil, errors.New("the tensor is not packed")
	}
	return bytes.Clone(t.data), nil
}

// UnmarshalBinary sets t to a copy of the tensor that MarshalBinary wrote.
func (t *Tensor) UnmarshalBinary(data []byte) error {
	parsed, err := OpenTensor(bytes.Clone(data))
	if err != nil {
		return err
	}
	*t = *parsed
	return nil
}

// OpenTensor opens what [Tensor.MarshalBinary] wrote, without a copy. The tensor refers to data, which must not change.
func OpenTensor(data []byte) (*Tensor, error) {
	t, err := parseTensor(data)
	if err != nil {
		return nil, fmt.Errorf("invalid packed tensor: %w", err)
	}
	return t, nil
}

func (t *Tensor) checkRow(row int, vector []float32) error {
	switch {
	case row < 0 || row >= t.rows:
		return fmt.Errorf("the tensor has %d rows, so there is no row %d", t.rows, row)
	case len(vector) != t.columns:
		return fmt.Errorf("a row has %d weights, not %d", t.columns, len(vector))
	}
	return nil
}

// codedAt returns, for a tensor without scales, the view that is right for the
// weights that share a table with the one at index.
func (t *Tensor) codedAt(index int) kernels.Coded {
	c, first := t.coded, index/t.span<<t.coded.Bits
	c.Planes = c.Planes[len(c.Planes)/len(c.Levels)*first:]
	c.Levels = c.Levels[first:]
	return c
}

func (t *Tensor) expand(dst []float32, start int) {
	switch {
	case t.data == nil:
		copy(dst, t.plain[start:])
	case t.bands != nil:
		t.expandBands(dst, start)
	case t.span == 0:
		kernels.ExpandCoded(dst, &t.coded, start)
	default:
		for len(dst) > 0 {
			c, n := t.codedAt(start), min(len(dst), t.span-start%t.span)
			kernels.ExpandCoded(dst[:n], &c, start)
			dst, start = dst[n:], start+n
		}
	}
}

func (t *Tensor) dot(row int, x []float32) float32 {
	start := row * t.columns
	switch {
	case t.data == nil:
		var sum float64
		for i, v := range t.plain[start : start+len(x)] {
			sum += float64(v) * float64(x[i])
		}
		return float32(sum)
	case t.bands != nil:
		band, within := t.bandOf(row)
		return band.dot(within, x)
	case t.span == 0:
		return kernels.DotCoded(x, &t.coded, start)
	}
	c := t.codedAt(start)
	return kernels.DotCoded(x, &c, start)
}
