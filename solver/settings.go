package solver

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/condense-go/condense/quant"
)

// DefaultZeta is the number of positive levels that are learned unless Settings say otherwise.
const DefaultZeta = 4

// The other defaults.
const (
	// The ρ of Paper has the unit of the loss, so no default suits every learner.
	paperRho        = 1
	paperIterations = 100
	// Staged starts with a ρ that is small beside the curvature, which leaves the weights free
	// to make up for those that are fixed. More iterations give smaller stages, for more time.
	stagedRho        = 0.03
	stagedIterations = 12
	// relativeTolerance, times the square of the top level, bounds both residuals. They are
	// mean squares, so a typical weight is then within 1e-4 of the top level's size from its target.
	relativeTolerance = 1e-8
)

// Settings steer Solve. The zero value asks for nine levels by the Staged method.
// They survive JSON, but for Progress, with the Method as its number.
type Settings struct {
	Method Method
	// Zeta is ζ, the number of positive levels to learn. The default is DefaultZeta.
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

	// Threads limits the goroutines that learn the levels, and is by default
	// GOMAXPROCS. It does not affect the result, nor limit the learner.
	Threads int
	// Progress, if set, is called after each iteration.
	Progress func(Iteration) `json:"-"`
}

// maxZeta is the most ± pairs that fit in a codebook beside 0.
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
	case s.Threads < 0:
		return errors.New("the number of threads must not be negative")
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

// validateFor is Validate for a model of n weights.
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
	rho, iterations := stagedRho, stagedIterations
	if s.Method == Paper {
		rho, iterations = paperRho, paperIterations
	}
	s.Zeta = cmp.Or(s.Zeta, DefaultZeta)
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
