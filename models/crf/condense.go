package crf

import (
	"context"
	"math"
	"slices"

	"github.com/condense-go/condense/solver"
)

// condense runs the solver from the weights w. It returns the learner whose
// weights the result holds.
func (l *learner) condense(ctx context.Context, w []float64, s solver.Settings) (*learner, *solver.Result, error) {
	l.steps = int(tune("STEPS", 6))
	if s.Method == solver.Staged {
		l, w = l.narrowed(w)
	}
	s.Start = w
	if s.Method == solver.Paper && countNonZero(w) == 0 {
		s.Start = nil
	}
	for i := range l.factors {
		s.Unconstrained = append(s.Unconstrained, i)
	}
	result, err := solver.Solve(ctx, l, len(w), s)
	return l, result, err
}

// narrowed returns a learner of only the weights that are large enough to
// reach a level, and their values.
func (l *learner) narrowed(w []float64) (*learner, []float64) {
	narrow := *l.likelihood
	narrow.weights = nil
	kept := slices.Clone(w[:len(l.factors)])
	for k, v := range w[len(l.factors):] {
		if math.Abs(v) > tune("KEEP", 0) {
			narrow.weights, kept = append(narrow.weights, l.weights[k]), append(kept, v)
		}
	}
	student := newLearner(&narrow, l.l1*tune("CL1", 1), l.l2*tune("CL2", 1))
	student.steps = l.steps
	return student, kept
}
