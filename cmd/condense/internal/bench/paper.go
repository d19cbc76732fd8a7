package bench

import (
	"fmt"
	"math"
	"slices"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/flags"
	"github.com/condense-go/condense/cmd/condense/internal/show"
	"github.com/condense-go/condense/quant"
)

// paperLevels is 2ζ+1 at ζ=4, as in the figure of Suzuki and Nagata's paper.
const paperLevels = 9

// paperMethods gives each method the power of n that its time grows with.
var paperMethods = []struct {
	method quant.Method
	growth float64
}{{quant.Quadratic, 2}, {quant.Bisection, 1}, {quant.Pruned, 1}}

type methodTiming struct {
	Method  string  `json:"method"`
	N       int     `json:"n"`
	Threads int     `json:"threads"`
	Seconds float64 `json:"seconds"`
	SSE     float64 `json:"sse"`
}

func (cmd *Command) timeMethods(watch *stopwatch, report *results) error {
	// probeSize is small enough for any method, and predicts the time of the first n.
	const probeSize = 1000
	last := map[quant.Method]methodTiming{}
	sizes := cmd.sizes(100, 300, 1e3, 3e3, 1e4, 3e4, 1e5, 3e5, 1e6, 3e6, 1e7)
	for _, n := range sortedSet(append([]int{probeSize}, sizes...)) {
		x, err := watch.sample("normal", n, 0)
		if err != nil {
			return err
		}
		for _, m := range paperMethods {
			before := last[m.method]
			expected := before.Seconds * math.Pow(float64(n)/float64(before.N), m.growth)
			if n > probeSize && m.method != quant.Pruned && expected > cmd.Patience.Seconds() {
				continue
			}
			timing := methodTiming{Method: m.method.String(), N: n, Threads: flags.ThreadCount(cmd.Threads)}
			opts := []quant.Option{
				quant.WithContext(watch.ctx), quant.WithThreads(timing.Threads),
				quant.WithSymmetry(), quant.WithMethod(m.method),
			}
			label := fmt.Sprintf("%s, n=%s", m.method, show.Count(n))
			timing.Seconds, timing.SSE, err = timeRows(watch, label, 1, func(int) (*quant.Codebook, error) {
				return quant.Fit(x, paperLevels, opts...)
			})
			if err != nil {
				return err
			}
			last[m.method] = timing
			if slices.Contains(sizes, n) {
				report.Paper = append(report.Paper, timing)
			}
		}
	}
	return nil
}

func (r *results) printPaper(c *console.Console) {
	c.Printf("\nPaper: normal values, nine symmetric levels (ζ=4), %s; - would outlast --patience\n\n",
		describeThreads(r.Paper[0].Threads))
	t := show.NewTable(">n", ">quadratic", ">bisection", ">pruned", ">bisection's excess SSE")
	timings := map[string]methodTiming{}
	for _, timing := range r.Paper {
		timings[timing.Method] = timing
		if timing.Method != "pruned" { // which ends each row
			continue
		}
		row := []any{show.Count(timing.N), "-", "-", "-", "-"}
		for i, m := range paperMethods {
			if measured, ok := timings[m.method.String()]; ok {
				row[1+i] = show.Seconds(measured.Seconds)
			}
		}
		if inexact, ok := timings["bisection"]; ok && timing.SSE > 0 {
			row[4] = fmt.Sprintf("%.4f%%", 100*max(inexact.SSE/timing.SSE-1, 0))
		}
		t.Add(row...)
		clear(timings)
	}
	c.PrintTable(t)
}
