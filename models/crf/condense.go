package crf

import (
	"cmp"
	"context"
	"slices"

	"github.com/condense-go/condense/models/internal/training"
	"github.com/condense-go/condense/solver"
)

// The Staged method has more iterations and a lower first ρ here than the solver's
// defaults. Both were tuned. More iterations give smaller stages, for more time.
const (
	stagedIterations = 20
	stagedRho        = 0.01
)

// The Staged method retrains under less regularisation than the dense model had.
// Few levels regularise by themselves, and small weights must be free to grow and
// make up for the large ones, which are clipped. So the fewer the levels, the less
// of it. These numbers were tuned, and change the objective that is minimised.
const (
	// l2PerLevel is the L2 for each positive level, as a share of the dense model's
	// L2, or of its L1 if that is larger.
	l2PerLevel = 0.1
	// enoughLevels is the ζ from which L2 grows no more, and there is some L1.
	enoughLevels = 3
	// l1Share is that L1, as a share of the dense model's.
	l1Share = 0.3
)

// condense runs the solver from the weights w. It returns the condensed weights
// and the learner that they belong to, which may have fewer than l.
func (l *learner) condense(ctx context.Context, w []float64, s solver.Settings,
	attributes map[string]string,
) (*learner, []float64, error) {
	if s.Method == solver.Staged {
		l, w = l.retrainer(w, cmp.Or(len(s.Levels), s.Zeta, solver.DefaultZeta))
		s.MaxIterations = cmp.Or(s.MaxIterations, stagedIterations)
		s.Rho = cmp.Or(s.Rho, stagedRho)
	}
	// No dense model is trained for the paper's loop, so any weights are from Settings.Start.
	job := training.Job{Learner: l, Dense: w, WarmStart: training.CountNonZero(w) > 0, Threads: l.threads}
	for i := range chainSize(len(l.labels)) {
		job.Unconstrained = append(job.Unconstrained, i)
	}
	condensed, err := training.Condense(ctx, job, s, attributes)
	return l, condensed, err
}

// retrainer returns a learner of only the chain and the weights other than zero,
// regularised for ζ positive levels, and the values of those weights.
func (l *learner) retrainer(w []float64, zeta int) (*learner, []float64) {
	narrow := *l.likelihood
	narrow.weights = nil
	kept := slices.Clone(w[:len(l.factors)])
	for k, v := range w[len(l.factors):] {
		if v != 0 {
			narrow.weights = append(narrow.weights, l.weights[k])
			kept = append(kept, v)
		}
	}
	l1 := 0.0
	if zeta >= enoughLevels {
		l1 = l1Share * l.l1
	}
	l2 := l2PerLevel * float64(min(zeta, enoughLevels)) * max(l.l1, l.l2)
	return newLearner(&narrow, l1, l2), kept
}
