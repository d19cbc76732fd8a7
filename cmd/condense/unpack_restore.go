package main

import (
	"archive/zip"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/condense-go/condense/internal/dtype"
	"github.com/condense-go/condense/internal/npy"
	"github.com/condense-go/condense/internal/packfile"
	"github.com/condense-go/condense/internal/safetensors"
	"github.com/condense-go/condense/quant/packed"
)

// restoreStep is how many values are converted and written at a time.
const restoreStep = 1 << 15

// restorer writes the tensors of a packed file in their original types.
type restorer struct {
	ctx    context.Context
	name   string
	file   *packfile.File
	bar    *progress
	values []float32 // kept from tensor to tensor
}

// writeOneSafetensors puts all tensors in one file, whatever they came from.
func (r *restorer) writeOneSafetensors(w io.Writer) error {
	var tensors []*packfile.Tensor
	for i, aligned := range packfile.AlignedOrder(r.file.Tensors) {
		if r.file.Format != packfile.Safetensors {
			i = aligned
		}
		tensors = append(tensors, &r.file.Tensors[i])
	}
	return r.writeSafetensors(w, tensors, mergedMetadata(r.file.Parts))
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

func (r *restorer) writeSafetensors(w io.Writer, tensors []*packfile.Tensor, metadata map[string]string) error {
	header := safetensors.Header{Metadata: metadata}
	for _, t := range tensors {
		size := t.Size
		switch t.Form {
		case packfile.Member:
			return fmt.Errorf("%s: tensor %.200q: .safetensors has no type for numpy's %.40q; unpack to .npz", r.name, t.Name, t.DType)
		case packfile.Packed:
			size = t.Len() * int64(t.Type().Size())
		}
		header.Tensors = append(header.Tensors, safetensors.Tensor{Name: t.Name, DType: t.DType, Shape: t.Shape, Size: size})
	}
	start, err := header.Encode(0)
	if err != nil {
		return err
	}
	if _, err := w.Write(start); err != nil {
		return err
	}
	for _, t := range tensors {
		if err := r.writeValues(w, t, false); err != nil {
			return err
		}
	}
	return nil
}

func (r *restorer) writeNPZ(w io.Writer) error {
	archive := zip.NewWriter(w)
	for i := range r.file.Tensors {
		t := &r.file.Tensors[i]
		// The first date that zip has, which numpy writes too.
		member, err := archive.CreateHeader(&zip.FileHeader{Name: t.Name + ".npy", Method: zip.Store, Modified: time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)})
		if err != nil {
			return err
		}
		if err := r.writeNPY(member, t); err != nil {
			return err
		}
	}
	return archive.Close()
}

func (r *restorer) writeOnlyNPY(w io.Writer) error {
	if len(r.file.Tensors) != 1 {
		return fmt.Errorf("%s: holds %d tensors, but a .npy file holds one; unpack to .npz", r.name, len(r.file.Tensors))
	}
	return r.writeNPY(w, &r.file.Tensors[0])
}

func (r *restorer) writeNPY(w io.Writer, t *packfile.Tensor) error {
	if t.Form == packfile.Member {
		return r.writeValues(w, t, false)
	}
	header, err := npy.EncodeHeader(t.Type(), t.BigEndian, t.Shape)
	if err != nil {
		return fmt.Errorf("%s: tensor %.200q: %w; unpack to .safetensors", r.name, t.Name, err)
	}
	if _, err := w.Write(header); err != nil {
		return err
	}
	return r.writeValues(w, t, t.BigEndian)
}

func (r *restorer) writeValues(w io.Writer, t *packfile.Tensor, bigEndian bool) error {
	defer r.bar.add(t.Size)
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
	restore := r.copyValues
	if t.Form == packfile.Packed {
		restore = r.decodeValues
	}
	if err := restore(t, write); err != nil {
		return fmt.Errorf("%s: %w", r.name, err)
	}
	return nil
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
	if columns >= 64 {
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
	if shape, ok := dtype.IntShape(t.Shape); !ok || !slices.Equal(shape, tensor.Shape()) {
		return nil, fmt.Errorf("damaged: tensor %.200q has shape %v, but is listed with %v", t.Name, tensor.Shape(), t.Shape)
	}
	return tensor, nil
}

// verifyTensors checks every tensor against its checksum.
func verifyTensors(ctx context.Context, file *packfile.File) error {
	for i := range file.Tensors {
		if _, err := io.Copy(io.Discard, cancellable{ctx, file.Reader(&file.Tensors[i])}); err != nil {
			return err
		}
	}
	return nil
}
