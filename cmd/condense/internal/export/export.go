// Package export is the command that writes a model in the format that other tools read.
package export

import (
	"compress/gzip"
	"context"
	"fmt"
	"io"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/kind"
	"github.com/condense-go/condense/internal/format"
)

// Command is "condense export".
type Command struct {
	Model  string `arg:"" help:"A model from condense train. \"-\" reads stdin."`
	Output string `single:"" short:"o" default:"-" placeholder:"FILE" help:"Write here, and not to standard output."`

	kinds []kind.Kind
}

// New returns the command, which knows models of these kinds.
func New(kinds []kind.Kind) Command { return Command{kinds: kinds} }

// Help is the text under the usage.
func (*Command) Help() string {
	return `A language model is written as an ARPA file, which KenLM and SRILM read. It holds the n-grams
with their stored values, but no word vectors. A FILE that ends in .gz is gzipped.

Examples:

	condense export novels.model -o novels.arpa
	condense export novels.model | grep 'sherlock holmes'`
}

// Run exports.
func (cmd *Command) Run(ctx context.Context, c *console.Console) error {
	model, err := kind.Load(ctx, c, cmd.Model)
	if err != nil {
		return err
	}
	k, err := kind.Find(cmd.kinds, model)
	if err != nil {
		return err
	}
	if k.Export.Write == nil {
		return model.Wrap(fmt.Errorf("the model is a %s, which has no other format to be exported in", k.Name))
	}
	out, err := c.AddOutput(cmd.Output)
	if err != nil {
		return err
	}
	write := func(w io.Writer) error { return k.Export.Write(ctx, w, model) }
	if format.Extension(cmd.Output) == "gz" {
		write = gzipped(write)
	} else {
		c.NoteExtension(cmd.Output, k.Export.Format)
	}
	meter := c.StartMeter("exporting")
	defer meter.Stop()
	if err := c.Write(out, write); err != nil {
		return err
	}
	return c.Commit(ctx)
}

func gzipped(write func(io.Writer) error) func(io.Writer) error {
	return func(w io.Writer) error {
		zipper := gzip.NewWriter(w)
		if err := write(zipper); err != nil {
			return err
		}
		return zipper.Close()
	}
}
