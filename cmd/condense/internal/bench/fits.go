package bench

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/flags"
	"github.com/condense-go/condense/cmd/condense/internal/show"
	"github.com/condense-go/condense/internal/synth"
	"github.com/condense-go/condense/quant"
)

func (cmd *Command) fitSizes() []int { return cmd.sizes(1e4, 1e5, 1e6) }

// checkFits refuses flags that do not go together.
func (cmd *Command) checkFits() error {
	values := int64(cmd.Rows) * int64(slices.Max(cmd.fitSizes()))
	if values > flags.MaxValueCount {
		return fmt.Errorf("--rows times -n is %s values, and the limit is %s",
			show.Count(values), show.Count(int(flags.MaxValueCount)))
	}
	for _, k := range cmd.K {
		if k.Most == 1 && cmd.Objective == quant.Stochastic.String() {
			return errors.New("--objective stochastic needs a k of 2 or more, since both ends are levels")
		}
	}
	return nil
}

// fitCases lists a fit for each n, distribution and k that the flags name.
func (cmd *Command) fitCases() (cases []fitTiming, err error) {
	f := fitTiming{Type: cmd.Type, Weighted: cmd.Weighted, Threads: flags.ThreadCount(cmd.Threads), Rows: int(cmd.Rows)}
	f.Objective, err = quant.ParseObjective(cmd.Objective)
	if err != nil {
		return nil, err
	}
	ks := slices.Compact(slices.SortedFunc(slices.Values(cmd.K), func(a, b flags.KRange) int {
		return cmp.Or(cmp.Compare(a.Most, b.Most), cmp.Compare(minK(a), minK(b)))
	}))
	for _, f.N = range cmd.fitSizes() {
		for _, f.Distribution = range synth.Names() {
			if !slices.Contains(cmd.Distribution, f.Distribution) && !slices.Contains(cmd.Distribution, "all") {
				continue
			}
			for _, k := range ks {
				f.MinK, f.K = minK(k), k.Most
				cases = append(cases, f)
			}
		}
	}
	return cases, nil
}

// minK is the start of a range, and 0 for a single k.
func minK(k flags.KRange) int {
	if k.IsRange {
		return k.Least
	}
	return 0
}

func (cmd *Command) timeFits(watch *stopwatch, report *results) (err error) {
	report.Fits, err = cmd.fitCases()
	if err != nil {
		return err
	}
	if cmd.Type == "float32" {
		return timeCases[float32](watch, report.Fits)
	}
	return timeCases[float64](watch, report.Fits)
}

// conditions says what all the fits of a run have in common.
func (f fitTiming) conditions() string {
	text := f.Type + f.variant() + ", " + describeThreads(f.Threads)
	if f.Rows > 1 {
		text += ", mean of " + show.Count(f.Rows) + " rows"
	}
	return text
}

func describeThreads(n int) string {
	if n == 1 {
		return "one thread"
	}
	return fmt.Sprintf("%d threads", n)
}

func (r *results) printFits(c *console.Console) {
	c.Printf("\nFits: %s; sort is slices.Sort of as many shuffled normal values\n\n", r.Fits[0].conditions())
	printTimings(c, "distribution", r.Fits, func(f fitTiming) string { return f.Distribution })
}

// printTimings prints a table whose first column has the given heading and names.
func printTimings(c *console.Console, heading string, timings []fitTiming, name func(fitTiming) string) {
	t := show.NewTable(heading, ">n", ">k", ">fit", ">sort", ">read", ">sort/fit", ">fit/read")
	for _, f := range timings {
		t.Add(name(f), show.Count(f.N), f.levels(), show.Seconds(f.Seconds),
			show.Seconds(f.SortSeconds), show.Seconds(f.ReadSeconds),
			formatRatio(f.SortSeconds/f.Seconds), formatRatio(f.Seconds/f.ReadSeconds))
	}
	c.PrintTable(t)
}
