package solver

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/condense-go/condense/quant"
)

// Method is a way to reach a condensed model.
type Method int

const (
	// Staged is the default. It starts from the dense model, gives each
	// weight a growing ρ in proportion to its curvature, and fixes the
	// weights in stages, the stiffest first, while the rest make up for them.
	Staged Method = iota
	// Paper is Suzuki and Nagata's loop as published, with one constant ρ:
	// DC-ADMM++, or DC-ADMM when Settings.Levels is given.
	Paper
	// QT is the baseline: train the dense model, then quantize it once.
	QT
)

// String returns "staged", "paper" or "qt".
func (m Method) String() string {
	switch m {
	case Staged:
		return "staged"
	case Paper:
		return "paper"
	case QT:
		return "qt"
	}
	return fmt.Sprintf("Method(%d)", int(m))
}

// Settings steer Solve. The zero value asks for nine levels by the Staged method.
type Settings struct {
	Method Method
	// Zeta is ζ, the number of positive levels to learn. The default is 4.
	Zeta int
	// Levels gives the positive levels, in any order, so that none is learned.
	Levels []float64
	// Unconstrained lists the weights that may take any value, such as biases.
	Unconstrained []int
	// Start is where the weights start, such as a dense model already
	// trained. Without it they start at zero, and Staged and QT first ask the
	// learner for the dense model.
	Start []float64

	// Rho is ρ. For Paper it is constant, 1 by default. For Staged it is the
	// first ρ as a share of each weight's curvature, 0.03 by default.
	Rho float64
	// Eta is η, the step of the dual update. The default is 1.
	Eta float64
	// PrimalTolerance and DualTolerance end the loop once both residuals are
	// below them. The default is 1e-8 times the square of the top level.
	PrimalTolerance, DualTolerance float64
	// MaxIterations limits Paper, to 100 by default. Staged spreads its
	// stages over this many iterations, 12 by default.
	MaxIterations int

	// Progress, if set, is called after each iteration.
	Progress func(Iteration)
}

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

const maxZeta = (quant.MaxLevels - 1) / 2

// Validate returns the error that Solve would for these settings, whatever
// the number of weights, so that a caller can refuse them before it trains.
func (s Settings) Validate() error {
	switch {
	case s.Method < Staged || s.Method > QT:
		return fmt.Errorf("unknown method %d", s.Method)
	case s.Zeta < 0 || max(s.Zeta, len(s.Levels)) > maxZeta:
		return fmt.Errorf("zeta must be from 1 to %d", maxZeta)
	case s.Zeta > 0 && len(s.Levels) > 0 && s.Zeta != len(s.Levels):
		return fmt.Errorf("zeta is %d, but %d levels are given", s.Zeta, len(s.Levels))
	case s.MaxIterations < 0:
		return errors.New("the number of iterations must not be negative")
	}
	for _, v := range []float64{s.Rho, s.Eta, s.PrimalTolerance, s.DualTolerance} {
		if !finite(v) || v < 0 {
			return fmt.Errorf("rho, eta and the tolerances must be finite and not negative, but one is %v", v)
		}
	}
	for _, v := range s.Levels {
		if !finite(v) || v <= 0 {
			return fmt.Errorf("level %v is not a positive number: zero and the negative levels are implied", v)
		}
	}
	return nil
}

func (s Settings) validateFor(n int) error {
	if n < 1 || n > math.MaxInt32 {
		return fmt.Errorf("the number of weights must be from 1 to %d, not %d", math.MaxInt32, n)
	}
	if s.Start != nil && len(s.Start) != n {
		return fmt.Errorf("the start has %d weights, not %d", len(s.Start), n)
	}
	if err := checkFinite(s.Start); err != nil {
		return fmt.Errorf("the start: %w", err)
	}
	for _, i := range s.Unconstrained {
		if i < 0 || i >= n {
			return fmt.Errorf("unconstrained weight %d is not among the %d weights", i, n)
		}
	}
	return s.Validate()
}

func (s Settings) withDefaults() Settings {
	rho, iterations := 0.03, 12
	if s.Method == Paper {
		rho, iterations = 1, 100
	}
	s.Zeta = cmp.Or(s.Zeta, 4)
	s.Rho = cmp.Or(s.Rho, rho)
	s.Eta = cmp.Or(s.Eta, 1)
	s.MaxIterations = cmp.Or(s.MaxIterations, iterations)
	if s.Method == QT {
		s.MaxIterations = 1
	}
	return s
}

// ErrNotFinite is wrapped by the error for a weight or curvature that is NaN
// or infinite.
var ErrNotFinite = errors.New("not finite")

func checkFinite(w []float64) error {
	for i, v := range w {
		if !finite(v) {
			return fmt.Errorf("weight %d is %v: %w", i, v, ErrNotFinite)
		}
	}
	return nil
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }
