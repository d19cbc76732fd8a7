package solver

import "time"

// Iteration reports on one turn of the loop.
type Iteration struct {
	// Number counts from 1 to at most Limit.
	Number, Limit int
	// Primal is ‖w − u‖²/N and Dual is ‖u − u before‖²/N, over the N
	// constrained weights.
	Primal, Dual float64
	// Rho is the ρ of this iteration, in the sense of Settings.Rho.
	Rho float64
	// NonZero and Fixed count constrained weights.
	NonZero, Fixed int
	// LearnTime and ProjectTime are the time spent so far in steps 1 and 2.
	LearnTime, ProjectTime time.Duration
}

// Stop says why the loop ended.
type Stop string

// The reasons to stop.
const (
	Converged      Stop = "converged"       // both residuals are below their tolerances
	AllFixed       Stop = "all fixed"       // Staged has fixed its last weight
	IterationLimit Stop = "iteration limit" // Paper reached MaxIterations
	Quantized      Stop = "quantized once"  // QT has no loop
)

// Result is a condensed model.
type Result struct {
	// Weights is u: each is 0 or ± one of Levels, unless it is unconstrained.
	Weights []float64
	// Levels holds at most ζ positive values, ascending.
	Levels []float64
	Stop   Stop
	// Last is the report of the final iteration.
	Last Iteration
}
