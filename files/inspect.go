package files

import (
	"cmp"
	"context"
	"fmt"

	"github.com/condense-go/condense/internal/format"
	"github.com/condense-go/condense/internal/input"
	"github.com/condense-go/condense/internal/packfile"
)

// Contents is what a file holds. As JSON, it is what "condense inspect --json" prints.
type Contents struct {
	// Format is "safetensors", "sharded", "npz", "npy", "text" or "packed".
	Format string `json:"format"`
	// Version and Original, the format that was packed, are those of a packed file.
	Version  int               `json:"version,omitempty"`
	Original string            `json:"original,omitempty"`
	Bytes    int64             `json:"bytes"`
	Metadata map[string]string `json:"metadata,omitempty"`
	Tensors  []TensorInfo      `json:"tensors"`
}

// TensorInfo describes a tensor in a file.
type TensorInfo struct {
	Name    string  `json:"name"`
	Type    string  `json:"type"`
	Shape   []int64 `json:"shape"`
	Weights int64   `json:"weights"`
	Shard   string  `json:"shard,omitempty"`
	// Bits, the width of a code, and BitsPerWeight are 0 unless the tensor is packed.
	Bits          int     `json:"bits,omitempty"`
	BitsPerWeight float64 `json:"bits_per_weight,omitempty"`
	// SameAs names an earlier tensor whose stored bytes serve this one too.
	SameAs string `json:"same_as,omitempty"`
}

// Inspect lists the file's tensors and metadata. It checks a packed file against its checksums.
func (f *File) Inspect(ctx context.Context) (*Contents, error) {
	in, err := f.arrays()
	switch {
	case err != nil:
		return nil, err
	case in.IsPacked():
		return inspectPacked(ctx, in)
	case in.Format() == format.Text:
		return inspectText(ctx, in)
	}
	return listManifest(in.Manifest(), in.Size()), nil
}

func listManifest(m *packfile.Manifest, size int64) *Contents {
	held := &Contents{Format: m.Format, Bytes: size, Metadata: mergedMetadata(m.Parts), Tensors: []TensorInfo{}}
	for _, t := range m.Tensors {
		listed := TensorInfo{Name: t.Name, Type: t.DType, Shape: append([]int64{}, t.Shape...), Weights: t.Len()}
		if t.Type().Size() > 0 {
			listed.Type = t.Type().String()
		}
		if t.SameAs != nil {
			listed.SameAs = m.Tensors[*t.SameAs].Name
		}
		if m.Format == format.Sharded.Name {
			listed.Shard = m.Parts[t.Part].Name
		}
		held.Tensors = append(held.Tensors, listed)
	}
	return held
}

func inspectText(ctx context.Context, in *input.File) (*Contents, error) {
	text := in.Arrays()[0]
	r, err := text.Open()
	if err != nil {
		return nil, err
	}
	count, err := countRest(ctx, r)
	if err != nil {
		return nil, err
	}
	numbers := TensorInfo{Type: text.Type.String(), Shape: []int64{count}, Weights: count}
	return &Contents{Format: format.Text.Name, Bytes: in.Size(), Tensors: []TensorInfo{numbers}}, nil
}

func inspectPacked(ctx context.Context, in *input.File) (*Contents, error) {
	container, err := in.Packed()
	if err != nil {
		return nil, err
	}
	held := listManifest(&container.Manifest, in.Size())
	held.Format, held.Original = "packed", held.Format
	held.Version = container.Version
	for i := range container.Tensors {
		err := held.Tensors[i].check(ctx, container, &container.Tensors[i])
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return nil, fmt.Errorf("%s: %w", in.Name(), err)
		}
	}
	return held, nil
}

// check verifies a stored tensor, and takes its bits if it is packed.
func (info *TensorInfo) check(ctx context.Context, container *packfile.File, t *packfile.Tensor) error {
	if t.Form != packfile.Packed {
		return verifyTensor(ctx, container, t)
	}
	tensor, err := loadPacked(container, t)
	if err == nil {
		info.Bits, info.BitsPerWeight = tensor.Bits(), tensor.BitsPerWeight()
	}
	return err
}
