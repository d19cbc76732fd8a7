package crf

import (
	"context"

	"github.com/condense-go/condense/solver"
)

// learner minimises the likelihood's loss + l1·‖w‖₁ + l2/2·‖w‖², and the
// solver's penalty.
type learner struct {
	*likelihood
	l1, l2 float64

	// The descent sees only the free weights, of the vector w.
	free    []int32
	w, g, h []float64
	penalty solver.Penalty
}

const (
	// stepsAnIteration is the effort of one iteration of the solver.
	stepsAnIteration = 5
	// tolerance is the share of the objective that ten steps must gain.
	tolerance = 1e-3
)

func newLearner(l *likelihood, l1, l2 float64) *learner {
	return &learner{likelihood: l, l1: l1, l2: l2, g: make([]float64, l.size()), h: make([]float64, l.size())}
}

// Curvature implements solver.CurvatureLearner.
func (l *learner) Curvature(h, w []float64) {
	l.curvature(h, w)
	for i := range h {
		h[i] += max(l.l2, l.l1/4)
	}
}

// Learn implements solver.Learner.
func (l *learner) Learn(ctx context.Context, w []float64, p solver.Penalty) error {
	_, err := l.descend(ctx, w, p, stepsAnIteration)
	return err
}

// converge trains the dense model. The curvature changes much at first, so
// the descent starts afresh a few times with a new measure of it.
func (l *learner) converge(ctx context.Context, w []float64) error {
	for steps := 10; steps < 1000; steps *= 2 {
		taken, err := l.descend(ctx, w, solver.Penalty{}, steps)
		if err != nil || taken < steps {
			return err
		}
	}
	return nil
}

// descend takes at most steps steps, and returns how many.
func (l *learner) descend(ctx context.Context, w []float64, p solver.Penalty, steps int) (int, error) {
	l.w, l.penalty, l.free = w, p, l.free[:0]
	l.Curvature(l.h, w)
	var x, scale []float64
	for i, h := range l.h {
		if p.Rho != nil {
			if p.Fixed[i] {
				continue
			}
			h += p.Rho[i]
		}
		l.free, x, scale = append(l.free, int32(i)), append(x, w[i]), append(scale, 1/h)
	}
	d := descent{f: l, l1: l.l1, scale: scale, threads: l.threads}
	taken, err := d.minimise(ctx, x, steps, tolerance)
	for k, i := range l.free {
		w[i] = x[k]
	}
	return taken, err
}

func (l *learner) value(x []float64) float64 {
	penalties := sumSpans(l.threads, len(x), func(from, to int) (sum float64) {
		for k := from; k < to; k++ {
			i, v := l.free[k], x[k]
			l.w[i] = v
			if sum += l.l2 * v * v; l.penalty.Rho != nil {
				v -= l.penalty.Target[i]
				sum += l.penalty.Rho[i] * v * v
			}
		}
		return sum
	})
	return penalties/2 + l.loss(l.w)
}

func (l *learner) gradient(g, x []float64) {
	l.likelihood.gradient(l.g)
	eachSpan(l.threads, len(x), func(from, to int) {
		for k := from; k < to; k++ {
			i := l.free[k]
			if g[k] = l.g[i] + l.l2*x[k]; l.penalty.Rho != nil {
				g[k] += l.penalty.Rho[i] * (x[k] - l.penalty.Target[i])
			}
		}
	})
}
