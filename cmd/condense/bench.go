package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"time"
)

type benchCommand struct {
	Parts []string `arg:"" optional:"" name:"part" enum:"kernels,fits,paper" help:"Any of kernels, fits and paper (default: all)."`

	N            []valueCount  `short:"n" placeholder:"N" help:"Numbers of values (default: 10k,100k,1M for fits, and 100 to 10M for paper)."`
	K            []int         `short:"k" default:"16,256" help:"Numbers of levels, for fits."`
	Distribution []string      `default:"normal,lognormal,cauchy" enum:"all, ${distributions}" help:"For fits, any of ${enum}."`
	Type         string        `default:"float64" enum:"float64,float32" help:"For fits: float64 or float32."`
	Weighted     bool          `help:"For fits: give the values random weights."`
	Threads      int           `default:"1" help:"Threads for each fit; 0 is all."`
	Time         time.Duration `default:"100ms" help:"Repeat each measurement for this long, and keep the best."`
	Patience     time.Duration `default:"2s" help:"For paper: stop a method before a fit would take longer than this."`
	Plot         string        `single:"" placeholder:"FILE" help:"Also draw the results, as .png, .svg or .pdf."`
	JSON         bool          `help:"Print JSON."`
}

func (*benchCommand) Help() string {
	return `"kernels" times each kernel on each backend. "fits" times whole fits beside slices.Sort and one
plain read of the input. "paper" times the three methods against n, with nine symmetric levels
(ζ=4). All inputs are synthetic.

Examples:

	condense bench --plot bench.png
	condense bench fits -n 10M -k 16,256 --distribution all
	condense bench kernels --json`
}

// benchReport holds the parts that were asked for.
type benchReport struct {
	Machine machineReport  `json:"machine"`
	Kernels []kernelTiming `json:"kernels,omitempty"`
	Fits    []fitTiming    `json:"fits,omitempty"`
	Paper   []methodTiming `json:"paper,omitempty"`
}

// Validate is called by kong, which reports the error as one of usage.
func (cmd *benchCommand) Validate() error {
	if len(cmd.K) == 0 || len(cmd.Distribution) == 0 {
		return errors.New("-k and --distribution must not be empty")
	}
	for _, k := range cmd.K {
		if err := cmp.Or(checkLevels(k), (&fitFlags{Threads: cmd.Threads}).check()); err != nil {
			return err
		}
	}
	if cmd.Plot != "" && !slices.Contains(plotFormats, plotFormat(cmd.Plot)) {
		return fmt.Errorf("--plot: %q does not end in .png, .svg or .pdf", cmd.Plot)
	}
	return nil
}

func (cmd *benchCommand) Run(ctx context.Context, c *console) error {
	picture, err := c.addOptionalOutput(cmd.Plot)
	if err != nil {
		return err
	}
	report := benchReport{Machine: describeMachine()}
	if !cmd.JSON {
		c.printf("%s, %s kernels\n", report.Machine.name(), report.Machine.Kernels)
	}
	parts := []struct {
		name    string
		measure func(*stopwatch, *benchReport) error
		print   func(*console)
	}{
		{"kernels", timeKernels, report.printKernels},
		{"fits", cmd.timeFits, report.printFits},
		{"paper", cmd.timeMethods, report.printPaper},
	}
	for _, part := range parts {
		if len(cmd.Parts) > 0 && !slices.Contains(cmd.Parts, part.name) {
			continue
		}
		if err := c.flush(); err != nil {
			return err
		}
		watch := &stopwatch{ctx: ctx, budget: cmd.Time, bar: c.startProgress(part.name, 0)}
		err := part.measure(watch, &report)
		watch.bar.done()
		if err != nil {
			return err
		}
		if !cmd.JSON {
			part.print(c)
		}
	}
	if cmd.JSON {
		if err := c.printJSON(report); err != nil {
			return err
		}
	}
	if picture == nil {
		return nil
	}
	if err := c.write(picture, func(w io.Writer) error { return report.draw(w, plotFormat(cmd.Plot)) }); err != nil {
		return err
	}
	return c.commit(ctx)
}

// sizes returns -n in ascending order, or else the defaults.
func (cmd *benchCommand) sizes(defaults ...int) []int {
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

// stopwatch times work, and shows what it is timing.
type stopwatch struct {
	ctx    context.Context
	budget time.Duration
	bar    *progress
}

// time returns the least seconds that f takes. Short calls are timed in
// batches, each long enough for a coarse clock.
func (s *stopwatch) time(label string, f func() error) (float64, error) {
	const shortestBatch = 2 * time.Millisecond
	s.bar.describe(label)
	best, calls := math.Inf(1), 1
	for begun := time.Now(); math.IsInf(best, 1) || time.Since(begun) < s.budget; s.bar.add(1) {
		if err := s.ctx.Err(); err != nil {
			return 0, err
		}
		start := time.Now()
		for range calls {
			if err := f(); err != nil {
				return 0, err
			}
		}
		if took := time.Since(start); took < shortestBatch {
			calls *= 2
		} else {
			best = min(best, took.Seconds()/float64(calls))
		}
	}
	return best, nil
}

func formatRatio(ratio float64) string { return formatDigits(ratio, 3) }
