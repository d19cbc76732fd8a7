package quant

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/condense-go/condense/internal/synth"
	"github.com/condense-go/condense/quant/internal/histogram"
	"github.com/condense-go/condense/quant/internal/points"
)

// bySorting solves p on all its values, which the smaller tests prove right.
func bySorting(t require.TestingT, p problem, more ...Option) *points.Result {
	r, err := newRequest(p.k, p.options(more...))
	require.NoError(t, err)
	c, all := columnOf(p.x), new(points.Points)
	require.NoError(t, r.attach(&c))
	require.NoError(t, all.Load(&r.Job, &c))
	result, err := all.Solve(&r.Job)
	require.NoError(t, err)
	return result
}

// sse measures the partition that book makes, in a way that shares nothing with a fit.
func (p problem) sse(book *Codebook) float64 {
	sum := 0.0
	for i, v := range p.x {
		d := v - book.Levels[codeOf(book, v)]
		sum += p.weight(i) * d * d
	}
	return sum
}

func requireAsSorted(t require.TestingT, p problem, book *Codebook) {
	requireSound(t, p, book)
	want := bySorting(t, p)
	requireNear(t, want.SSE, book.SSE, 1e-10)
	// Rounded levels, overflow and underflow can only spoil this at extreme scales.
	var rounded Codebook
	rounded.setLevels(want, p.symmetric)
	sse := p.sse(&rounded)
	if math.Abs(sse-want.SSE) < 1e-11*sse && sse > 1e-200 {
		requireNear(t, sse, p.sse(book), 1e-9)
	}
}

func histogramServes(t require.TestingT, p problem) bool {
	r, err := newRequest(p.k, p.options())
	require.NoError(t, err)
	c := columnOf(p.x)
	require.NoError(t, r.attach(&c))
	_, err = new(histogram.Front).Solve(&r.Job, &c, new(points.Points))
	return !errors.Is(err, histogram.ErrUnfit)
}

func TestHistogramLosesNoOptimum(t *testing.T) {
	served := 0
	tried := 0
	ws := new(Workspace)
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(t, histogram.MinLength, 2*histogram.MinLength, 20, len(weightShapes)-1)
		book := new(Codebook)
		require.NoError(t, FitInto(book, ws, p.x, p.k, p.options()...))
		requireAsSorted(t, p, book)
		tried++
		if histogramServes(t, p) {
			served++
		}
	})
	require.Greater(t, served, tried/4)
}

func TestHistogramLosesNoOtherOptimum(t *testing.T) {
	ws := new(Workspace)
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(t, histogram.MinLength, 2*histogram.MinLength, 8, 5)
		p.zero, p.symmetric = false, false
		p.k++
		objective := WithObjective(rapid.SampledFrom([]Objective{Median, Stochastic}).Draw(t, "objective"))
		book := new(Codebook)
		err := FitInto(book, ws, p.x, p.k, p.options(objective)...)
		if errors.Is(err, ErrTooLarge) { // for exact arithmetic
			return
		}
		require.NoError(t, err)
		requireSound(t, p, book)
		require.Subset(t, append(p.x, 0), book.Levels)
		requireNear(t, bySorting(t, p, objective).Cost, book.Cost, 1e-10)
	})
}

func TestEveryShapeOnAnyNumberOfThreads(t *testing.T) {
	skipIfShort(t)
	const n = 600_000
	w := sample(t, "uniform", n)
	slices.Reverse(w)
	for i, name := range synth.Names() {
		x := sample(t, name, n)
		for _, p := range []problem{
			{x: x, k: 16},
			{x: x, k: []int{9, 64, 33}[i%3], symmetric: i%3 == 0, zero: i%3 == 2, w: [][]float64{w, nil}[i%2]},
		} {
			book, err := Fit(x, p.k, p.options(WithThreads(1))...)
			require.NoError(t, err)
			requireAsSorted(t, p, book)
			threaded, err := Fit(x, p.k, p.options(WithThreads(2+i%4))...)
			require.NoError(t, err)
			require.Equal(t, book, threaded, name)
			require.True(t, histogramServes(t, p), name, p.k)
		}
	}
}

// The sample sees sorted input, and the passed-over batches hide what matters.
func TestInputThatOnlyLooksSorted(t *testing.T) {
	x := sample(t, "sorted", 100_000)
	book, err := Fit(x, 2)
	require.NoError(t, err)
	x[20_001], x[80_001] = book.Min[1]+1e-9, 40
	book, err = Fit(x, 2)
	require.NoError(t, err)
	requireAsSorted(t, problem{x: x, k: 2}, book)
}
