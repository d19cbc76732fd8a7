package files

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"unsafe"

	"github.com/condense-go/condense/internal/input"
	"github.com/condense-go/condense/quant"
)

// Array is the values of a tensor, a column or a list of numbers.
type Array struct {
	// Name is that of the tensor or column, if it has one.
	Name  string
	Shape []int64
	// Values are in row-major order.
	Values []float64
	// Weights has one for each value, if a column of weights was read.
	Weights []float64
}

// ReadArray loads the tensor of that name or, for "", the file's only array. Text is read as plain
// numbers. An integer that float64 would round is an error.
func (f *File) ReadArray(ctx context.Context, name string) (*Array, error) {
	in, err := f.expandedArrays(ctx, "")
	if err != nil {
		return nil, err
	}
	array, err := in.Select(name)
	if err != nil {
		return nil, err
	}
	job := &fitJob{data: &dataset{parts: []datasetPart{{values: array, file: source{File: in}}}}, widens: true}
	values, _, err := loadDataset[float64](ctx, job)
	if err != nil {
		return nil, job.explain(err)
	}
	read := &Array{Name: array.Name, Shape: slices.Clone(array.Shape), Values: values.x}
	if array.Len() < 0 {
		read.Shape = []int64{int64(len(values.x))}
	}
	return read, nil
}

// ReadColumn loads a column of a table. It leaves out the rows that lack a value or a
// weight, and a last row of totals. If warn is not nil, it is told what was skipped or assumed.
func (f *File) ReadColumn(ctx context.Context, table TableSettings, warn func(error)) (*Array, error) {
	job, err := newFitJob(ctx, []*File{f}, FitSettings{Table: table, Warn: warn})
	if err != nil {
		return nil, err
	}
	sheets, _, err := job.findSheets(ctx, true)
	if err != nil {
		return nil, err
	}
	p, err := job.readSheets(sheets)
	if err != nil {
		return nil, err
	}
	values := p.gather(0, true)[0].buffer()
	if len(values.x) == 0 {
		return nil, p.errNoRows(job.data.String(), 0)
	}
	shape := []int64{int64(len(values.x))}
	return &Array{Name: p.columnNames[0], Shape: shape, Values: values.x, Weights: values.w}, nil
}

// readValues reads into any type that holds the array's values exactly.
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

// loadArray reads a whole binary array in row-major order.
func loadArray[T quant.Value](ctx context.Context, array *input.Array) ([]T, error) {
	if array.Len() > math.MaxInt/16 {
		return nil, fmt.Errorf("%s: is too large for this machine's memory", array)
	}
	r, err := array.Open()
	if err != nil {
		return nil, err
	}
	all := make([]T, array.Len())
	for chunk := range slices.Chunk(all, chunkLength) {
		if _, err := readValues(r, chunk); err != nil && err != io.EOF {
			return nil, err
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// countRest reads to the end, and returns how many values were left.
func countRest(ctx context.Context, r *input.Reader) (count int64, err error) {
	scratch := make([]float64, 1<<14)
	for ctx.Err() == nil {
		n, err := r.ReadFloat64(scratch)
		count += int64(n)
		if err == io.EOF {
			return count, nil
		}
		if err != nil {
			return count, err
		}
	}
	return count, ctx.Err()
}
