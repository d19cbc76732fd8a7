package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/condense-go/condense/quant"
)

// paperLevels is 2ζ+1 at ζ=4, as in the figure of Suzuki and Nagata's paper.
const paperLevels = 9

// paperMethods gives each method the power of n that its time grows with.
var paperMethods = []struct {
	name   string
	growth float64
}{{"quadratic", 2}, {"bisection", 1}, {"pruned", 1}}

type methodTiming struct {
	Method  string  `json:"method"`
	N       int     `json:"n"`
	Threads int     `json:"threads"`
	Seconds float64 `json:"seconds"`
	SSE     float64 `json:"sse"`
}

func (cmd *benchCommand) timeMethods(watch *stopwatch, report *benchReport) error {
	// probeSize is small enough for any method, and foretells the time of the first n.
	const probeSize = 1000
	last := map[string]methodTiming{}
	sizes := cmd.sizes(100, 300, 1e3, 3e3, 1e4, 3e4, 1e5, 3e5, 1e6, 3e6, 1e7)
	for _, n := range sortedSet(append([]int{probeSize}, sizes...)) {
		x, err := sample(watch.ctx, "normal", n)
		if err != nil {
			return err
		}
		for _, method := range paperMethods {
			if before := last[method.name]; n > probeSize && method.name != "pruned" &&
				before.Seconds*math.Pow(float64(n)/float64(before.N), method.growth) > cmd.Patience.Seconds() {
				continue
			}
			timing := methodTiming{Method: method.name, N: n, Threads: threadCount(cmd.Threads)}
			opts := []quant.Option{
				quant.WithContext(watch.ctx), quant.WithThreads(timing.Threads),
				quant.WithSymmetry(), quant.WithMethod(fitMethods[method.name]),
			}
			label := fmt.Sprintf("%s, n=%s", method.name, formatCount(n))
			if timing.Seconds, timing.SSE, err = timeFit(watch, label, x, paperLevels, opts); err != nil {
				return err
			}
			last[method.name] = timing
			if slices.Contains(sizes, n) {
				report.Paper = append(report.Paper, timing)
			}
		}
	}
	return nil
}

func (r *benchReport) printPaper(c *console) {
	c.printf("\nPaper: normal values, nine symmetric levels (ζ=4), %s; - would outlast --patience\n\n", describeThreads(r.Paper[0].Threads))
	t := newTable(">n", ">quadratic", ">bisection", ">pruned", ">bisection's excess SSE")
	timings := map[string]methodTiming{}
	for _, timing := range r.Paper {
		timings[timing.Method] = timing
		if timing.Method != "pruned" { // which ends each row
			continue
		}
		row := []any{formatCount(timing.N), "-", "-", "-", "-"}
		for i, method := range paperMethods {
			if measured, ok := timings[method.name]; ok {
				row[1+i] = formatSeconds(measured.Seconds)
			}
		}
		if inexact, ok := timings["bisection"]; ok && timing.SSE > 0 {
			row[4] = fmt.Sprintf("%.4f%%", 100*max(inexact.SSE/timing.SSE-1, 0))
		}
		t.add(row...)
		clear(timings)
	}
	c.printTable(t)
}
