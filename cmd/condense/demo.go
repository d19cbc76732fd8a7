package main

import (
	"cmp"
	"context"
	"time"

	"github.com/condense-go/condense/internal/dtype"
	"github.com/condense-go/condense/internal/synth"
	"github.com/condense-go/condense/quant"
)

// sampleSeed makes every synthetic sample repeatable.
const sampleSeed = 1

type demoCommand struct {
	N            valueCount `short:"n" default:"10M" help:"The number of values."`
	Distribution string     `default:"normal" enum:"${distributions}" help:"One of ${enum}."`
	K            int        `short:"k" default:"16" help:"The number of levels, 1 to 65536."`
	fitFlags
}

func (*demoCommand) Help() string {
	return `The sample is seeded, and the time is that of the fit alone.

Examples:

	condense demo
	condense demo -n 1M -k 256 --distribution cauchy`
}

// Validate is called by kong, which reports the error as one of usage.
func (cmd *demoCommand) Validate() error { return cmp.Or(checkLevels(cmd.K), cmd.check()) }

func (cmd *demoCommand) Run(ctx context.Context, c *console) error {
	stop := c.spin("fitting a synthetic sample")
	result, err := cmd.fit(ctx)
	stop()
	if err != nil {
		return err
	}
	return c.printFit(result, &cmd.fitFlags, true)
}

func (cmd *demoCommand) fit(ctx context.Context) (*fitResult, error) {
	x, err := sample(ctx, cmd.Distribution, int(cmd.N))
	if err != nil {
		return nil, err
	}
	start := time.Now()
	book, err := quant.Fit(x, cmd.K, cmd.options(ctx)...)
	return &fitResult{
		elapsed:   time.Since(start),
		book:      book,
		asked:     cmd.K,
		source:    "a seeded synthetic sample: " + cmd.Distribution,
		values:    int64(len(x)),
		stored:    dtype.Float64.String(),
		valueType: dtype.Float64,
	}, err
}

func sample(ctx context.Context, distribution string, n int) ([]float64, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return synth.Values(distribution, n, sampleSeed)
}
