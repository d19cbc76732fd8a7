package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
)

const (
	defaultPackBits  = 4
	defaultPackBlock = 32
)

type packCommand struct {
	File   string `arg:"" name:"in" help:".safetensors (or an index of shards, or its folder), .npz or .npy. \"-\" reads stdin."`
	Output string `single:"" short:"o" required:"" placeholder:"OUT" help:"The packed .safetensors file to write."`

	Bits       *int     `xor:"bits" placeholder:"N" help:"The bits in a code, 1 to 8 (default: 4). Block scales add 16/--block bits a weight."`
	Budget     *float64 `xor:"bits" placeholder:"BITS" help:"Choose each tensor's bits for the least error at this many bits a weight on average, scales included."`
	Block      *int     `xor:"layout" placeholder:"N" help:"The weights that share a scale: a multiple of 8 up to 4096 (default: 32)."`
	OneTable   bool     `xor:"layout" help:"Use one optimal table for each tensor, and no scales."`
	RowTables  *int     `xor:"layout" placeholder:"N" help:"Use an optimal table for every N rows, and no scales."`
	Zero       bool     `help:"Keep zeros exactly zero, as a pruned model needs."`
	Keep       []string `sep:"none" placeholder:"PATTERN" help:"Copy the tensors whose whole name matches, such as 'embed*'. May be repeated."`
	Importance string   `single:"" placeholder:"FILE" help:"Weight the error by the tensors of the same names in FILE: a value for each weight or column."`
	Threads    int      `placeholder:"N" help:"The most threads to use (default: all)."`
	JSON       bool     `help:"Print the report as JSON."`
}

func (*packCommand) Help() string {
	return `With no flags a weight takes 4.5 bits. Tensors that have under 2,048 weights, are one-dimensional, are not floating-point or are not finite are copied unchanged. Other runtimes need "condense unpack" first.

Examples:

	condense pack model.safetensors -o packed.safetensors
	condense pack model-folder -o packed.safetensors --bits 3 --keep 'lm_head.*'
	condense pack weights.npz -o packed.safetensors --budget 3.5
	condense pack pruned.safetensors -o packed.safetensors --zero --block 64`
}

// Validate is called by kong, which reports the error as one of usage.
func (cmd *packCommand) Validate() error {
	switch {
	case cmd.Bits != nil && (*cmd.Bits < 1 || *cmd.Bits > 8):
		return fmt.Errorf("--bits must be from 1 to 8, not %d", *cmd.Bits)
	case cmd.Budget != nil && (!(*cmd.Budget > 0) || math.IsInf(*cmd.Budget, 0)):
		return fmt.Errorf("--budget must be a positive number of bits, not %v", *cmd.Budget)
	case cmd.Block != nil && (*cmd.Block < 8 || *cmd.Block > 4096 || *cmd.Block%8 != 0):
		return fmt.Errorf("--block must be a multiple of 8 from 8 to 4096, not %d; for no scales, use --one-table or --row-tables", *cmd.Block)
	case cmd.RowTables != nil && *cmd.RowTables < 1:
		return fmt.Errorf("--row-tables must be at least 1, not %d", *cmd.RowTables)
	case cmd.Threads < 0:
		return fmt.Errorf("--threads must not be negative, but is %d", cmd.Threads)
	case cmd.File == "-" && cmd.Importance == "-":
		return errors.New("stdin can be only one of the input and --importance")
	}
	return nil
}

func (cmd *packCommand) Run(ctx context.Context, c *console) error {
	if cmd.Output == "-" {
		return errors.New("the output must be a file: the report goes to standard output, unless -o is /dev/stdout")
	}
	file, err := c.open(ctx, cmd.File)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // only read
	out, err := c.addOutput(cmd.Output)
	if err != nil {
		return err
	}
	job, err := newPackJob(cmd, file)
	if err != nil {
		return err
	}
	if cmd.Importance != "" {
		importance, err := c.open(ctx, cmd.Importance)
		if err != nil {
			return err
		}
		defer func() { _ = importance.Close() }() // only read
		if err := job.findImportance(importance); err != nil {
			return err
		}
	}

	c.noteExtension(cmd.Output, asSafetensors)
	var size int64
	err = c.writeAnywhere(out, func(w io.WriterAt) (err error) {
		if cmd.Budget != nil {
			if err := job.spendBudget(ctx, c); err != nil {
				return err
			}
		}
		size, err = job.write(ctx, c, w)
		return err
	})
	if err != nil {
		return err
	}
	if err := c.commit(ctx); err != nil {
		return err
	}
	return c.printPack(job.report(file.Size(), size), cmd.JSON)
}

// cancellable ends a long copy with its context.
type cancellable struct {
	ctx  context.Context
	data io.Reader
}

func (r cancellable) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.data.Read(p)
}
