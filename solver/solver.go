// Package solver trains a model whose weights take only the 2ζ+1 values
// {0, ±v₁ … ±v_ζ}, by the ADMM of Suzuki and Nagata (ACL 2013). With O(w) the
// objective of a [Learner], it repeats:
//
//  1. w ← argmin O(w) + ρ/2·‖w − (u − α)‖², by the learner.
//  2. u ← the levels nearest to w + α. Unless they are given, the levels are
//     learned here, by exact k-means.
//  3. α ← α + η·(w − u).
//  4. Stop once w is close to u and u has settled. The model is u.
//
// That is the [Paper] method. The default, [Staged], adds to it. Beside the
// learner's work, an iteration takes O(n·log ζ) time for n weights, and one
// k-means where it learns the levels. The memory is O(n).
package solver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// Solve condenses the n weights of a learner. It returns an error if the
// context ends, or if the learner fails or leaves a weight that is not finite.
func Solve(ctx context.Context, learner Learner, n int, settings Settings) (*Result, error) {
	if err := settings.validateFor(n); err != nil {
		return nil, err
	}
	if f, isFunc := learner.(LearnerFunc); learner == nil || isFunc && f == nil {
		return nil, errors.New("there is no learner")
	}
	if ctx == nil {
		return nil, errors.New("the context is nil: give context.Background()")
	}
	l := newLoop(learner, n, settings.withDefaults())
	if l.Start == nil && l.Method != Paper {
		if err := l.learn(ctx); err != nil {
			return nil, err
		}
	}
	run := map[Method]func(context.Context) (Stop, error){Staged: l.runStaged, Paper: l.runPaper, QT: l.runQT}
	stop, err := run[l.Method](ctx)
	if err != nil {
		return nil, err
	}
	for _, i := range l.Unconstrained {
		l.u[i] = l.w[i]
	}
	return &Result{Weights: l.u, Levels: l.levels.positive, Stop: stop, Last: l.report}, nil
}

// loop is the state of one run.
type loop struct {
	Settings
	learner Learner
	// w is the learner's weights, u their levels, and alpha the scaled dual
	// variable: the Lagrange multiplier of w = u, divided by ρ.
	w, u, alpha []float64
	// curvature scales each weight's ρ. It is nil when they share one.
	curvature []float64
	penalty   Penalty
	// open lists the constrained weights that are not fixed, ascending.
	open []int32
	// constrained counts the open and the fixed weights, and fixedNonZero
	// the fixed ones other than zero.
	constrained, fixedNonZero int
	levels                    levels
	report                    Iteration
}

func newLoop(learner Learner, n int, s Settings) *loop {
	l := &loop{
		Settings: s,
		learner:  learner,
		w:        make([]float64, n),
		u:        make([]float64, n),
		alpha:    make([]float64, n),
		penalty:  Penalty{Rho: make([]float64, n), Target: make([]float64, n), Fixed: make([]bool, n)},
		open:     make([]int32, 0, n),
		report:   Iteration{Limit: s.MaxIterations, Rho: s.Rho},
	}
	copy(l.w, s.Start)
	l.levels.set(slices.Compact(slices.Sorted(slices.Values(s.Levels))))
	free := make([]bool, n)
	for _, i := range s.Unconstrained {
		free[i] = true
	}
	for i := range n {
		if !free[i] {
			l.open = append(l.open, int32(i))
		}
	}
	l.constrained = len(l.open)
	return l
}

// runQT quantizes the dense model once. The dual update only measures the error.
func (l *loop) runQT(ctx context.Context) (Stop, error) {
	l.report.Number, l.report.Rho = 1, 0
	if err := l.project(ctx, true); err != nil {
		return "", err
	}
	l.updateDual()
	l.publish()
	return Quantized, nil
}

// runPaper is ADMM with one constant ρ. From a Start, u begins at its nearest levels.
func (l *loop) runPaper(ctx context.Context) (Stop, error) {
	if l.Start != nil {
		if err := l.project(ctx, true); err != nil {
			return "", err
		}
	}
	for range l.MaxIterations {
		if err := l.iterate(ctx, true); err != nil {
			return "", err
		}
		if l.converged() {
			return Converged, nil
		}
	}
	return IterationLimit, nil
}

// iterate does steps 1 to 3.
func (l *loop) iterate(ctx context.Context, learnLevels bool) error {
	l.report.Number++
	for _, i := range l.open {
		l.penalty.Rho[i] = l.report.Rho
		if l.curvature != nil {
			l.penalty.Rho[i] *= l.curvature[i]
		}
		l.penalty.Target[i] = l.u[i] - l.alpha[i]
	}
	if err := l.learn(ctx); err != nil {
		return err
	}
	if err := l.project(ctx, learnLevels); err != nil {
		return err
	}
	l.updateDual()
	l.publish()
	return nil
}

// learn is step 1.
func (l *loop) learn(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	start := time.Now()
	l.penalty.Iteration = l.report.Number
	err := l.learner.Learn(ctx, l.w, l.penalty)
	l.report.LearnTime += time.Since(start)
	if err == nil {
		err = checkFinite(l.w)
	}
	if err != nil {
		return fmt.Errorf("the learner, in iteration %d: %w", l.report.Number, err)
	}
	return ctx.Err()
}

// project is step 2, and measures the dual residual.
func (l *loop) project(ctx context.Context, learnLevels bool) error {
	start := time.Now()
	if learnLevels && len(l.Levels) == 0 {
		if err := l.learnLevels(ctx); err != nil {
			return fmt.Errorf("learning the levels: %w", err)
		}
	}
	moved, nonZero := 0.0, l.fixedNonZero
	for _, i := range l.open {
		u := l.levels.nearest(l.w[i] + l.alpha[i])
		moved += (u - l.u[i]) * (u - l.u[i])
		l.u[i] = u
		if u != 0 {
			nonZero++
		}
	}
	l.report.Dual, l.report.NonZero = moved/float64(max(l.constrained, 1)), nonZero
	l.report.ProjectTime += time.Since(start)
	return ctx.Err()
}

// updateDual is step 3, and measures the primal residual.
func (l *loop) updateDual() {
	var gap float64
	for _, i := range l.open {
		d := l.w[i] - l.u[i]
		l.alpha[i] += l.Eta * d
		gap += d * d
	}
	l.report.Primal = gap / float64(max(l.constrained, 1))
}

// converged is step 4.
func (l *loop) converged() bool {
	tolerance := relativeTolerance * l.levels.top() * l.levels.top()
	return l.report.Primal <= cmp.Or(l.PrimalTolerance, tolerance) &&
		l.report.Dual <= cmp.Or(l.DualTolerance, tolerance)
}

func (l *loop) publish() {
	if l.Progress != nil {
		l.Progress(l.report)
	}
}
