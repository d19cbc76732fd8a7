// Package pack is the command that shrinks a model file to a few bits a weight.
package pack

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/flags"
	"github.com/condense-go/condense/files"
	"github.com/condense-go/condense/internal/format"
	"github.com/condense-go/condense/internal/packfile"
	"github.com/condense-go/condense/internal/remedy"
	"github.com/condense-go/condense/internal/wholefile"
)

// Command is "condense pack".
type Command struct {
	File   string `arg:"" name:"in" help:".safetensors (or an index of shards, or its folder), .npz, .npy or \"-\"."`
	Output string `single:"" short:"o" required:"" placeholder:"OUT" help:"The packed .safetensors file, or a folder/."`

	Bits   *int     `xor:"bits" placeholder:"N" help:"The bits in a code, 1 to 8 (default: 4)."`
	Budget *float64 `xor:"bits" placeholder:"BITS" help:"Choose each tensor's bits, for this many a weight in all."`

	Block     *int `xor:"layout" placeholder:"N" help:"The weights that share a scale: 8, 16 … 4096 (default: 32)."`
	OneTable  bool `xor:"layout" help:"Use one optimal table for each tensor, and no scales."`
	RowTables *int `xor:"layout" placeholder:"N" help:"Use an optimal table for every N rows, and no scales."`

	Zero bool     `help:"Keep zeros exactly zero, as a pruned model needs."`
	Keep []string `sep:"none" placeholder:"PATTERN" help:"Copy the tensors whose whole name matches. May be repeated."`

	Importance  string `single:"" placeholder:"FILE" help:"Weight the error by the tensors of the same names in FILE."`
	Calibration string `single:"" placeholder:"FILE" help:"Keep the layers' outputs, by condense-calibrate's file."`
	Threads     int    `placeholder:"N" help:"The most threads to use (default: all)."`
	JSON        bool   `help:"Print the report as JSON."`
}

// Help is the text under the usage.
func (*Command) Help() string {
	return `With no flags a weight takes 4.5 bits: its code, and 16/--block bits of a scale. A budget
counts both, and is spent for the least error. An importance is a value for each weight or column.

Tensors that have under 2,048 weights, are one-dimensional, are not floating-point or are not finite
are copied unchanged. Equal tensors are stored once. If OUT is a folder or ends in /, a model's config
and tokenizer files go there too. Other runtimes need "condense unpack" first.

Examples:

	condense pack model.safetensors -o packed.safetensors
	condense pack model-folder -o packed.safetensors --bits 3 --keep 'lm_head.*'
	condense pack gpt2/ -o packed/ --calibration gpt2.calibration --budget 4
	condense pack weights.npz -o packed.safetensors --budget 3.5
	condense pack pruned.safetensors -o packed.safetensors --zero --block 64`
}

func (cmd *Command) settings() files.PackSettings {
	return files.PackSettings{
		Bits: flags.ValueOf(cmd.Bits), Budget: flags.ValueOf(cmd.Budget), Block: flags.ValueOf(cmd.Block),
		OneTable: cmd.OneTable, RowTables: flags.ValueOf(cmd.RowTables),
		Zero: cmd.Zero, Keep: cmd.Keep, Threads: cmd.Threads,
	}
}

// isZero reports whether a flag is given as 0, which as a setting would mean its default.
func isZero[T int | float64](flag *T) bool { return flag != nil && *flag == 0 }

// AfterApply is called by kong after its own checks. It reports the error as one of usage.
func (cmd *Command) AfterApply() error {
	switch {
	case isZero(cmd.Bits):
		return fmt.Errorf("--bits must be from 1 to %d, not 0", packfile.MaxBits)
	case isZero(cmd.Budget):
		return errors.New("--budget must be a positive number of bits, not 0")
	case isZero(cmd.Block):
		err := fmt.Errorf("--block must be a multiple of 8 from 8 to %d, not 0", packfile.MaxBlock)
		return remedy.OmitScales.Mark(err)
	case isZero(cmd.RowTables):
		return errors.New("--row-tables must be at least 1, not 0")
	case console.StdinTwice(cmd.File, cmd.Importance, cmd.Calibration):
		return errors.New("stdin can be only one of the input, --importance and --calibration")
	}
	return console.AsFlag(cmd.settings().Validate())
}

// Run packs, and prints the report.
func (cmd *Command) Run(ctx context.Context, c *console.Console) error {
	if cmd.Output == "-" {
		return errors.New("the output must be a file: the report goes to standard output, unless -o is /dev/stdout")
	}
	file, err := c.Open(ctx, cmd.File)
	if err != nil {
		return err
	}
	settings := cmd.settings()
	if cmd.Importance != "" {
		settings.Importance, err = c.Open(ctx, cmd.Importance)
		if err != nil {
			return err
		}
	}
	if cmd.Calibration != "" {
		settings.Calibration, err = c.Open(ctx, cmd.Calibration)
		if err != nil {
			return err
		}
	}
	report, err := cmd.write(ctx, c, file, settings)
	if err != nil {
		return console.AsFlag(err)
	}
	if cmd.JSON {
		return c.PrintJSON(report)
	}
	printReport(c, report)
	return nil
}

func (cmd *Command) write(ctx context.Context, c *console.Console, file *files.File, settings files.PackSettings) (
	report *files.PackReport, err error,
) {
	meter := c.StartMeter("packing")
	defer meter.Stop()
	settings.Progress, settings.Warn = meter.Show, c.Note
	if wholefile.IsFolder(cmd.Output) {
		return file.PackTo(ctx, cmd.Output, settings)
	}
	out, err := c.AddOutput(cmd.Output)
	if err != nil {
		return nil, err
	}
	c.NoteExtension(cmd.Output, format.Safetensors)
	err = c.WriteAnywhere(out, func(w io.WriterAt) error {
		report, err = file.Pack(ctx, w, settings)
		return err
	})
	if err != nil {
		return nil, err
	}
	return report, c.Commit(ctx)
}
