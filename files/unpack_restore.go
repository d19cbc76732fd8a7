package files

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/condense-go/condense/internal/format"
	"github.com/condense-go/condense/internal/packfile"
	"github.com/condense-go/condense/internal/textio"
	"github.com/condense-go/condense/quant/packed"
)

// restoreStep is how many values are converted and written at a time.
const restoreStep = 1 << 15

// restorer writes the tensors of a packed file in their original types.
type restorer struct {
	ctx    context.Context
	name   string
	file   *packfile.File
	stage  *stage
	values []float32 // kept from tensor to tensor
}

func newRestorer(ctx context.Context, f *File, s UnpackSettings) (*restorer, error) {
	container, err := f.container()
	if err != nil {
		return nil, err
	}
	var stored int64
	for i, t := range container.Tensors {
		stored += t.Size
		if !s.VerifyFirst {
			continue
		}
		if err := verifyTensor(ctx, container, &container.Tensors[i]); err != nil {
			return nil, fmt.Errorf("%s: %w", f.Name(), err)
		}
	}
	return &restorer{ctx: ctx, name: f.Name(), file: container, stage: startStage(s.Progress, "unpacking", stored)}, nil
}

func mergedMetadata(parts []packfile.Part) map[string]string {
	var merged map[string]string
	for _, part := range parts {
		if merged == nil {
			merged = maps.Clone(part.Metadata)
		}
		maps.Copy(merged, part.Metadata)
	}
	return merged
}

// write writes some tensors as one file.
func (r *restorer) write(w io.Writer, to *format.Format, tensors []*packfile.Tensor, metadata map[string]string) error {
	var restored []format.Tensor
	for _, t := range tensors {
		size := t.Size
		if t.Form == packfile.Packed {
			size = t.Len() * int64(t.Type().Size())
		}
		restored = append(restored, format.Tensor{
			Name: t.Name, DType: t.DType, Shape: t.Shape, Size: size,
			BigEndian: t.BigEndian, IsNPY: t.Form == packfile.Member,
			WriteData: func(w io.Writer, bigEndian bool) error { return r.writeValues(w, t, bigEndian) },
		})
	}
	if err := to.Write(w, restored, metadata); err != nil {
		return fmt.Errorf("%s: %w", r.name, err)
	}
	return nil
}

func (r *restorer) writeValues(w io.Writer, t *packfile.Tensor, bigEndian bool) error {
	defer r.stage.add(t.Size)
	typ := t.Type()
	write := func(data []byte) error {
		if err := r.ctx.Err(); err != nil {
			return err
		}
		if bigEndian {
			typ.SwapBytes(data)
		}
		_, err := w.Write(data)
		return err
	}
	if t.Form == packfile.Packed {
		return r.decodeValues(t, write)
	}
	return r.copyValues(t, write)
}

func (r *restorer) copyValues(t *packfile.Tensor, write func([]byte) error) error {
	stored, buffer := r.file.Reader(t), make([]byte, min(t.Size, 8*restoreStep))
	for left := t.Size; left > 0; left -= int64(len(buffer)) {
		buffer = buffer[:min(left, int64(len(buffer)))]
		if _, err := io.ReadFull(stored, buffer); err != nil {
			return err
		}
		if err := write(buffer); err != nil {
			return err
		}
	}
	_, err := io.Copy(io.Discard, stored) // checks the checksum
	return err
}

func (r *restorer) decodeValues(t *packfile.Tensor, write func([]byte) error) error {
	tensor, err := loadPacked(r.file, t)
	if err != nil {
		return err
	}
	rows, columns := tensor.Dims()
	// Long rows are decoded one by one, which needs no room for the whole tensor.
	decode := func(dst []float32, _ int) error { return tensor.Decode(dst) }
	const longRow = 64
	if columns >= longRow {
		decode = tensor.Row
	} else {
		rows, columns = 1, rows*columns
	}
	r.values = slices.Grow(r.values[:0], columns)[:columns]
	typ := t.Type()
	buffer := make([]byte, min(columns, restoreStep)*typ.Size())
	for row := range rows {
		if err := decode(r.values, row); err != nil {
			return err
		}
		for part := range slices.Chunk(r.values, restoreStep) {
			typ.EncodeFloat32(buffer, part)
			if err := write(buffer[:len(part)*typ.Size()]); err != nil {
				return err
			}
		}
	}
	return nil
}

// loadPacked reads and checks one packed tensor.
func loadPacked(file *packfile.File, t *packfile.Tensor) (*packed.Tensor, error) {
	data, err := file.Bytes(t)
	if err != nil {
		return nil, err
	}
	tensor := new(packed.Tensor)
	if err := tensor.UnmarshalBinary(data); err != nil {
		return nil, fmt.Errorf("tensor %.200q: %w", t.Name, err)
	}
	if err := t.CheckShape(tensor.Shape()); err != nil {
		return nil, fmt.Errorf("damaged: tensor %.200q: %w", t.Name, err)
	}
	return tensor, nil
}

// verifyTensor checks a tensor against its checksum.
func verifyTensor(ctx context.Context, file *packfile.File, t *packfile.Tensor) error {
	_, err := io.Copy(io.Discard, textio.Cancellable(ctx, file.Reader(t)))
	return err
}
