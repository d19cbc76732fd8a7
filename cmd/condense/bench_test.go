package main

import (
	"cmp"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/internal/synth"
	"github.com/condense-go/condense/kernels"
	"github.com/condense-go/condense/quant"
)

func benchLine(t *testing.T, line string) outcome {
	return condense(t, "", strings.Fields("bench --time 0s "+line)...)
}

func TestBenchReportsEveryCase(t *testing.T) {
	before := kernels.Active()
	report := parseJSON[benchReport](t, benchLine(t, "-n 200,100 -k 2,4 --distribution even,normal --json"))
	require.Equal(t, before, kernels.Active())

	require.NotEmpty(t, report.Kernels)
	require.Zero(t, len(report.Kernels)%len(kernels.Detected().Backends))
	for _, timing := range report.Kernels {
		require.Positive(t, timing.Seconds)
	}
	require.Len(t, report.Fits, 8)
	for _, f := range report.Fits {
		require.Positive(t, min(f.Seconds, f.SortSeconds, f.ReadSeconds))
		if m := float64(f.N / f.K); f.Distribution == "even" { // k runs of m integers
			require.InEpsilon(t, float64(f.N)*(m*m-1)/12, f.SSE, 1e-9)
		}
	}
	require.Empty(t, report.Suite)
	require.Len(t, report.Paper, 6)
	require.InEpsilon(t, report.Paper[0].SSE, report.Paper[2].SSE, 1e-9)
}

// The squared error shows which values were fitted, and how.
func TestBenchFitsWhatItSays(t *testing.T) {
	before := kernels.Active()
	fits := "fits --rows 3 -n 200 -k 4,1..5 --objective median --distribution lognormal --json"
	timings := parseJSON[benchReport](t, benchLine(t, fits)).Fits
	timings = append(timings, parseJSON[benchReport](t, benchLine(t, "suite -n 500 --json")).Suite...)
	require.Equal(t, before, kernels.Active())
	require.Len(t, timings, 2+15)
	for _, f := range timings {
		require.Positive(t, min(f.Seconds, f.SortSeconds, f.ReadSeconds))
		rows, sse := max(f.Rows, 1), 0.0
		for row := range rows {
			x, err := synth.Values(f.Distribution, f.N, uint64(1+row))
			require.NoError(t, err)
			book, err := quant.FitByBIC(x, cmp.Or(f.MinK, f.K), f.K, quant.WithObjective(f.Objective))
			require.NoError(t, err)
			sse += book.SSE / float64(rows)
		}
		if f.Weighted { // by ½ on average
			require.InEpsilon(t, sse/2, f.SSE, 0.3)
		} else {
			require.InDelta(t, sse, f.SSE, 1e-12*sse, "%+v", f)
		}
	}
}

func TestBenchSkipsWhatWouldTakeTooLong(t *testing.T) {
	require.Regexp(t, `\n *100,000 +- +- +[\d.]+ \S+ +-\n$`, benchLine(t, "paper -n 100k --patience 0s").succeeds(t))
}

func TestBenchTablesAndPlots(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range []struct{ line, file, prints, holds string }{
		{"-n 100,300 -k 4", "all.svg", "BestSplit", "slices.Sort"},
		{"fits -n 100 -k 4 --distribution all --type float32 --weighted", "fits.PNG", "float32, weighted", "\x89PNG"},
		{"paper -n 100", "paper.pdf", "bisection", "%PDF"},
	} {
		require.Contains(t, benchLine(t, c.line+" --plot "+c.file).succeeds(t), c.prints)
		picture, err := os.ReadFile(c.file)
		require.NoError(t, err)
		require.Contains(t, string(picture), c.holds)
	}
	benchLine(t, "--plot a.gif").fails(t, ".png")
	benchLine(t, "--plot missing/a.png").fails(t, "missing/a.png")
	benchLine(t, "-k 0").fails(t, "-k must be")
	benchLine(t, "kernel").fails(t, "kernels")
}
