// Package demo is the command that fits a synthetic sample.
package demo

import (
	"cmp"
	"context"
	"time"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/fit"
	"github.com/condense-go/condense/cmd/condense/internal/flags"
	"github.com/condense-go/condense/files"
	"github.com/condense-go/condense/internal/dtype"
	"github.com/condense-go/condense/internal/synth"
	"github.com/condense-go/condense/quant"
)

// Command is "condense demo".
type Command struct {
	N            flags.ValueCount `short:"n" default:"10M" help:"The number of values."`
	Distribution string           `default:"normal" enum:"${distributions}" help:"One of ${enum}."`
	K            int              `short:"k" default:"16" help:"The number of levels, 1 to 65536."`
	fit.Flags
}

// Help is the text under the usage.
func (*Command) Help() string {
	return `The sample is seeded, and the time is that of the fit alone.

Examples:

	condense demo
	condense demo -n 1M -k 256 --distribution cauchy`
}

// Validate is called by kong, which reports the error as one of usage.
func (cmd *Command) Validate() error {
	return cmp.Or(flags.CheckLevels(cmd.K), flags.CheckThreads(cmd.Threads))
}

// Run prints what "fit --stats" would.
func (cmd *Command) Run(ctx context.Context, c *console.Console) error {
	meter := c.StartMeter("fitting a synthetic sample")
	result, err := cmd.fitSample(ctx)
	meter.Stop()
	if err != nil {
		return err
	}
	report := fit.Report{FitResult: result}
	return report.Print(c, &cmd.Flags, true)
}

func (cmd *Command) fitSample(ctx context.Context) (*files.FitResult, error) {
	const seed = 1
	x, err := synth.Values(cmd.Distribution, int(cmd.N), seed)
	if err != nil {
		return nil, err
	}
	start := time.Now()
	book, err := quant.Fit(x, cmd.K, append(cmd.Quantizer().Options(), quant.WithContext(ctx))...)
	if err != nil {
		return nil, err
	}
	return &files.FitResult{
		Elapsed: time.Since(start), Classes: quant.Classes{Codebook: *book}, Levels: cmd.K,
		Source: "a seeded synthetic sample: " + cmd.Distribution, Count: int64(len(x)),
		Stored: dtype.Float64.String(), Type: dtype.Float64.String(),
	}, nil
}
