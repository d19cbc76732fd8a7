package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"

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
	err := job.tryRecipes(ctx, t, threads, []recipe{t.recipe}, func(result *packed.Tensor, relativeError float64) (err error) {
		t.relativeError = relativeError
		data, err = result.MarshalBinary()
		return err
	})
	return data, err
}

// tryRecipes loads a tensor once and packs it by each recipe. If its values
// cannot be packed, it records the reason.
func (job *packJob) tryRecipes(ctx context.Context, t *packTensor, threads int, recipes []recipe, use func(*packed.Tensor, float64) error) error {
	if t.reason != "" {
		return nil
	}
	pack, err := loadPacker(ctx, t.array)
	if err != nil {
		return err
	}
	opts := []packed.Option{packed.WithContext(ctx), packed.WithThreads(threads)}
	if job.cmd.Zero {
		opts = append(opts, packed.WithZero())
	}
	if t.importance != nil {
		importance, err := loadConverted(ctx, t.importance, (*input.Reader).ReadFloat64, func(v float64) float32 { return float32(v) })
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
	case job.cmd.OneTable:
		return packed.WithOneTable()
	case job.cmd.RowTables != nil:
		return packed.WithRowTables(*job.cmd.RowTables)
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
		x, err := loadConverted(ctx, array, (*input.Reader).ReadBits16, func(v uint16) quant.Float16 { return quant.Float16(v) })
		return packerOf(x, array), err
	case dtype.BFloat16:
		x, err := loadConverted(ctx, array, (*input.Reader).ReadBits16, func(v uint16) quant.BFloat16 { return quant.BFloat16(v) })
		return packerOf(x, array), err
	case dtype.Float32:
		x, err := loadConverted[float32, float32](ctx, array, (*input.Reader).ReadFloat32, nil)
		return packerOf(x, array), err
	}
	x, err := loadConverted[float64, float64](ctx, array, (*input.Reader).ReadFloat64, nil)
	return packerOf(x, array), err
}

func packerOf[T quant.Value](x []T, array *input.Array) packer {
	shape, _ := dtype.IntShape(array.Shape) // it is no larger than x
	return func(bits int, opts ...packed.Option) (*packed.Tensor, float64, error) {
		return packed.Pack(x, shape, bits, opts...)
	}
}

// loadConverted reads a whole array in row-major order. If the two types are
// the same, convert is not used.
func loadConverted[From, To any](ctx context.Context, array *input.Array, read func(*input.Reader, []From) (int, error), convert func(From) To) ([]To, error) {
	const step = 1 << 16
	if array.Len() > math.MaxInt/16 {
		return nil, fmt.Errorf("%s: is too large for this machine's memory", array)
	}
	r, err := array.Open()
	if err != nil {
		return nil, err
	}
	all := make([]To, array.Len())
	direct, same := any(all).([]From)
	var buffer []From
	if !same {
		buffer = make([]From, min(step, len(all)))
	}
	for lo := 0; lo < len(all) && ctx.Err() == nil; lo += step {
		n := min(step, len(all)-lo)
		if same {
			_, err = read(r, direct[lo:lo+n])
		} else {
			_, err = read(r, buffer[:n])
			for i, v := range buffer[:n] {
				all[lo+i] = convert(v)
			}
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
	}
	return all, ctx.Err()
}
