// Package inspect is the command that lists what a file holds.
package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/kind"
	"github.com/condense-go/condense/cmd/condense/internal/show"
	"github.com/condense-go/condense/files"
)

// Command is "condense inspect".
type Command struct {
	File string `arg:"" help:"A trained model, a packed file, or any file of arrays that fit reads. \"-\" reads stdin."`
	JSON bool   `help:"Print JSON."`

	kinds []kind.Kind
}

// New returns the command, which knows models of these kinds.
func New(kinds []kind.Kind) Command { return Command{kinds: kinds} }

// Help is the text under the usage.
func (*Command) Help() string {
	return `Lists a file's tensors and metadata, or a trained model's levels. A packed file or model is also
checked against its checksums.

Examples:

	condense inspect model.safetensors
	condense inspect packed.safetensors --json
	condense inspect reviews.model`
}

// Run prints the file's contents.
func (cmd *Command) Run(ctx context.Context, c *console.Console) error {
	file, err := c.Open(ctx, cmd.File)
	if err != nil {
		return err
	}
	meter := c.StartMeter("reading")
	held, err := file.Inspect(ctx)
	meter.Stop()
	if errors.Is(err, files.ErrModel) {
		return cmd.inspectModel(c, file)
	}
	if err != nil {
		return err
	}
	for i, t := range held.Tensors {
		held.Tensors[i].Name = show.JSONText(t.Name)
	}
	if cmd.JSON {
		return c.PrintJSON(held)
	}
	printContents(c, held)
	return nil
}

// inspectModel shows what it can of a model whose kind is unknown, too.
func (cmd *Command) inspectModel(c *console.Console, file *files.File) error {
	r, err := file.Reader()
	if err != nil {
		return err
	}
	model, err := kind.ReadFile(cmd.File, r)
	if err != nil {
		return console.InFile(cmd.File, err)
	}
	k, err := kind.Find(cmd.kinds, model)
	if err != nil {
		c.Note(err)
		k.Inspect = kind.InspectAny
	}
	if cmd.JSON {
		return c.PrintJSON(kind.ForJSON(model.Info))
	}
	k.Inspect(c, model.Info)
	return nil
}

func printContents(c *console.Console, held *files.Contents) {
	headings := []string{"tensor", "type", "shape", ">weights"}
	isPacked := held.Version > 0
	isSharded := slices.ContainsFunc(held.Tensors, func(t files.TensorInfo) bool { return t.Shard != "" })
	if isPacked {
		headings = append(headings, ">bits", ">bits/weight")
	}
	if isSharded {
		headings = append(headings, "shard")
	}
	tensors := show.NewTable(headings...)
	var weights int64
	for _, t := range held.Tensors {
		cells := []any{cmp.Or(t.Name, "-"), t.Type, show.Shape(t.Shape), show.Count(t.Weights)}
		if t.SameAs != "" {
			cells = append(cells, "", "same as "+t.SameAs)
		} else if t.Bits > 0 {
			cells = append(cells, t.Bits, fmt.Sprintf("%.3f", t.BitsPerWeight))
		} else if isPacked {
			cells = append(cells, "", "copied")
		}
		tensors.Add(append(cells, t.Shard)...)
		weights += t.Weights
	}

	summary := show.NewTable()
	if isPacked {
		summary.Add("format", fmt.Sprintf("packed, version %d, from %s; checksums match", held.Version, held.Original))
	} else {
		summary.Add("format", held.Format)
	}
	summary.Add("size", show.Bytes(held.Bytes))
	summary.Add("tensors", show.Count(len(held.Tensors)))
	summary.Add("weights", show.Count(weights))
	for _, key := range slices.Sorted(maps.Keys(held.Metadata)) {
		summary.Add("metadata", fmt.Sprintf("%.100s: %.200s", key, held.Metadata[key]))
	}
	c.PrintTable(summary)
	if len(held.Tensors) > 0 {
		c.Printf("\n")
		c.PrintTable(tensors)
	}
}
