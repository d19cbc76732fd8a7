// Package learnertest holds a solver.Learner to what the interface asks of it.
package learnertest

import (
	"context"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/solver"
)

// Make returns a new learner and its dense weights, the same on every call.
type Make func(t *testing.T) (learner solver.Learner, dense []float64)

const (
	// hugeRho dwarfs the curvature of any small problem.
	hugeRho = 1e9
	// iterations lets a learner that takes few steps, or averages over its pass, arrive.
	iterations = 6
)

// Run tests the learners that fresh returns.
func Run(t *testing.T, fresh Make) {
	t.Run("rho moves the weights to their targets", func(t *testing.T) { testPenalty(t, fresh) })
	t.Run("a target counts only with a rho", func(t *testing.T) { testUnconstrained(t, fresh) })
	t.Run("fixed weights stay", func(t *testing.T) { testFixed(t, fresh) })
	t.Run("the objective moves the weights too", func(t *testing.T) { testObjective(t, fresh) })
	t.Run("a cancelled context is an error", func(t *testing.T) { testCancel(t, fresh) })
	t.Run("curvature is finite and not negative", func(t *testing.T) { testCurvature(t, fresh) })
}

// penalty returns one with the same rho for each weight, and targets 1 away from dense.
func penalty(dense []float64, rho float64) solver.Penalty {
	n := len(dense)
	p := solver.Penalty{Rho: slices.Repeat([]float64{rho}, n), Target: slices.Clone(dense), Fixed: make([]bool, n)}
	for i := range p.Target {
		p.Target[i] += float64(1 - 2*(i%2))
	}
	return p
}

// learn runs some iterations from start, and checks that none changes the penalty.
func learn(t *testing.T, learner solver.Learner, start []float64, p solver.Penalty) []float64 {
	w := slices.Clone(start)
	for p.Iteration = 1; p.Iteration <= iterations; p.Iteration++ {
		given := p
		given.Rho = slices.Clone(p.Rho)
		given.Target = slices.Clone(p.Target)
		given.Fixed = slices.Clone(p.Fixed)
		require.NoError(t, learner.Learn(t.Context(), w, given))
		require.Equal(t, p, given, "the learner changed the penalty")
	}
	return w
}

// distance is the root mean square of a − b.
func distance(a, b []float64) float64 {
	sum := 0.0
	for i := range a {
		sum += (a[i] - b[i]) * (a[i] - b[i])
	}
	return math.Sqrt(sum / float64(len(a)))
}

func testPenalty(t *testing.T, fresh Make) {
	missAt := func(rho float64) float64 {
		learner, dense := fresh(t)
		p := penalty(dense, rho)
		return distance(learn(t, learner, dense, p), p.Target)
	}
	weak := missAt(0.01)
	strong := missAt(1)
	huge := missAt(hugeRho)
	require.Less(t, strong, weak)
	require.Less(t, huge, strong)
	require.Less(t, huge, 0.01)
}

func testUnconstrained(t *testing.T, fresh Make) {
	withTarget := func(target float64) []float64 {
		learner, dense := fresh(t)
		p := penalty(dense, 1)
		for i := 0; i < len(dense); i += 3 {
			p.Rho[i], p.Target[i] = 0, target
		}
		return learn(t, learner, dense, p)
	}
	require.Equal(t, withTarget(-5), withTarget(5))
}

func testFixed(t *testing.T, fresh Make) {
	learner, start := fresh(t)
	p := penalty(start, 1)
	for i := 0; i < len(start); i += 3 {
		p.Fixed[i] = true
		p.Rho[i] = hugeRho
		start[i] = p.Target[i]
	}
	w := learn(t, learner, start, p)
	for i := 0; i < len(start); i += 3 {
		require.InDelta(t, p.Target[i], w[i], 1e-6, "weight %d", i)
	}
	require.Positive(t, distance(w, start), "no other weight moved")
}

// With no penalty, the weights go from zero towards the dense model.
func testObjective(t *testing.T, fresh Make) {
	learner, dense := fresh(t)
	zero := make([]float64, len(dense))
	w := learn(t, learner, zero, penalty(dense, 0))
	require.Less(t, distance(w, dense), 0.75*distance(zero, dense))
}

func testCancel(t *testing.T, fresh Make) {
	learner, dense := fresh(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	p := penalty(dense, 1)
	p.Iteration = 1
	require.ErrorIs(t, learner.Learn(ctx, dense, p), context.Canceled)
}

func testCurvature(t *testing.T, fresh Make) {
	learner, dense := fresh(t)
	withCurvature, ok := learner.(solver.CurvatureLearner)
	if !ok {
		return
	}
	w := slices.Clone(dense)
	h := slices.Repeat([]float64{math.NaN()}, len(w))
	withCurvature.Curvature(h, w)
	require.Equal(t, dense, w)
	for i, v := range h {
		require.True(t, v >= 0 && v <= math.MaxFloat64, "weight %d has the curvature %v", i, v)
	}
	require.Positive(t, slices.Max(h))
}
