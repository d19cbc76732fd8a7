package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/condense-go/condense/internal/input"
	"github.com/condense-go/condense/internal/packfile"
)

type inspectCommand struct {
	File string `arg:"" help:"A trained model, a packed file, .safetensors (or an index of shards, or its folder), .npz, .npy or plain numbers. \"-\" reads stdin."`
	JSON bool   `help:"Print JSON."`
}

func (*inspectCommand) Help() string {
	return `Lists a file's tensors and metadata, or a trained model's levels. A packed file or model is also checked against its checksums.

Examples:

	condense inspect model.safetensors
	condense inspect packed.safetensors --json
	condense inspect reviews.model`
}

// contents is what a file of tensors holds.
type contents struct {
	Format   string            `json:"format"`
	Version  int               `json:"version,omitempty"`  // of a packed file
	Original string            `json:"original,omitempty"` // the format that was packed
	Bytes    int64             `json:"bytes"`
	Metadata map[string]string `json:"metadata,omitempty"`
	Tensors  []listedTensor    `json:"tensors"`
}

type listedTensor struct {
	Name          string  `json:"name"`
	Type          string  `json:"type"`
	Shape         []int64 `json:"shape"`
	Weights       int64   `json:"weights"`
	Shard         string  `json:"shard,omitempty"`
	Bits          int     `json:"bits,omitempty"`
	BitsPerWeight float64 `json:"bits_per_weight,omitempty"`
}

func (cmd *inspectCommand) Run(ctx context.Context, c *console) error {
	if c.holdsModel(cmd.File) {
		return inspectModel(ctx, c, cmd.File, cmd.JSON)
	}
	file, err := c.open(ctx, cmd.File)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // only read

	list := listArrays
	if file.IsPacked() {
		list = listPacked
	}
	stop := c.spin("reading")
	held, err := list(ctx, file)
	stop()
	if err != nil {
		return err
	}
	if cmd.JSON {
		return c.printJSON(held)
	}
	c.printContents(held)
	return nil
}

func listManifest(m *packfile.Manifest, size int64) contents {
	held := contents{Format: cmp.Or(string(m.Format), "text"), Bytes: size, Metadata: mergedMetadata(m.Parts), Tensors: []listedTensor{}}
	for _, t := range m.Tensors {
		listed := listedTensor{Name: jsonText(t.Name), Type: t.DType, Shape: append([]int64{}, t.Shape...), Weights: t.Len()}
		if t.Type().Size() > 0 {
			listed.Type = t.Type().String()
		}
		if m.Format == packfile.Sharded {
			listed.Shard = m.Parts[t.Part].Name
		}
		held.Tensors = append(held.Tensors, listed)
	}
	return held
}

func listArrays(ctx context.Context, file *input.File) (contents, error) {
	manifest := file.Manifest()
	held := listManifest(manifest, file.Size())
	if manifest.Format != "" {
		return held, nil
	}
	text := file.Arrays()[0]
	r, err := text.Open()
	var count int64
	for buffer := make([]float64, 1<<14); err == nil; {
		var n int
		n, err = r.ReadFloat64(buffer)
		count, err = count+int64(n), cmp.Or(ctx.Err(), err)
	}
	if !errors.Is(err, io.EOF) {
		return contents{}, err
	}
	held.Tensors[0] = listedTensor{Type: text.Type.String(), Shape: []int64{count}, Weights: count}
	return held, nil
}

func listPacked(ctx context.Context, file *input.File) (contents, error) {
	container, err := file.Packed()
	if err != nil {
		return contents{}, err
	}
	held := listManifest(&container.Manifest, file.Size())
	held.Format, held.Version, held.Original = "packed", container.Version, held.Format
	for i := range container.Tensors {
		t := &container.Tensors[i]
		if t.Form != packfile.Packed {
			_, err = io.Copy(io.Discard, cancellable{ctx, container.Reader(t)})
		} else if tensor, loadErr := loadPacked(container, t); loadErr != nil {
			err = loadErr
		} else {
			held.Tensors[i].Bits, held.Tensors[i].BitsPerWeight = tensor.Bits(), tensor.BitsPerWeight()
		}
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return contents{}, fmt.Errorf("%s: %w", file.Name(), err)
		}
	}
	return held, nil
}

func (c *console) printContents(held contents) {
	headings := []string{"tensor", "type", "shape", ">weights"}
	isPacked, isSharded := held.Version > 0, slices.ContainsFunc(held.Tensors, func(t listedTensor) bool { return t.Shard != "" })
	if isPacked {
		headings = append(headings, ">bits", ">bits/weight")
	}
	if isSharded {
		headings = append(headings, "shard")
	}
	tensors := newTable(headings...)
	var weights int64
	for _, t := range held.Tensors {
		cells := []any{cmp.Or(t.Name, "-"), t.Type, formatShape(t.Shape), formatCount(t.Weights)}
		if t.Bits > 0 {
			cells = append(cells, t.Bits, fmt.Sprintf("%.3f", t.BitsPerWeight))
		} else if isPacked {
			cells = append(cells, "", "copied")
		}
		tensors.add(append(cells, t.Shard)...)
		weights += t.Weights
	}

	summary := newTable()
	if isPacked {
		summary.add("format", fmt.Sprintf("packed, version %d, from %s; checksums match", held.Version, held.Original))
	} else {
		summary.add("format", held.Format)
	}
	summary.add("size", formatBytes(held.Bytes))
	summary.add("tensors", formatCount(len(held.Tensors)))
	summary.add("weights", formatCount(weights))
	for _, key := range slices.Sorted(maps.Keys(held.Metadata)) {
		summary.add("metadata", fmt.Sprintf("%.100s: %.200s", key, held.Metadata[key]))
	}
	c.printTable(summary)
	if len(held.Tensors) > 0 {
		c.printf("\n")
		c.printTable(tensors)
	}
}
