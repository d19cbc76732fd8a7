package packed

import (
	"errors"
	"fmt"
	"math"

	"github.com/condense-go/condense/internal/dtype"
	"github.com/condense-go/condense/kernels"
	"github.com/condense-go/condense/quant"
)

// ErrRange is returned for float64 weights that float32, in which packed
// tensors are decoded, cannot approach.
var ErrRange = errors.New("the weights are outside the range of float32")

// leastImportance is the floor of an importance, as a share of the greatest. It
// keeps a table or block of unimportant weights from being arbitrary.
const leastImportance = 1e-9

// source reads a tensor's weights, whatever their type, and their importance.
type source struct {
	n int
	// values returns len(buffer) weights from index lo on, in buffer or in place.
	values func(buffer []float32, lo int) []float32
	// exact returns a weight without rounding it.
	exact func(index int) float64
	wide  bool // the weights are float64

	// A weight's importance is the product of these three, the first two of which may be nil. The
	// weights are rows of a width, and each group of them takes the next width of importances, or the first again.
	importance, rowImportance []float32
	importanceScale           float64
	width, group              int
	// plainRun, if it is set, counts for each column the weights from there on that have an importance of 1.
	plainRun []int
}

func newSource[T quant.Value](x []T) *source {
	src := &source{n: len(x)}
	src.exact = func(index int) float64 { return float64(src.values(make([]float32, 1), index)[0]) }
	switch typed := any(x).(type) {
	case []float32:
		src.values = func(buffer []float32, lo int) []float32 { return typed[lo : lo+len(buffer)] }
	case []quant.Float16:
		src.values = func(buffer []float32, lo int) []float32 {
			table := dtype.Float16Values()
			for i, v := range typed[lo : lo+len(buffer)] {
				buffer[i] = table[v]
			}
			return buffer
		}
	case []quant.BFloat16:
		src.values = func(buffer []float32, lo int) []float32 {
			for i, v := range typed[lo : lo+len(buffer)] {
				buffer[i] = math.Float32frombits(uint32(v) << 16)
			}
			return buffer
		}
	default:
		tiny := math.SmallestNonzeroFloat64
		src.wide = T(tiny) != 0
		src.exact = func(index int) float64 { return float64(x[index]) }
		src.values = func(buffer []float32, lo int) []float32 {
			for i, v := range x[lo : lo+len(buffer)] {
				buffer[i] = float32(v)
			}
			return buffer
		}
	}
	return src
}

func (src *source) isWeighted() bool { return src.importance != nil }

func (src *source) setImportance(w []float32, shape []int, columns int) error {
	src.width, src.group = len(w), src.n
	switch last := len(shape) - 1; {
	case w == nil:
		return nil
	case len(w) == src.n || len(w) == columns:
	case last >= 2 && len(w) == src.n/shape[last-1]:
		src.width, src.group = shape[last], shape[last-1]
	default:
		return fmt.Errorf("%d importances fit neither the %d weights nor the %d columns", len(w), src.n, columns)
	}
	var greatest float32
	for i, v := range w {
		if !(v >= 0 && v <= math.MaxFloat32) {
			return &quant.InputError{Index: int64(i), Err: quant.ErrWeight}
		}
		greatest = max(greatest, v)
	}
	if greatest > 0 { // otherwise all weights matter equally
		src.importance, src.importanceScale = w, 1/float64(greatest)
	}
	return nil
}

// importances fills buffer with the importance of the weights from
// index lo on. It returns nil if there is none.
func (src *source) importances(buffer []float32, lo int) []float32 {
	if src.importance == nil {
		return nil
	}
	row, column := lo/src.width, lo%src.width
	for rest := buffer; len(rest) > 0; row, column = row+1, 0 {
		scale := src.importanceScale
		if src.rowImportance != nil {
			scale *= float64(src.rowImportance[row])
		}
		given := src.importance[row/src.group*src.width:][column:src.width]
		given = given[:min(len(given), len(rest))]
		for i, w := range given {
			rest[i] = w * float32(scale)
			if !(rest[i] >= leastImportance && rest[i] <= 1) { // or the scale is beyond float32
				rest[i] = float32(max(float64(w)*scale, leastImportance))
			}
		}
		rest = rest[len(given):]
	}
	return buffer
}

// extremes returns the weight of greatest magnitude in each block, or an error
// if the tensor cannot be packed.
func (src *source) extremes(s *settings, block int) ([]float32, error) {
	extremes := make([]float32, ceilDiv(src.n, block))
	batch := blocksInBatch(block) * block
	err := s.inParallel(ceilDiv(src.n, batch), func() func(int) {
		buffer := make([]float32, min(batch, src.n))
		return func(job int) {
			x := src.values(buffer[:min(batch, src.n-job*batch)], job*batch)
			for b := job * batch / block; len(x) > 0; b++ {
				size := min(block, len(x))
				extremes[b], x = kernels.Extreme(x[:size]), x[size:]
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return extremes, src.checkRange(magnitude(kernels.Extreme(extremes)))
}

func magnitude(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }

// checkRange explains a greatest magnitude that is not finite, or for float64
// so small that float32 has lost its digits.
func (src *source) checkRange(greatest float32) error {
	if greatest <= math.MaxFloat32 && (!src.wide || greatest >= 0x1p-126) {
		return nil
	}
	var err error
	for i := range src.n {
		if v := src.exact(i); math.IsNaN(v) || math.IsInf(v, 0) {
			return &quant.InputError{Index: int64(i), Err: quant.ErrNotFinite}
		} else if v != 0 {
			err = ErrRange
		}
	}
	return err
}

// blocksInBatch is the size of one thread's job. Its buffers stay in the cache.
func blocksInBatch(block int) int { return max(1, 2048/block) }
