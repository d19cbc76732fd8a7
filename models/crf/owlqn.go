package crf

import (
	"context"
	"math"
	"slices"
)

// smooth is a differentiable function. gradient follows a call of value, at the same x.
type smooth interface {
	value(x []float64) float64
	gradient(g, x []float64)
}

// owlqn minimises f(x) + l1·‖x‖₁ by Andrew and Gao's orthant-wise limited-memory
// quasi-Newton method, OWL-QN, which is L-BFGS if l1 is 0. Beside evaluating f, a step
// takes O(historySize·n) time and memory for n variables.
type owlqn struct {
	f  smooth
	l1 float64
	// scale is the preconditioner: the first guess at the inverse Hessian, a diagonal.
	scale   []float64
	threads int

	history []correction
	// pseudoGradient is the gradient, plus the subgradient of the L1 term that brings it closest to 0.
	pseudoGradient []float64
	direction      []float64
}

// correction is a step s and the change y that it made to the gradient.
type correction struct {
	s, y   []float64
	sy, yy float64 // s·y and y·scale·y
}

const (
	// historySize is the number of corrections kept. It was tuned: more give better
	// directions, and each costs two vectors and their share of every step.
	historySize = 5
	// firstStep scales the direction while there is no history, and was tuned. A diagonal
	// Newton step moves each weight as if it alone had to mend a token's error. A token
	// has many features, so together they would overshoot.
	firstStep = 0.2
	// window is the number of steps over which progress is judged, since single steps vary much.
	window = 10

	// sufficientDecrease is the constant of the Armijo condition, at its customary value.
	sufficientDecrease = 1e-4
	// backtrack shortens a step that fails it. A lower one needs fewer tries, and takes shorter steps.
	backtrack = 0.4
	// minStep ends a line search after about 30 tries, when rounding hides any gain.
	minStep = 1e-12
)

// minimise moves x for at most steps steps, or until the last window of them have lowered
// the objective by less than the share tolerance. It returns the steps taken.
func (o *owlqn) minimise(ctx context.Context, x []float64, steps int, tolerance float64) (int, error) {
	o.pseudoGradient = make([]float64, len(x))
	o.direction = make([]float64, len(x))
	g := make([]float64, len(x))
	values := []float64{o.objective(x)}
	o.f.gradient(g, x)
	var next correction
	for step := range steps {
		if err := ctx.Err(); err != nil {
			return step, err
		}
		o.findDirection(x, g)
		// Until remember, next holds the point and the gradient before the step.
		next.s = append(next.s[:0], x...)
		next.y = append(next.y[:0], g...)
		value, ok := o.search(x, next.s, values[step])
		if !ok {
			copy(x, next.s)
			return step, nil
		}
		values = append(values, value)
		taken := step + 1
		stalled := taken >= window && values[taken-window]-value <= tolerance*math.Abs(value)
		if taken == steps || stalled {
			return taken, nil
		}
		o.f.gradient(g, x)
		next = o.remember(next, x, g)
	}
	return steps, nil
}

func (o *owlqn) objective(x []float64) float64 {
	value := o.f.value(x)
	if o.l1 > 0 {
		value += o.l1 * sumBlocks(o.threads, len(x), func(from, to int) (sum float64) {
			for _, v := range x[from:to] {
				sum += math.Abs(v)
			}
			return sum
		})
	}
	return value
}

// remember turns c from the last point and gradient into a correction, and
// returns one whose memory is free.
func (o *owlqn) remember(c correction, x, g []float64) correction {
	c.yy = sumBlocks(o.threads, len(x), func(from, to int) (yy float64) {
		for i := from; i < to; i++ {
			c.s[i], c.y[i] = x[i]-c.s[i], g[i]-c.y[i]
			if c.s[i] == 0 { // held at zero by L1, so outside the space of the search
				c.y[i] = 0
			}
			yy += c.y[i] * c.y[i] * o.scale[i]
		}
		return yy
	})
	c.sy = o.dot(c.s, c.y)
	if !(c.sy > 0 && c.yy > 0) { // the curvature condition, which keeps the Hessian positive definite
		return c
	}
	o.history = append(o.history, c)
	if len(o.history) <= historySize {
		return correction{}
	}
	oldest := o.history[0]
	o.history = slices.Delete(o.history, 0, 1)
	return oldest
}

