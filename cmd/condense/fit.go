package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/condense-go/condense/quant"
)

type fitCommand struct {
	Files []string `arg:"" optional:"" name:"file" help:".npy, .npz, .safetensors or plain numbers; several are pooled. \"-\" or none reads stdin."`

	fitFlags
	Tensor        []string `sep:"none" placeholder:"NAME" help:"The tensor to read from each file. Repeat it to pool several."`
	Weights       []string `sep:"none" placeholder:"FILE" help:"A weight for each value. Give it once for each file."`
	WeightsTensor []string `sep:"none" placeholder:"NAME" help:"The tensor of weights, in --weights or else beside the values. Give it once for each --tensor."`
	SkipNonFinite bool     `help:"Leave out NaN and infinities, and count them."`
	Memory        byteSize `placeholder:"SIZE" help:"Use at most this much memory for data, such as 256MB, or fail."`
	Stats         bool     `help:"Also report the time, the passes over the data, the threads and the kernels."`
}

// fitFlags are the flags that fit and demo share.
type fitFlags struct {
	K         int    `short:"k" default:"16" help:"The number of levels, 1 to 65536."`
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
	condense fit shard-*.npy -k 256 --memory 1GB`
}

func (f *fitFlags) check() error {
	switch {
	case f.K < 1 || f.K > quant.MaxLevels:
		return fmt.Errorf("-k must be from 1 to %d, not %d", quant.MaxLevels, f.K)
	case f.Threads < 0:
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
	paths := slices.Concat(cmd.Files, cmd.Weights)
	switch stdin := slices.Index(paths, "-"); {
	case stdin >= 0 && slices.Contains(paths[stdin+1:], "-"):
		return errors.New("stdin can be only one of the files and weights")
	case len(cmd.Weights) > 0 && len(cmd.Weights) != len(cmd.Files):
		return fmt.Errorf("give --weights once for each file: found %d for %d", len(cmd.Weights), len(cmd.Files))
	case len(cmd.WeightsTensor) > 0 && len(cmd.WeightsTensor) != max(len(cmd.Tensor), 1):
		return fmt.Errorf("give --weights-tensor once for each --tensor: found %d for %d", len(cmd.WeightsTensor), len(cmd.Tensor))
	}
	return cmd.check()
}

func (cmd *fitCommand) Run(ctx context.Context, c *console) error {
	data, err := cmd.openDataset(ctx, c)
	if err != nil {
		return err
	}
	defer data.close()

	job := fitJob{
		console: c,
		data:    data,
		k:       cmd.K,
		threads: threadCount(cmd.Threads),
		options: cmd.options(ctx),
		memory:  int64(cmd.Memory),
		streams: fitMethods[cmd.Method] == quant.Pruned,
	}
	if cmd.SkipNonFinite {
		job.options = append(job.options, quant.WithSkipNonFinite())
	}
	result, err := job.run(ctx)
	if err != nil {
		return err
	}
	data.noteHeadings(c)
	return c.printFit(result, &cmd.fitFlags, cmd.Stats)
}
