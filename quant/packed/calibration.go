package packed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/condense-go/condense/internal/packfile"
)

// Layer describes how a matrix is used. An error of e in the weights of one output costs
// that output's sensitivity times eᵀ·Moments·e.
type Layer struct {
	// Moments is the mean of x·xᵀ over the layer's inputs x: a square matrix, row by row.
	Moments []float32
	// Sensitivity has a value for each output. Without any, all are 1.
	Sensitivity []float32
	// Transposed means that the tensor's rows are its inputs, as in GPT-2, and not its outputs.
	Transposed bool
}

// ErrNoInput means that a layer's moments or sensitivities are all 0, so that they say nothing of its weights.
var ErrNoInput = errors.New("the layer saw no input, or does not move the output")

// Calibration is a [Layer] made ready for [WithCalibration]. It may be used many times, and concurrently.
type Calibration struct {
	transposed bool
	// Inputs are rounded in order, and place says when each is.
	order, place []int
	// moments are damped, in that order, and have a mean diagonal near 1.
	moments []float32
	// feedback[j][i] is what the rounding of input i adds to a later one, for each unit of its error.
	feedback [][]float32
	// curvature, by input, is the loss of a unit error that the later inputs cannot make up for.
	curvature []float32
	// sensitivity is at most 1. Losses times unit are in the layer's own units.
	sensitivity []float32
	unit        float64
}

// NewCalibration factors a layer's moments, which may be singular, in O(n³) time and 12·n² bytes for n inputs.
// With 0 threads it uses all.
func NewCalibration(ctx context.Context, layer Layer, threads int) (*Calibration, error) {
	set, err := readOptions([]Option{WithContext(ctx), WithThreads(threads)})
	if err != nil {
		return nil, err
	}
	diagonal, err := diagonalOf(layer.Moments)
	if err != nil {
		return nil, err
	}
	c := &Calibration{transposed: layer.Transposed, unit: mean(diagonal)}
	if c.unit == 0 {
		return nil, ErrNoInput
	}
	for i := range diagonal {
		diagonal[i] /= c.unit
	}
	c.setOrder(diagonal)
	c.setMoments(layer.Moments, diagonal)
	if err := c.setSensitivity(layer.Sensitivity); err != nil {
		return nil, err
	}
	if err := c.factor(set); err != nil {
		return nil, err
	}
	return c, nil
}

func mean[T float32 | float64](x []T) (sum float64) {
	for _, v := range x {
		sum += float64(v)
	}
	return sum / float64(len(x))
}

func diagonalOf(moments []float32) ([]float64, error) {
	n := int(math.Sqrt(float64(len(moments))))
	if n == 0 || n*n != len(moments) {
		return nil, fmt.Errorf("%d moments are no square matrix", len(moments))
	}
	if at := slices.IndexFunc(moments, func(v float32) bool { return !(magnitude(v) <= math.MaxFloat32) }); at >= 0 {
		return nil, fmt.Errorf("the moment of inputs %d and %d is not finite", at/n, at%n)
	}
	diagonal := make([]float64, n)
	for i := range diagonal {
		diagonal[i] = float64(moments[i*n+i])
		if diagonal[i] < 0 {
			return nil, fmt.Errorf("the mean square of input %d is negative", i)
		}
	}
	return diagonal, nil
}

// setOrder puts the strongest inputs first, so that the most others can make up for them. Where a block runs
// along the inputs, its own stay together, since its table is chosen when the first of them is due.
func (c *Calibration) setOrder(diagonal []float64) {
	run := packfile.DefaultBlock
	if c.transposed {
		run = 1
	}
	strength := make([]float64, ceilDiv(len(diagonal), run))
	for i, d := range diagonal {
		strength[i/run] += d
		c.order = append(c.order, i)
	}
	slices.SortStableFunc(c.order, func(a, b int) int {
		return cmp.Or(cmp.Compare(strength[b/run], strength[a/run]), cmp.Compare(a/run, b/run),
			cmp.Compare(diagonal[b], diagonal[a]))
	})
	c.place = make([]int, len(c.order))
	for j, input := range c.order {
		c.place[input] = j
	}
}

// setMoments damps the matrix, which keeps it from being singular, and the weights from fitting its sample alone.
func (c *Calibration) setMoments(given []float32, diagonal []float64) {
	// These shares of an input's own mean square, and of the median one, were tuned. The mean would not do: a few
	// inputs can have most of it. The Python package measures its sensitivities with the same two.
	const ownShare, typicalShare = 0.002, 0.3
	n := len(diagonal)
	typical := max(slices.Sorted(slices.Values(diagonal))[n/2], 1e-3)
	c.moments = make([]float32, n*n)
	scale := 1 / c.unit
	for j, input := range c.order {
		row, from := c.moments[j*n:][:n], given[input*n:][:n]
		for i, other := range c.order {
			row[i] = float32(float64(from[other]) * scale)
		}
		row[j] += float32(float64(ownShare*diagonal[input]) + float64(typicalShare*typical))
	}
}

func (c *Calibration) setSensitivity(given []float32) error {
	// An output that the sample never moved may matter on other input.
	const leastShare = 0.1
	if given == nil {
		return nil
	}
	if at := slices.IndexFunc(given, func(v float32) bool { return !(v >= 0 && v <= math.MaxFloat32) }); at >= 0 {
		return fmt.Errorf("the sensitivity of output %d is negative or not finite", at)
	}
	floor := float64(leastShare * mean(given))
	if !(floor > 0) {
		return ErrNoInput
	}
	greatest := float64(slices.Max(given)) + floor
	for _, v := range given {
		c.sensitivity = append(c.sensitivity, float32((float64(v)+floor)/greatest))
	}
	c.unit *= greatest / (1 + leastShare)
	return nil
}

// Outputs returns the calibration of the layer's outputs from first up to end, for packing those alone.
// Bounds beyond the outputs are cut to them.
func (c *Calibration) Outputs(first, end int) *Calibration {
	if c == nil || c.sensitivity == nil {
		return c
	}
	some := *c
	end = min(max(end, 0), len(c.sensitivity))
	some.sensitivity = c.sensitivity[min(max(first, 0), end):end]
	return &some
}

// weigh gives each weight of a matrix the loss that its error leaves.
func (c *Calibration) weigh(src *source, rows, columns int) error {
	inputs, outputs := columns, rows
	if c.transposed {
		inputs, outputs = rows, columns
	}
	sensitivity := c.sensitivity
	if sensitivity == nil {
		sensitivity = slices.Repeat([]float32{1}, outputs)
	}
	if inputs != len(c.curvature) || outputs != len(sensitivity) {
		return fmt.Errorf("it has %d inputs and %d outputs, but its calibration has %d and %d",
			inputs, outputs, len(c.curvature), len(sensitivity))
	}
	src.importance, src.rowImportance = c.curvature, sensitivity
	if c.transposed {
		src.importance, src.rowImportance = sensitivity, c.curvature
	}
	src.width, src.group = columns, rows
	src.importanceScale = 1 / float64(slices.Max(c.curvature))
	return nil
}