func (o *owlqn) dot(a, b []float64) float64 {
	return sumBlocks(o.threads, len(a), func(from, to int) float64 { return dot(a[from:to], b[from:to]) })
}

// addAndDot adds by·x to the direction, and returns its product with next.
// Doing both at once saves a pass over the direction.
func (o *owlqn) addAndDot(by float64, x, next []float64) float64 {
	return sumBlocks(o.threads, len(x), func(from, to int) (sum float64) {
		direction := o.direction[from:to]
		x, next := x[from:to], next[from:to]
		for i := range direction {
			direction[i] += by * x[i]
			sum += direction[i] * next[i]
		}
		return sum
	})
}

// steepestDescent sets the pseudo-gradient, and the direction to its negative.
func (o *owlqn) steepestDescent(x, g []float64) {
	eachBlock(o.threads, len(x), func(from, to int) {
		for i := from; i < to; i++ {
			var pseudo float64
			switch {
			case x[i] != 0:
				pseudo = g[i] + math.Copysign(o.l1, x[i])
			case math.Abs(g[i]) <= o.l1:
				// L1 holds the variable at zero.
			default:
				pseudo = g[i] - math.Copysign(o.l1, g[i])
			}
			o.pseudoGradient[i] = pseudo
			o.direction[i] = -pseudo
		}
	})
}

// findDirection is the two-loop recursion of L-BFGS. Each loop's last product is not used.
func (o *owlqn) findDirection(x, g []float64) {
	o.steepestDescent(x, g)
	h := o.history
	size := firstStep
	alpha := make([]float64, len(h))
	if len(h) > 0 {
		last := h[len(h)-1]
		size = last.sy / last.yy
		product := o.dot(last.s, o.direction)
		for k := len(h) - 1; k >= 0; k-- {
			alpha[k] = product / h[k].sy
			product = o.addAndDot(-alpha[k], h[k].y, h[max(k-1, 0)].s)
		}
	}
	eachBlock(o.threads, len(x), func(from, to int) {
		for i := from; i < to; i++ {
			o.direction[i] *= size * o.scale[i]
		}
	})
	if len(h) > 0 {
		product := o.dot(h[0].y, o.direction)
		for k := range h {
			product = o.addAndDot(alpha[k]-product/h[k].sy, h[k].s, h[min(k+1, len(h)-1)].y)
		}
	}
}

// search is a backtracking line search from origin, whose objective is before. It leaves
// x at the first point that meets the Armijo condition.
func (o *owlqn) search(x, origin []float64, before float64) (value float64, ok bool) {
	for size := 1.0; size > minStep; size *= backtrack {
		expected := o.moveWithinOrthant(x, origin, size)
		if expected == 0 {
			break
		}
		value = o.objective(x)
		if expected < 0 && value <= before+sufficientDecrease*expected && !math.IsInf(value, 0) {
			return value, true
		}
	}
	return before, false
}

// moveWithinOrthant sets x to origin + size·direction, and returns the change of the
// objective that the pseudo-gradient predicts. Under L1 no variable crosses zero, and
// none leaves it uphill.
func (o *owlqn) moveWithinOrthant(x, origin []float64, size float64) float64 {
	return sumBlocks(o.threads, len(x), func(from, to int) (sum float64) {
		for i := from; i < to; i++ {
			v := origin[i] + size*o.direction[i]
			if o.l1 > 0 && (v*origin[i] < 0 || origin[i] == 0 && v*o.pseudoGradient[i] >= 0) {
				v = 0
			}
			x[i] = v
			sum += (v - origin[i]) * o.pseudoGradient[i]
		}
		return sum
	})
}
