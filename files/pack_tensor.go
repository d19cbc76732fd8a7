package files

import (
	"context"
	"errors"
	"fmt"

	"github.com/condense-go/condense/internal/dtype"
	"github.com/condense-go/condense/internal/input"
	"github.com/condense-go/condense/quant"
	"github.com/condense-go/condense/quant/packed"
)

// loadedTensor is a tensor in memory, in its own type.
type loadedTensor struct {
	pack func(bits int, opts ...packed.Option) (*packed.Tensor, float64, error)
	try  func(bits int, opts ...packed.Option) (packed.Estimate, error)
	// opts has all but the layout.
	opts           []packed.Option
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
	opts := append(loaded.opts, job.layout(t.recipe), packed.WithReport(&t.rows))
	result, relativeError, err := loaded.pack(t.recipe.bits, opts...)
	if err != nil {
		return nil, t.explain(err)
	}
	t.relativeError = relativeError
	return result.MarshalBinary()
}

// load reads a tensor, with its importance or calibration.
func (job *packJob) load(ctx context.Context, t *packTensor, threads int) (*loadedTensor, error) {
	var calibration *packed.Calibration
	var err error
	if t.statistics != nil {
		calibration, err = t.statistics.load(ctx, threads)
	}
	if err != nil {
		return nil, err
	}
	t.calibrated = calibration != nil
	importance, err := t.loadImportance(ctx)
	if err != nil {
		return nil, err
	}
	loaded, err := loadTensor(ctx, t.array)
	if err != nil {
		return nil, err
	}
	loaded.opts = []packed.Option{
		packed.WithContext(ctx), packed.WithThreads(threads),
		packed.WithImportance(importance), packed.WithCalibration(calibration),
	}
	if job.Zero {
		loaded.opts = append(loaded.opts, packed.WithZero())
	}
	if importance == nil {
		loaded.meanImportance = 1
	}
	for _, v := range importance {
		loaded.meanImportance += float64(v) / float64(len(importance))
	}
	return loaded, nil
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

// loadTensor reads an array of floats in its own type, which takes the least memory.
func loadTensor(ctx context.Context, array *input.Array) (*loadedTensor, error) {
	switch array.Type {
	case dtype.Float16:
		return loadTensorOf[quant.Float16](ctx, array)
	case dtype.BFloat16:
		return loadTensorOf[quant.BFloat16](ctx, array)
	case dtype.Float32:
		return loadTensorOf[float32](ctx, array)
	}
	return loadTensorOf[float64](ctx, array)
}

func loadTensorOf[T quant.Value](ctx context.Context, array *input.Array) (*loadedTensor, error) {
	x, err := loadArray[T](ctx, array)
	shape, _ := dtype.IntShape(array.Shape) // it is no larger than x
	return &loadedTensor{
		pack: func(bits int, opts ...packed.Option) (*packed.Tensor, float64, error) {
			return packed.Pack(x, shape, bits, opts...)
		},
		try: func(bits int, opts ...packed.Option) (packed.Estimate, error) {
			return packed.Try(x, shape, bits, opts...)
		},
	}, err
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
