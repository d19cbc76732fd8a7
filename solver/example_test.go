package solver_test

import (
	"context"
	"fmt"
	"log"

	"github.com/condense-go/condense/solver"
)

// leastSquares minimises ½‖Xw − y‖² by coordinate descent.
type leastSquares struct {
	columns [][]float64 // of X
	y       []float64
}

func (ls leastSquares) Learn(_ context.Context, w []float64, p solver.Penalty) error {
	residual := append([]float64(nil), ls.y...)
	for j, column := range ls.columns {
		addTo(residual, column, -w[j])
	}
	for range 100 {
		for j, column := range ls.columns {
			step := (dot(column, residual) + p.Rho[j]*(p.Target[j]-w[j])) / (dot(column, column) + p.Rho[j])
			w[j] += step
			addTo(residual, column, -step)
		}
	}
	return nil
}

// Curvature is optional. It lets the solver fix the weights that matter most first.
func (ls leastSquares) Curvature(h, _ []float64) {
	for j, column := range ls.columns {
		h[j] = dot(column, column)
	}
}

func dot(a, b []float64) (sum float64) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

func addTo(dst, x []float64, times float64) {
	for i := range dst {
		dst[i] += times * x[i]
	}
}

var measurements = leastSquares{
	columns: [][]float64{{1, 0, 0, 1, 1}, {0, 1, 0, 1, 0}, {0, 0, 1, 0, 1}, {1, 1, 1, 0, 0}},
	y:       []float64{2.1, -1.9, 0.2, 0.1, 2.0},
}

// A learner of your own: least squares with weights of only three values.
func ExampleSolve() {
	result, err := solver.Solve(context.Background(), measurements, 4, solver.Settings{Zeta: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f %s\n", result.Weights, result.Stop)
	// Output: [2.0 -2.0 0.0 0.0] all fixed
}

// DC-ADMM as published: the levels are given, and all weights share one ρ.
func ExampleSolve_paper() {
	settings := solver.Settings{
		Method: solver.Paper, Levels: []float64{1, 2},
		Rho: 2, Eta: 1, PrimalTolerance: 1e-6, DualTolerance: 1e-6,
	}
	result, err := solver.Solve(context.Background(), measurements, 4, settings)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Weights, result.Stop)
	// Output: [2 -2 0 0] converged
}

// The objective here is ½‖w − goal‖², and the last weight is left free.
func ExampleLearnerFunc() {
	goal := []float64{0.9, -1.1, 0.1, 7.5}
	learner := solver.LearnerFunc(func(_ context.Context, w []float64, p solver.Penalty) error {
		for i := range w {
			w[i] = (goal[i] + p.Rho[i]*p.Target[i]) / (1 + p.Rho[i])
		}
		return nil
	})
	settings := solver.Settings{Zeta: 1, Unconstrained: []int{3}}
	result, err := solver.Solve(context.Background(), learner, len(goal), settings)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", result.Weights)
	// Output: [1.0 -1.0 0.0 7.5]
}
