// Package bench is the command that times the kernels and whole fits.
package bench

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/cpu"
	"github.com/condense-go/condense/cmd/condense/internal/flags"
	"github.com/condense-go/condense/cmd/condense/internal/plots"
	"github.com/condense-go/condense/cmd/condense/internal/show"
)

// sampleSeed makes every synthetic sample repeatable.
const sampleSeed = 1

// Command is "condense bench".
type Command struct {
	Parts []string `arg:"" optional:"" name:"part" enum:"kernels,fits,paper,suite" help:"Any of ${enum}."`

	N []flags.ValueCount `short:"n" placeholder:"N" help:"How many values (default: 10k,100k,1M; paper: 100 to 10M)."`
	K []flags.KRange     `short:"k" default:"16,256" help:"For fits: numbers of levels, or ranges for BIC: 1..9."`

	Distribution []string `default:"normal,lognormal,cauchy" enum:"all, ${distributions}" help:"For fits: ${enum}."`

	Objective string           `default:"mean" enum:"mean,median,stochastic" help:"For fits: ${enum}."`
	Rows      flags.ValueCount `placeholder:"R" help:"For fits: time R different rows of n values, one fit each."`

	Type     string        `default:"float64" enum:"float64,float32" help:"For fits: float64 or float32."`
	Weighted bool          `help:"For fits: give the values random weights."`
	Threads  int           `default:"1" help:"Threads for each fit; 0 is all."`
	Time     time.Duration `default:"100ms" help:"Repeat each measurement for this long, and keep the best."`
	Patience time.Duration `default:"2s" help:"For paper: stop a method before a fit would take longer than this."`
	Plot     string        `single:"" placeholder:"FILE" help:"Also draw the results, as .png, .svg or .pdf."`
	JSON     bool          `help:"Print JSON."`
}

// Help is the text under the usage.
func (*Command) Help() string {
	return `"kernels" times each kernel on each backend. "fits" times whole fits beside slices.Sort and one
plain read of the input. "paper" times the three methods against n, with nine symmetric levels
(ζ=4). Those three run by default. "suite" times a fixed table of fits: rows of a matrix, hard
shapes, large k, each objective, choosing k, and the generic kernels; -n caps its sizes. All inputs
are synthetic.

Examples:

	condense bench --plot bench.png
	condense bench suite
	condense bench fits -n 10M -k 16,256 --distribution all
	condense bench fits --rows 200 -n 768,4096 -k 16 --distribution student --weighted
	condense bench fits -n 1M -k 16,1..9 --objective median
	condense bench kernels --json`
}

// results holds the parts that were asked for.
type results struct {
	Machine cpu.Machine    `json:"machine"`
	Kernels []kernelTiming `json:"kernels,omitempty"`
	Fits    []fitTiming    `json:"fits,omitempty"`
	Paper   []methodTiming `json:"paper,omitempty"`
	Suite   []fitTiming    `json:"suite,omitempty"`
}

// Validate is called by kong, which reports the error as one of usage.
func (cmd *Command) Validate() error {
	if len(cmd.K) == 0 || len(cmd.Distribution) == 0 {
		return errors.New("-k and --distribution must not be empty")
	}
	if err := cmd.checkFits(); err != nil {
		return err
	}
	return cmp.Or(flags.CheckThreads(cmd.Threads), plots.CheckPath(cmd.Plot))
}

// Run times each part, and prints it as soon as it is done.
func (cmd *Command) Run(ctx context.Context, c *console.Console) error {
	picture, err := c.AddOptionalOutput(cmd.Plot)
	if err != nil {
		return err
	}
	report := results{Machine: cpu.Describe()}
	if !cmd.JSON {
		c.Printf("%s, %s kernels\n", report.Machine.Name(), report.Machine.Kernels)
	}
	parts := []struct {
		name    string
		measure func(*stopwatch, *results) error
		print   func(*console.Console)
	}{
		{"kernels", timeKernels, report.printKernels},
		{"fits", cmd.timeFits, report.printFits},
		{"paper", cmd.timeMethods, report.printPaper},
		{"suite", cmd.timeSuite, report.printSuite},
	}
	for _, part := range parts {
		if !cmd.runs(part.name) {
			continue
		}
		if err := c.Flush(); err != nil {
			return err
		}
		watch := &stopwatch{ctx: ctx, budget: cmd.Time, meter: c.StartMeter(part.name)}
		err := part.measure(watch, &report)
		watch.meter.Stop()
		if err != nil {
			return err
		}
		if !cmd.JSON {
			part.print(c)
		}
	}
	if cmd.JSON {
		if err := c.PrintJSON(report); err != nil {
			return err
		}
	}
	if picture == nil {
		return nil
	}
	if err := c.Write(picture, func(w io.Writer) error { return report.draw(w, cmd.Plot) }); err != nil {
		return err
	}
	return c.Commit(ctx)
}

// runs reports whether a part was asked for. The suite takes too long to be among the defaults.
func (cmd *Command) runs(part string) bool {
	if len(cmd.Parts) == 0 {
		return part != "suite"
	}
	return slices.Contains(cmd.Parts, part)
}

// sizes returns -n in ascending order, or else the defaults.
func (cmd *Command) sizes(defaults ...int) []int {
	if len(cmd.N) == 0 {
		return defaults
	}
	sizes := make([]int, len(cmd.N))
	for i, n := range cmd.N {
		sizes[i] = int(n)
	}
	return sortedSet(sizes)
}

func sortedSet(x []int) []int { return slices.Compact(slices.Sorted(slices.Values(x))) }

func formatRatio(ratio float64) string { return show.Digits(ratio, 3) }
