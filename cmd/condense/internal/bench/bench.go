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
	Parts []string `arg:"" optional:"" name:"part" enum:"kernels,fits,paper" help:"Any of ${enum} (default: all)."`

	N []flags.ValueCount `short:"n" placeholder:"N" help:"How many values (default: 10k,100k,1M; paper: 100 to 10M)."`
	K []int              `short:"k" default:"16,256" help:"Numbers of levels, for fits."`

	Distribution []string `default:"normal,lognormal,cauchy" enum:"all, ${distributions}" help:"For fits: ${enum}."`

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
(ζ=4). All inputs are synthetic.

Examples:

	condense bench --plot bench.png
	condense bench fits -n 10M -k 16,256 --distribution all
	condense bench kernels --json`
}

// results holds the parts that were asked for.
type results struct {
	Machine cpu.Machine    `json:"machine"`
	Kernels []kernelTiming `json:"kernels,omitempty"`
	Fits    []fitTiming    `json:"fits,omitempty"`
	Paper   []methodTiming `json:"paper,omitempty"`
}

// Validate is called by kong, which reports the error as one of usage.
func (cmd *Command) Validate() error {
	if len(cmd.K) == 0 || len(cmd.Distribution) == 0 {
		return errors.New("-k and --distribution must not be empty")
	}
	for _, k := range cmd.K {
		if err := flags.CheckLevels(k); err != nil {
			return err
		}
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
	}
	for _, part := range parts {
		if len(cmd.Parts) > 0 && !slices.Contains(cmd.Parts, part.name) {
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
