package packed

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/condense-go/condense/kernels"
)

// momentsOf returns those of inputs that mostly follow a few causes, one of them far stronger than the rest.
func momentsOf(n, samples int) []float32 {
	const causes = 6
	mixing, moments := normal(11, causes*n), make([]float32, n*n)
	for sample := range samples {
		drawn := normal(uint64(100+sample), n+causes)
		x := drawn[:n]
		kernels.AddRows(x, mixing, drawn[n:])
		x[n/2] *= 5
		kernels.AddOuter(moments, x, mapped(x, func(_ int, v float32) float32 { return v / float32(samples) }))
	}
	return moments
}

func dense(values []float32, columns int) *mat.Dense {
	wide := mapped(values, func(_ int, v float32) float64 { return float64(v) })
	return mat.NewDense(len(values)/columns, columns, wide)
}

// lossOf is the definition of a layer's loss.
func lossOf(t *testing.T, layer Layer, x []float32, tensor *Tensor) (loss float64) {
	_, columns := tensor.Dims()
	misses := mapped(decoded(t, tensor), func(i int, v float32) float32 { return v - x[i] })
	var errors mat.Matrix = dense(misses, columns)
	if layer.Transposed {
		errors = errors.T()
	}
	outputs, inputs := errors.Dims()
	moments := dense(layer.Moments, inputs)
	for output := range outputs {
		e := mat.NewVecDense(inputs, mat.Row(nil, output, errors))
		loss += float64(layer.Sensitivity[output]) * mat.Inner(e, moments, e)
	}
	return loss
}

func calibrated(t *testing.T, layer Layer) *Calibration {
	c, err := NewCalibration(t.Context(), layer, 0)
	require.NoError(t, err)
	return c
}

func sensitivities(outputs int) []float32 {
	return mapped(make([]float32, outputs), func(i int, _ float32) float32 { return float32(1 + i%3) })
}

// With V the feedback and D the curvature, Vᵀ·H·V must be D.
func TestTheFactorMakesTheMomentsDiagonal(t *testing.T) {
	for _, n := range []int{1, 2, 32, 33, 100, 201} {
		if testing.Short() && n > 100 {
			continue
		}
		c := calibrated(t, Layer{Moments: momentsOf(n, 20)})
		v, want := mat.NewDense(n, n, nil), mat.NewDense(n, n, nil)
		for j, row := range c.feedback {
			for i, factor := range row {
				v.Set(j, i, float64(factor))
			}
			v.Set(j, j, 1)
			want.Set(j, j, float64(c.curvature[c.order[j]]))
		}
		var got mat.Dense
		got.Product(v.T(), dense(c.moments, n), v)
		require.True(t, mat.EqualApprox(want, &got, 1e-4), "%d inputs", n)
	}
}

func TestCalibrationLowersTheOutputsError(t *testing.T) {
	// In the first shape blocks lie within rows, and in the second they span them.
	for _, shape := range [][]int{{128, 96}, {70, 100}} {
		x := normal(1, shape[0]*shape[1])
		original := slices.Clone(x)
		for _, transposed := range []bool{false, true} {
			outputs, inputs := shape[0], shape[1]
			if transposed {
				outputs, inputs = inputs, outputs
			}
			layer := Layer{momentsOf(inputs, 200), sensitivities(outputs), transposed}
			with := WithCalibration(calibrated(t, layer))
			for name, layout := range layouts {
				if testing.Short() && name != "blocks" {
					continue
				}
				plain, _, err := Pack(x, shape, 3, layout)
				require.NoError(t, err)
				refined, _, err := Pack(x, shape, 3, layout, with)
				require.NoError(t, err)
				loss, where := lossOf(t, layer, x, refined), fmt.Sprint(shape, transposed, name)
				require.Less(t, loss, 0.3*lossOf(t, layer, x, plain), where)

				estimate, err := Try(x, shape, 3, layout, with)
				require.NoError(t, err)
				require.Len(t, refined.data, int(estimate.Bytes), where)
				require.InDelta(t, 2.5, estimate.Loss/loss, 1.5, where) // it counts the damping too
			}
		}
		require.Equal(t, original, x)
	}
}

