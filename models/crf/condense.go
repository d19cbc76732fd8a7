package crf

import (
	"cmp"
	"context"
	"slices"

	"github.com/condense-go/condense/solver"
)

// condense runs the solver from the weights w. It returns the learner whose
// weights the result holds.
func (l *learner) condense(ctx context.Context, w []float64, s solver.Settings) (*learner, *solver.Result, error) {
	if s.Method == solver.Staged {
		l, w = l.retrainer(w, cmp.Or(len(s.Levels), s.Zeta, 4))
		s.MaxIterations, s.Rho = cmp.Or(s.MaxIterations, 20), cmp.Or(s.Rho, 0.01)
	}
	if s.Method != solver.Paper || countNonZero(w) > 0 {
		s.Start = w
	}
	for i := range l.factors {
		s.Unconstrained = append(s.Unconstrained, i)
	}
	result, err := solver.Solve(ctx, l, len(w), s)
	return l, result, err
}

// retrainer returns a learner of only the weights other than zero, and their
// values. Few levels regularise by themselves, and need small weights free to
// grow and make up for the clipped large ones, so it has less L1 and L2.
func (l *learner) retrainer(w []float64, zeta int) (*learner, []float64) {
	narrow := *l.likelihood
	narrow.weights = nil
	kept := slices.Clone(w[:len(l.factors)])
	for k, v := range w[len(l.factors):] {
		if v != 0 {
			narrow.weights, kept = append(narrow.weights, l.weights[k]), append(kept, v)
		}
	}
	l1, l2 := 0.0, 0.1*float64(min(zeta, 3))*max(l.l1, l.l2)
	if zeta > 2 {
		l1 = 0.3 * l.l1
	}
	return newLearner(&narrow, l1, l2), kept
}
