package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/condense-go/condense/quant"
)

type fitCommand struct {
	Files []string `arg:"" optional:"" name:"file" help:".npy, .npz, .safetensors, a CSV or TSV table, or plain numbers; several are pooled. \"-\" or none reads stdin."`

	choiceFlags
	fitFlags
	tableFlags
	Codebook      string   `single:"" placeholder:"FILE" help:"Do not fit: use the levels and breaks that --json saved."`
	Out           string   `single:"" placeholder:"FILE" help:"Write the table with a class column, or other values with their codes. \"-\" prints that in place of the report."`
	Seed          uint64   `default:"1" help:"The seed of the stochastic rounding in --out."`
	Plot          string   `single:"" placeholder:"FILE" help:"Draw the histogram with its breaks, and any curve, as .png, .svg or .pdf."`
	Tensor        []string `sep:"none" placeholder:"NAME" help:"The tensor to read from each file. Repeat it to pool several."`
	Weights       []string `sep:"none" placeholder:"FILE" help:"A weight for each value. Give it once for each file."`
	WeightsTensor []string `sep:"none" placeholder:"NAME" help:"The tensor of weights, in --weights or else beside the values. Give it once for each --tensor."`
	SkipNonFinite bool     `help:"Leave out NaN and infinities, and count them."`
	Memory        byteSize `placeholder:"SIZE" help:"Use at most this much memory for data, such as 256MB, or fail."`
	Stats         bool     `help:"Also report the time, the passes over the data, the threads and the kernels."`

	classed, picture *output // of Out and Plot, if they are given
}

// fitFlags are the flags that fit and demo share.
type fitFlags struct {
	Zero      bool   `help:"Make one level exactly 0."`
	Symmetric bool   `help:"Make the levels ± pairs, with 0 among them if k is odd."`
	Method    string `default:"pruned" enum:"pruned,quadratic,bisection" help:"pruned (exact), or for comparison quadratic (exact, slow) or bisection (inexact)."`
	Threads   int    `placeholder:"N" help:"The most threads to use (default: all)."`
	JSON      bool   `help:"Print JSON."`
}

var fitMethods = map[string]quant.Method{"pruned": quant.Pruned, "quadratic": quant.Quadratic, "bisection": quant.Bisection}

func (*fitCommand) Help() string {
	return `Finds the k levels with the least squared error, exactly. Large inputs are streamed.

Examples:

	condense fit model.safetensors --tensor embeddings -k 16
	echo 2 3 7 8 19 | condense fit -k 2
	condense fit weights.npy -k 9 --symmetric --json > codebook.json
	condense fit rates.txt --weights population.txt -k 5
	condense fit shard-*.npy -k 256 --memory 1GB
	condense fit counties.csv --column rate -k 1..9 --plot rate.png --out classed.csv
	condense fit counties.csv --column rate --explain 95% --json > breaks.json
	condense fit next-month.csv --codebook breaks.json --out classed.csv`
}

func (f *fitFlags) check() error {
	if f.Threads < 0 {
		return fmt.Errorf("--threads must not be negative, but is %d", f.Threads)
	}
	return nil
}

func (f *fitFlags) options(ctx context.Context) []quant.Option {
	opts := []quant.Option{quant.WithContext(ctx), quant.WithMethod(fitMethods[f.Method]), quant.WithThreads(threadCount(f.Threads))}
	if f.Zero {
		opts = append(opts, quant.WithZero())
	}
	if f.Symmetric {
		opts = append(opts, quant.WithSymmetry())
	}
	return opts
}

// Validate is called by kong, which reports the error as one of usage.
func (cmd *fitCommand) Validate() error {
	if len(cmd.Files) == 0 {
		cmd.Files = []string{"-"}
	}
	paths := slices.Concat(cmd.Files, cmd.Weights, []string{cmd.Codebook})
	switch stdin := slices.Index(paths, "-"); {
	case stdin >= 0 && slices.Contains(paths[stdin+1:], "-"):
		return errors.New("stdin can be only one of the files, weights and codebook")
	case len(cmd.Weights) > 0 && len(cmd.Weights) != len(cmd.Files):
		return fmt.Errorf("give --weights once for each file: found %d for %d", len(cmd.Weights), len(cmd.Files))
	case len(cmd.WeightsTensor) > 0 && len(cmd.WeightsTensor) != max(len(cmd.Tensor), 1):
		return fmt.Errorf("give --weights-tensor once for each --tensor: found %d for %d", len(cmd.WeightsTensor), len(cmd.Tensor))
	case cmd.Codebook != "" && (cmd.K.most > 0 || !cmd.isPlain() || cmd.Zero || cmd.Symmetric):
		return errors.New("--codebook fixes the levels, so leave out the flags that choose them")
	case cmd.objective() != quant.Mean && (cmd.Zero || cmd.Symmetric):
		return errors.New("--zero and --symmetric do not go with --centre median or --stochastic")
	case cmd.Plot != "" && !slices.Contains(plotFormats, plotFormat(cmd.Plot)):
		return fmt.Errorf("--plot: %q does not end in .png, .svg or .pdf", cmd.Plot)
	case cmd.Out == "-" && cmd.JSON:
		return errors.New("--out - and --json cannot both have stdout")
	}
	return cmp.Or(cmd.choiceFlags.check(), cmd.fitFlags.check())
}

func (cmd *fitCommand) Run(ctx context.Context, c *console) error {
	if cmd.Memory > 0 {
		defer collectWithin(int64(cmd.Memory))()
	}
	saved, err := readCodebook(ctx, c, cmd.Codebook)
	if err != nil {
		return err
	}
	data, err := cmd.openDataset(ctx, c)
	if err != nil {
		return err
	}
	defer data.close()
	if err := cmd.addOutputs(c); err != nil {
		return err
	}

	job := &fitJob{
		console: c,
		data:    data,
		k:       cmd.levels(),
		threads: threadCount(cmd.Threads),
		options: cmd.options(ctx),
		memory:  int64(cmd.Memory),
		streams: fitMethods[cmd.Method] == quant.Pruned,
	}
	if cmd.SkipNonFinite {
		job.options = append(job.options, quant.WithSkipNonFinite())
	}
	result, err := cmd.runJob(ctx, job, saved)
	if err != nil || cmd.Out == "-" {
		return err
	}
	return c.printFit(result, &cmd.fitFlags, cmd.Stats)
}

// runJob reads text that could be a table or plain numbers as plain numbers,
// unless it is to be written back or they cannot be read.
func (cmd *fitCommand) runJob(ctx context.Context, j *fitJob, saved *savedCodebook) (result *fitResult, err error) {
	sheets, must, err := cmd.findSheets(ctx, j.data, saved.column())
	if err != nil {
		return nil, err
	}
	if must || sheets != nil && (cmd.Out != "" || saved.column() != "") {
		if cmd.Out != "" && len(sheets) > 1 {
			return nil, usageError{errors.New("--out writes one table; save the fit of them all with --json, and give it to each with --codebook")}
		}
		return cmd.runOnTables(ctx, j, sheets, saved)
	}
	if cmd.needsValues() {
		result, err = cmd.runOnLoaded(ctx, j, saved)
	} else {
		result, err = j.run(ctx)
	}
	if err == nil {
		j.data.noteHeadings(j.console)
	} else if _, ok := errors.AsType[unreadableError](err); ok && sheets != nil {
		return cmd.runOnTables(ctx, j, sheets, saved)
	}
	return result, err
}
