package bench

import (
	"cmp"
	"slices"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/flags"
	"github.com/condense-go/condense/kernels"
	"github.com/condense-go/condense/quant"
)

const (
	// headlineSize is that of the largest fits.
	headlineSize = 10_000_000
	// matrixSize is the number of values in all the rows of a case: too many for a branch predictor to learn.
	matrixSize = 3 << 18
	// suiteRounds keeps one disturbed call from deciding a ratio, where a call outlasts --time.
	suiteRounds = 3
)

// suite is the kinds of fit that take different paths. The values are normal unless a case says otherwise.
var suite = []fitTiming{
	{Rows: matrixSize / 4096, N: 4096, K: 16},
	{Rows: matrixSize / 4096, N: 4096, K: 16, Distribution: "student", Weighted: true},
	{Rows: matrixSize / 768, N: 768, K: 16},
	{Rows: matrixSize / 128, N: 128, K: 8},
	{Rows: matrixSize / 100_000, N: 100_000, K: 16},
	{N: 1_000_000, MinK: 1, K: 9},
	{N: 1_000_000, MinK: 1, K: 50},
	{N: headlineSize, K: 16},
	{N: headlineSize, K: 16, Kernels: kernels.Generic},
	{N: headlineSize, K: 256},
	{N: headlineSize, K: 4096},
	{N: headlineSize, K: 16, Objective: quant.Median},
	{N: headlineSize, K: 16, Objective: quant.Stochastic},
	{N: headlineSize, K: 16, Distribution: "groups"},
	{N: headlineSize, K: 16, Distribution: "octaves"},
}

// timeSuite times each case, on at most as many values as the greatest -n.
func (cmd *Command) timeSuite(watch *stopwatch, report *results) error {
	most := slices.Max(cmd.sizes(headlineSize))
	for _, f := range suite {
		f.Distribution = cmp.Or(f.Distribution, "normal")
		f.Type, f.Threads = "float64", flags.ThreadCount(cmd.Threads)
		f.N = min(f.N, most)
		f.Rows = min(f.Rows, most/f.N)
		report.Suite = append(report.Suite, f)
	}
	watch.rounds = suiteRounds
	return timeCases[float64](watch, report.Suite)
}

func (r *results) printSuite(c *console.Console) {
	c.Printf("\nSuite: float64, %s; sort is slices.Sort of as many shuffled normal values\n",
		describeThreads(r.Suite[0].Threads))
	c.Printf("Each row has a fit of its own, and times are for one row. BIC chooses from a range of k.\n\n")
	printTimings(c, "input", r.Suite, fitTiming.input)
}
