package files

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/condense-go/condense/internal/dtype"
	"github.com/condense-go/condense/internal/input"
	"github.com/condense-go/condense/quant"
	"github.com/condense-go/condense/quant/packed"
)

// loadedTensor is a tensor in memory, in its own type.
type loadedTensor struct {
	pack func(b *band, opts ...packed.Option) (*packed.Tensor, float64, error)
	try  func(b *band, bits int, opts ...packed.Option) (packed.Estimate, error)

	opts           []packed.Option // but for the layout and the calibration
	calibration    *packed.Calibration
	sensitivity    []float32
	meanImportance float64
}

// pack returns a tensor's packed bytes, or nothing if it has a reason to be copied.
func (job *packJob) pack(ctx context.Context, t *packTensor, threads int) ([]byte, error) {
	if t.reason != "" {
		return nil, nil
	}
	loaded, err := job.load(ctx, t, threads)
	if err != nil {
		return nil, err
	}
	var bands []*packed.Tensor
	var miss, total float64
	for _, b := range t.bands {
		var rows packed.Report
		result, relativeError, err := loaded.pack(b, job.layout(b.recipe), packed.WithReport(&rows))
		if err != nil {
			return nil, t.explain(err)
		}
		bands, t.relativeError = append(bands, result), relativeError
		miss, total = miss+float64(relativeError*rows.Squares), total+rows.Squares
		t.rows.RowsWorseThanZeros += rows.RowsWorseThanZeros
		if rows.WorstRowError > t.rows.WorstRowError {
			t.rows.WorstRow, t.rows.WorstRowError = b.first+rows.WorstRow, rows.WorstRowError
		}
	}
	if len(bands) == 1 {
		return bands[0].MarshalBinary()
	}
	if total > 0 {
		t.relativeError = miss / total
	}
	stack, err := packed.Stack(bands...)
	if err != nil {
		return nil, err
	}
	return stack.MarshalBinary()
}

// load reads a tensor, with its importance or calibration.
func (job *packJob) load(ctx context.Context, t *packTensor, threads int) (*loadedTensor, error) {
	loaded := new(loadedTensor)
	if t.statistics != nil {
		if err := t.statistics.load(ctx, loaded, threads); err != nil {
			return nil, err
		}
	}
	t.calibrated = loaded.calibration != nil
	importance, err := t.loadImportance(ctx)
	if err != nil {
		return nil, err
	}
	loaded.opts = []packed.Option{
		packed.WithContext(ctx), packed.WithThreads(threads), packed.WithImportance(importance),
	}
	if job.Zero {
		loaded.opts = append(loaded.opts, packed.WithZero())
	}
	loaded.meanImportance = 1
	if importance != nil {
		loaded.meanImportance = meanOf(importance)
	}
	return loaded, loaded.read(ctx, t.array)
}

func (job *packJob) layout(r recipe) packed.Option {
	switch {
	case job.OneTable:
		return packed.WithOneTable()
	case job.RowTables != 0:
		return packed.WithRowTables(job.RowTables)
	}
	return packed.WithBlock(r.block)
}

// explain turns a failure to pack into a reason to copy, or else says where it was.
func (t *packTensor) explain(err error) error {
	switch {
	case errors.Is(err, quant.ErrNotFinite):
		t.reason = "holds non-finite values"
	case errors.Is(err, packed.ErrRange):
		t.reason = "outside the range of float32"
	default:
		return fmt.Errorf("%s: %w", t.array, err)
	}
	return nil
}

// read takes an array of floats in its own type, which takes the least memory.
func (t *loadedTensor) read(ctx context.Context, array *input.Array) error {
	switch array.Type {
	case dtype.Float16:
		return readAs[quant.Float16](ctx, t, array)
	case dtype.BFloat16:
		return readAs[quant.BFloat16](ctx, t, array)
	case dtype.Float32:
		return readAs[float32](ctx, t, array)
	}
	return readAs[float64](ctx, t, array)
}

func readAs[T quant.Value](ctx context.Context, t *loadedTensor, array *input.Array) error {
	x, err := loadArray[T](ctx, array)
	whole, _ := dtype.IntShape(array.Shape) // it is no larger than x
	cut := func(b *band, opts []packed.Option) ([]T, []int, []packed.Option) {
		calibration, shape := t.calibration, slices.Clone(whole)
		shape[0] = b.end - b.first
		if shape[0] < whole[0] {
			calibration = calibration.Outputs(b.first, b.end)
		}
		columns := len(x) / whole[0]
		opts = append(slices.Concat(t.opts, opts), packed.WithCalibration(calibration))
		return x[b.first*columns : b.end*columns], shape, opts
	}
	t.pack = func(b *band, opts ...packed.Option) (*packed.Tensor, float64, error) {
		values, shape, opts := cut(b, opts)
		return packed.Pack(values, shape, b.bits, opts...)
	}
	t.try = func(b *band, bits int, opts ...packed.Option) (packed.Estimate, error) {
		values, shape, opts := cut(b, opts)
		return packed.Try(values, shape, bits, opts...)
	}
	return err
}

// loadNarrowed reads an array of any type, rounded to float32.
func loadNarrowed(ctx context.Context, array *input.Array) ([]float32, error) {
	if array.Type.FitsFloat32() {
		return loadArray[float32](ctx, array)
	}
	wide, err := loadArray[float64](ctx, array)
	narrow := make([]float32, len(wide))
	for i, v := range wide {
		narrow[i] = float32(v)
	}
	return narrow, err
}
