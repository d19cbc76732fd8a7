package solver

import "context"

// A Learner owns an objective O(w), a convex loss plus its regulariser, and
// does step 1 of the loop.
type Learner interface {
	// Learn moves w towards the minimum of
	//
	//	O(w) + Σ Rho[i]/2 · (w[i] − Target[i])²
	//
	// starting from the w that it is given. Except in iteration 0 it need not
	// converge: a few batch steps or one online pass will do. It must not
	// change or keep the slices of the penalty.
	Learn(ctx context.Context, w []float64, p Penalty) error
}

// LearnerFunc makes a Learner of a function.
type LearnerFunc func(ctx context.Context, w []float64, p Penalty) error

// Learn calls f.
func (f LearnerFunc) Learn(ctx context.Context, w []float64, p Penalty) error { return f(ctx, w, p) }

// A CurvatureLearner also tells the objective's curvature in each weight, which
// the Staged method needs to give each its own ρ and to fix those of the highest
// curvature first. The weights of a plain Learner all count as having curvature 1.
type CurvatureLearner interface {
	Learner
	// Curvature sets h[i] to ∂²O/∂w[i]² at w, or to an estimate such as an
	// online learner's sum of squared gradients. None may be negative.
	Curvature(h, w []float64)
}

// Penalty is the term that ties the weights to their levels. Each slice has
// one entry a weight.
type Penalty struct {
	// Iteration counts from 1. Iteration 0 asks for the dense model: every
	// Rho is 0, and the learner should run until it converges. There is no
	// iteration 0 if Settings.Start is given, or in the Paper method.
	Iteration int
	// Rho is finite, and 0 for an unconstrained weight.
	Rho []float64
	// Target is u − α.
	Target []float64
	// Fixed marks the weights that are at their Target for good. Skipping
	// them saves time, but is optional, since their Rho is huge.
	Fixed []bool
}
