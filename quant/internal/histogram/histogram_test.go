package histogram

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/quant/internal/column"
	"github.com/condense-go/condense/quant/internal/dp"
	"github.com/condense-go/condense/quant/internal/job"
	"github.com/condense-go/condense/quant/internal/points"
)

type shape func(r *rand.Rand) float64

var (
	smooth = []shape{
		(*rand.Rand).NormFloat64,
		(*rand.Rand).Float64,
		(*rand.Rand).ExpFloat64,
		func(r *rand.Rand) float64 { return r.NormFloat64() - 1e9 },
		func(r *rand.Rand) float64 { return math.Round(r.NormFloat64()*3000) / 7 },
		func(r *rand.Rand) float64 { return r.NormFloat64() / math.Sqrt(r.ExpFloat64()) },
	}
	farGroups = []shape{
		func(r *rand.Rand) float64 { return r.NormFloat64() + 1e9*float64(r.IntN(2)) },
		func(r *rand.Rand) float64 { return r.ExpFloat64() - 1e4*float64(r.IntN(4)) },
		func(r *rand.Rand) float64 { return r.Float64() + math.Ldexp(1, 10+4*r.IntN(3)) },
		// These groups end at the edges of buckets, and within the grid's rounding of them.
		func(r *rand.Rand) float64 {
			return float64(r.IntN(1<<14))/4096 + 1e3*float64(r.IntN(3)-1) - float64(r.IntN(2))*0x1p-43
		},
	}
	octaves = []shape{
		func(r *rand.Rand) float64 { return math.Ldexp(1+r.Float64(), r.IntN(80)-40) },
		func(r *rand.Rand) float64 { return -math.Ldexp(1+r.Float64(), r.IntN(40)) },
	}
)

// draw makes a problem of one of the shapes. Some have outliers, values to skip, weights or an order.
func draw(r *rand.Rand, shapes []shape, o dp.Objective) (*job.Job, *column.Column) {
	j := &job.Job{Ctx: context.Background(), K: 1 + r.IntN(12), Objective: o, Threads: 1, Skip: true}
	switch o {
	case dp.Mean:
		j.Abs, j.Pin = r.IntN(4) == 0, r.IntN(4) == 0
	case dp.Stochastic:
		j.K++
	}
	c := &column.Column{F64: make([]float64, 2*MinLength+r.IntN(MinLength))}
	next := shapes[r.IntN(len(shapes))]
	for i := range c.F64 {
		c.F64[i] = next(r)
	}
	switch r.IntN(6) {
	case 0:
		slices.Sort(c.F64)
	case 1:
		c.F64[5], c.F64[7] = c.F64[5]+300, c.F64[7]-5e5
	case 2:
		copy(c.F64[9:], []float64{math.NaN(), math.Inf(1), math.Inf(-1)})
	}
	if weights := r.IntN(4); weights < 2 {
		c.Weighted = true
		for range c.F64 {
			c.W64 = append(c.W64, []float64{r.ExpFloat64(), float64(r.IntN(3))}[weights])
		}
	}
	return j, c
}

// requireAsSorted compares a result with that on all the values, and its clusters with those values.
func requireAsSorted(t *testing.T, j *job.Job, c *column.Column, got *points.Result) {
	var all points.Points
	require.NoError(t, all.Load(j, c))
	want, err := all.Solve(j)
	require.NoError(t, err)
	require.InEpsilon(t, want.Cost, got.Cost, 1e-10)
	require.Equal(t, want.Skipped, got.Skipped)
	require.Len(t, got.Clusters, len(want.Clusters))
	i, sse := 0, 0.0
	for at, cluster := range got.Clusters {
		first, weight := -1, 0.0
		for ; i < len(all.X) && (at == len(got.Clusters)-1 || all.X[i] <= got.Threshold(at)); i++ {
			if first < 0 && all.W[i] > 0 {
				first = i
			}
			weight += all.W[i]
			sse += all.W[i] * (all.X[i] - cluster.Level) * (all.X[i] - cluster.Level)
		}
		require.InDelta(t, weight, cluster.Weight, 1e-7)
		if weight > 0 && !j.Abs && !j.Pin && !c.Weighted {
			require.Equal(t, []float64{all.X[first], all.X[i-1]}, []float64{cluster.Min, cluster.Max})
		}
		if j.Objective == dp.Median && !c.Weighted {
			require.Equal(t, all.X[first+dp.Middle(all.W[first:i])], cluster.Level)
		}
	}
	require.InEpsilon(t, sse, got.SSE, 1e-9)
}

func TestEachWayLosesNoOptimum(t *testing.T) {
	hasSegments := func(f *Front) bool { return len(f.axis.segments) > 1 }
	hasZoomed := func(f *Front) bool { return f.view.zoom > 1 }
	seeks := func(f *Front) bool { return f.seeksLeast || f.seeksGreatest }
	hasBlocks := func(f *Front) bool { return len(f.blocks) > 0 }
	trials := 120
	if testing.Short() {
		trials = 8
	}
	for name, c := range map[string]struct {
		shapes    []shape
		objective dp.Objective
		zoomAbove int
		wentSo    func(*Front) bool
	}{
		"far groups":            {farGroups, dp.Mean, 0, hasSegments},
		"octaves":               {octaves, dp.Mean, 0, seeks},
		"zoom":                  {smooth, dp.Mean, 1, hasZoomed},
		"zoom on groups":        {farGroups, dp.Mean, 1, hasZoomed},
		"zoom on octaves":       {octaves, dp.Mean, 1, hasZoomed},
		"medians":               {smooth, dp.Median, 0, hasBlocks},
		"medians of groups":     {farGroups, dp.Median, 0, hasSegments},
		"stochastic":            {smooth, dp.Stochastic, 0, hasBlocks},
		"stochastic, of groups": {farGroups, dp.Stochastic, 0, hasSegments},
	} {
		t.Run(name, func(t *testing.T) {
			f, p := &Front{zoomAbove: c.zoomAbove}, new(points.Points) // reused, as in a workspace
			served := 0
			for seed := range trials {
				j, values := draw(rand.New(rand.NewPCG(uint64(seed), 1)), c.shapes, c.objective)
				got, err := f.Solve(j, values, p)
				if errors.Is(err, ErrUnfit) {
					continue
				}
				require.NoError(t, err)
				t.Run(fmt.Sprint(seed), func(t *testing.T) { requireAsSorted(t, j, values, got) })
				if c.wentSo(f) {
					served++
				}
			}
			t.Log("served", served)
			require.GreaterOrEqual(t, served, trials/2, "too few went that way")
		})
	}
}

// A value just below the end of a segment rounds up, and must not land in the next.
func TestSegmentsKeepTheirValues(t *testing.T) {
	a := axis{segments: []segment{{-8, 0, 8}, {1 << 30, 8, 12}}}
	a.set(4, false)
	for v, want := range map[float64]int{
		-2: 0, math.Nextafter(-2, -3): 12, -0x1p-34: 7, -0x1p-35: 12, 0: 12, 5: 12,
		1 << 28: 8, math.Nextafter(1<<28+1, 0): 11, 1<<28 + 1: 12, math.Inf(1): 12,
	} {
		bucket, _ := a.locate(v)
		require.Equal(t, want, bucket, v)
		placed, _ := a.place(&column.Column{F64: []float64{v}}, new(worker))
		bucket, _ = a.Locate(placed[0])
		require.Equal(t, want, bucket, v)
	}
}
