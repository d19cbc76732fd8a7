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

// descent minimises f(x) + l1·‖x‖₁ by Andrew and Gao's OWL-QN, which is
// L-BFGS if l1 is 0.
type descent struct {
	f  smooth
	l1 float64
	// scale is the first guess at the inverse Hessian, a diagonal.
	scale   []float64
	threads int

	history []correction
	// slope is the gradient, with the subgradient of the L1 term that is closest to 0.
	slope, direction []float64
}

// correction is a step s and the change y that it made to the gradient.
type correction struct {
	s, y   []float64
	sy, yy float64 // s·y and y·scale·y
}

const historySize = 5

// minimise moves x for at most steps steps, or until the last ten have lowered
// the objective by less than the share tolerance. It returns the steps taken.
func (d *descent) minimise(ctx context.Context, x []float64, steps int, tolerance float64) (int, error) {
	const window = 10
	n := len(x)
	d.slope, d.direction = make([]float64, n), make([]float64, n)
	g, next := make([]float64, n), correction{}
	values := []float64{d.objective(x)}
	d.f.gradient(g, x)
	for step := range steps {
		if err := ctx.Err(); err != nil {
			return step, err
		}
		d.findDirection(x, g)
		next.s, next.y = append(next.s[:0], x...), append(next.y[:0], g...)
		value, ok := d.search(x, next.s, values[step])
		if !ok {
			copy(x, next.s)
			return step, nil
		}
		values = append(values, value)
		if step+1 == steps || step+1 >= window && values[step+1-window]-value <= tolerance*math.Abs(value) {
			return step + 1, nil
		}
		d.f.gradient(g, x)
		next = d.remember(next, x, g)
	}
	return steps, nil
}

func (d *descent) objective(x []float64) float64 {
	value := d.f.value(x)
	if d.l1 > 0 {
		value += d.l1 * sumSpans(d.threads, len(x), func(from, to int) (sum float64) {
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
func (d *descent) remember(c correction, x, g []float64) correction {
	c.yy = sumSpans(d.threads, len(x), func(from, to int) (yy float64) {
		for i := from; i < to; i++ {
			c.s[i], c.y[i] = x[i]-c.s[i], g[i]-c.y[i]
			if c.s[i] == 0 { // held at zero by L1, so outside the space of the search
				c.y[i] = 0
			}
			yy += c.y[i] * c.y[i] * d.scale[i]
		}
		return yy
	})
	if c.sy = d.dot(c.s, c.y); !(c.sy > 0 && c.yy > 0) {
		return c
	}
	if d.history = append(d.history, c); len(d.history) <= historySize {
		return correction{}
	}
	oldest := d.history[0]
	d.history = slices.Delete(d.history, 0, 1)
	return oldest
}

func (d *descent) dot(a, b []float64) float64 {
	return sumSpans(d.threads, len(a), func(from, to int) float64 { return dot(a[from:to], b[from:to]) })
}

// addAndDot adds by·x to the direction, and returns its product with next.
func (d *descent) addAndDot(by float64, x, next []float64) float64 {
	return sumSpans(d.threads, len(x), func(from, to int) (sum float64) {
		direction, x, next := d.direction[from:to], x[from:to], next[from:to]
		for i := range direction {
			direction[i] += by * x[i]
			sum += direction[i] * next[i]
		}
		return sum
	})
}

// findDirection is the two-loop recursion of L-BFGS.
func (d *descent) findDirection(x, g []float64) {
	eachSpan(d.threads, len(x), func(from, to int) {
		for i := from; i < to; i++ {
			slope := g[i] + math.Copysign(d.l1, x[i])
			if x[i] == 0 {
				if slope = g[i] - math.Copysign(d.l1, g[i]); math.Abs(g[i]) <= d.l1 {
					slope = 0
				}
			}
			d.slope[i], d.direction[i] = slope, -slope
		}
	})
	h, size := d.history, firstStep
	shares := make([]float64, len(h))
	if len(h) > 0 {
		last := h[len(h)-1]
		size = last.sy / last.yy
		product := d.dot(last.s, d.direction)
		for k := len(h) - 1; k >= 0; k-- {
			shares[k] = product / h[k].sy
			product = d.addAndDot(-shares[k], h[k].y, h[max(k-1, 0)].s)
		}
	}
	eachSpan(d.threads, len(x), func(from, to int) {
		for i := from; i < to; i++ {
			d.direction[i] *= size * d.scale[i]
		}
	})
	if len(h) > 0 {
		product := d.dot(h[0].y, d.direction)
		for k := range h {
			product = d.addAndDot(shares[k]-product/h[k].sy, h[k].s, h[min(k+1, len(h)-1)].y)
		}
	}
}

// firstStep is small since features overlap: each alone would make the whole correction.
const firstStep = 0.2

// search backtracks along the direction from origin, within its orthant, and
// leaves x at the first point that lowers the objective enough.
func (d *descent) search(x, origin []float64, before float64) (value float64, ok bool) {
	for size := 1.0; size > 1e-12; size *= 0.4 {
		expected := sumSpans(d.threads, len(x), func(from, to int) (sum float64) {
			for i := from; i < to; i++ {
				v := origin[i] + size*d.direction[i]
				if d.l1 > 0 && (v*origin[i] < 0 || origin[i] == 0 && v*d.slope[i] >= 0) {
					v = 0
				}
				x[i] = v
				sum += (v - origin[i]) * d.slope[i]
			}
			return sum
		})
		if expected == 0 {
			break
		}
		if value = d.objective(x); expected < 0 && value <= before+1e-4*expected && !math.IsInf(value, 0) {
			return value, true
		}
	}
	return before, false
}
