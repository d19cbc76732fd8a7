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

// packer packs a tensor that is in memory, and returns its relative error too.
type packer func(bits int, opts ...packed.Option) (*packed.Tensor, float64, error)

// pack returns a tensor's packed bytes, or nothing if it has a reason to be copied.
func (job *packJob) pack(ctx context.Context, t *packTensor, threads int) ([]byte, error) {
	var data []byte
	keep := func(result *packed.Tensor, relativeError float64) (err error) {
		t.relativeError = relativeError
		data, err = result.MarshalBinary()
		return err
	}
	err := job.tryRecipes(ctx, t, threads, []recipe{t.recipe}, keep)
	return data, err
}

// tryRecipes loads a tensor once and packs it by each recipe. If its values
// cannot be packed, it records the reason.
func (job *packJob) tryRecipes(ctx context.Context, t *packTensor, threads int, recipes []recipe,
	use func(result *packed.Tensor, relativeError float64) error,
) error {
	if t.reason != "" {
		return nil
	}
	pack, err := loadPacker(ctx, t.array)
	if err != nil {
		return err
	}
	opts := []packed.Option{packed.WithContext(ctx), packed.WithThreads(threads)}
	if job.Zero {
		opts = append(opts, packed.WithZero())
	}
	if t.importance != nil {
		importance, err := loadNarrowed(ctx, t.importance)
		if err != nil {
			return err
		}
		opts = append(opts, packed.WithImportance(importance))
	}
	for _, r := range recipes {
		result, relativeError, err := pack(r.bits, append(opts, job.layout(r))...)
		if err != nil {
			return t.explain(err)
		}
		if err := use(result, relativeError); err != nil {
			return err
		}
	}
	return nil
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
	bad, located := errors.AsType[*quant.InputError](err)
	switch {
	case errors.Is(err, quant.ErrNotFinite):
		t.reason = "holds non-finite values"
	case errors.Is(err, packed.ErrRange):
		t.reason = "outside the range of float32"
	case located && t.importance != nil:
		return fmt.Errorf("%s: an importance must be a finite float32 and not negative", t.importance.Locate(bad.Index))
	default:
		return fmt.Errorf("%s: %w", t.array, err)
	}
	return nil
}

// loadPacker reads an array of floats in its own type, which takes the least memory.
func loadPacker(ctx context.Context, array *input.Array) (packer, error) {
	switch array.Type {
	case dtype.Float16:
		return packerOf[quant.Float16](ctx, array)
	case dtype.BFloat16:
		return packerOf[quant.BFloat16](ctx, array)
	case dtype.Float32:
		return packerOf[float32](ctx, array)
	}
	return packerOf[float64](ctx, array)
}

func packerOf[T quant.Value](ctx context.Context, array *input.Array) (packer, error) {
	x, err := loadArray[T](ctx, array)
	shape, _ := dtype.IntShape(array.Shape) // it is no larger than x
	return func(bits int, opts ...packed.Option) (*packed.Tensor, float64, error) {
		return packed.Pack(x, shape, bits, opts...)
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