func TestDescentNeverRaisesTheLoss(t *testing.T) {
	const n = 128
	x := normal(1, n*n)
	for _, transposed := range []bool{false, true} {
		c := calibrated(t, Layer{Moments: momentsOf(n, 200), Transposed: transposed})
		j, err := newJob(x, []int{n, n}, 2, []Option{WithCalibration(c)})
		require.NoError(t, err)
		blocks, err := newScaled(j.src, j.header, j.settings)
		require.NoError(t, err)
		e, err := blocks.pack()
		require.NoError(t, err)
		s := j.newRefiner(e).newSlab(n)
		s.load(0, n)
		s.round()
		var losses []float64
		for range 4 {
			s.setErrors()
			var product mat.Dense
			product.Product(dense(s.work, n).T(), dense(c.moments, n), dense(s.work, n))
			losses = append(losses, -product.Trace())
			s.descend()
		}
		require.IsIncreasing(t, losses)
	}
}

func TestCalibratedBytesAreTheSameEverywhere(t *testing.T) {
	defer func(b kernels.Backend) { require.NoError(t, kernels.Use(b)) }(kernels.Active())
	x := normal(1, 14_000)
	for _, layer := range []Layer{{Moments: momentsOf(100, 9)}, {Moments: momentsOf(140, 9), Transposed: true}} {
		want := marshalled(t, x, WithCalibration(calibrated(t, layer)), WithThreads(1))
		for _, backend := range kernels.Detected().Backends {
			require.NoError(t, kernels.Use(backend))
			require.Equal(t, want, marshalled(t, x, WithCalibration(calibrated(t, layer)), WithThreads(5)))
		}
	}
}

func TestOddLayers(t *testing.T) {
	const n = 100
	oneInput := make([]float32, n*n)
	oneInput[0] = 1e30
	x := mapped(normal(1, n*n), func(i int, v float32) float32 { return v * []float32{1, 0, 1e-4, 1}[i/n%4] })
	for name, moments := range map[string][]float32{"one sample": momentsOf(n, 1), "one input": oneInput} {
		for _, transposed := range []bool{false, true} {
			var report Report
			with := WithCalibration(calibrated(t, Layer{Moments: moments, Transposed: transposed}))
			y := roundTrip(t, x, 4, with, WithZero(), WithReport(&report))
			require.Less(t, relativeError(x, y, nil), 0.03, name)
			require.Zero(t, report.RowsWorseThanZeros, name)
			for i := range x {
				require.False(t, x[i] == 0 && y[i] != 0, "weight %d", i)
			}
		}
	}
}

func TestCalibrationKeepsPrunedWeightsZero(t *testing.T) {
	x := mapped(normal(1, 3200), func(i int, v float32) float32 { return v * float32(min(i%3, 1)) })
	for name, layout := range layouts {
		y := roundTrip(t, x, 3, layout, WithZero(), WithCalibration(calibrated(t, Layer{Moments: momentsOf(100, 9)})))
		for i := range x {
			require.False(t, x[i] == 0 && y[i] != 0, "%s: weight %d", name, i)
		}
	}
}

func TestBadLayers(t *testing.T) {
	nan := float32(math.NaN())
	for want, layer := range map[string]Layer{
		"no square":             {Moments: []float32{1, 2}},
		"0 and 1 is not finite": {Moments: []float32{1, nan, 0, 1}},
		"input 1 is negative":   {Moments: []float32{1, 0, 0, -1}},
		"semidefinite":          {Moments: []float32{1, 9, 9, 1}},
		"output 1":              {Moments: []float32{1}, Sensitivity: []float32{1, nan}},
		"saw no input":          {Moments: []float32{0}},
		"does not move":         {Moments: []float32{1}, Sensitivity: []float32{0}},
	} {
		c, err := NewCalibration(t.Context(), layer, 1)
		require.ErrorContains(t, err, want)
		require.Nil(t, c)
	}
	layer := Layer{Moments: momentsOf(40, 9)}
	_, _, err := Pack(normal(1, 80), []int{40, 2}, 4, WithCalibration(calibrated(t, layer)))
	require.ErrorContains(t, err, "it has 2 inputs")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = NewCalibration(ctx, layer, 1)
	require.ErrorIs(t, err, context.Canceled)
}
