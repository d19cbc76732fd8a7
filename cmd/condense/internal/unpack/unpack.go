// Package unpack is the command that restores a packed file.
package unpack

import (
	"context"
	"io"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/files"
	"github.com/condense-go/condense/internal/format"
	"github.com/condense-go/condense/internal/wholefile"
)

// Command is "condense unpack".
type Command struct {
	File   string `arg:"" name:"in" help:"A file or folder from \"condense pack\". \"-\" reads stdin."`
	Output string `single:"" short:"o" required:"" placeholder:"OUT" help:"The file, a folder/, or \"-\"."`
}

// Help is the text under the usage.
func (*Command) Help() string {
	return `Restores names, shapes, types, metadata and shards, with the packed weights' approximate values.
The format is the original one, unless OUT ends in .safetensors, .npz or .npy. If OUT is a folder
or ends in /, the other files of a packed folder go there too.

Examples:

	condense unpack packed.safetensors -o model.safetensors
	condense unpack packed/ -o restored/
	condense unpack packed.safetensors -o weights.npz`
}

// Run unpacks.
func (cmd *Command) Run(ctx context.Context, c *console.Console) error {
	file, err := c.Open(ctx, cmd.File)
	if err != nil {
		return err
	}
	name, err := file.UnpackedFormat(cmd.Output)
	if err != nil {
		return err
	}
	meter := c.StartMeter("unpacking")
	defer meter.Stop()
	settings := files.UnpackSettings{Format: name, Progress: meter.Show, Warn: c.Note}
	if cmd.Output != "-" && wholefile.IsFolder(cmd.Output) {
		return file.UnpackTo(ctx, cmd.Output, settings)
	}

	written := format.OfArrays(name)
	if written == format.Sharded && !c.LeadsToStream(cmd.Output) {
		if format.Extension(cmd.Output) != "json" { // which names the index
			c.NoteExtension(cmd.Output, written)
		}
		return file.UnpackShards(ctx, cmd.Output, settings)
	}
	if written == format.Sharded {
		written = format.Safetensors
	}
	out, err := c.AddOutput(cmd.Output)
	if err != nil {
		return err
	}
	c.NoteExtension(cmd.Output, written)
	settings.VerifyFirst = out.IsStream()
	if err := c.Write(out, func(w io.Writer) error { return file.Unpack(ctx, w, settings) }); err != nil {
		return err
	}
	return c.Commit(ctx)
}
