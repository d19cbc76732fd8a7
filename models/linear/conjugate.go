package linear

import (
	"context"

	"github.com/condense-go/condense/internal/grow"
)

// conjugateGradients minimises the quadratic model, which must have no L1, by
// conjugate gradients with the Jacobi preconditioner, the diagonal of the Hessian.
// A sweep is one product with the Hessian, which reads the matrix twice.
func (n *newton) conjugateGradients(ctx context.Context, e effort) error {
	size := len(n.open)
	vectors := grow.To(&n.vectors, 3*size)
	residual := vectors[:size]
	direction := vectors[size : 2*size]
	product := vectors[2*size:]
	var norm float64 // of the residual, squared and preconditioned
	for k, c := range n.open {
		residual[k] = -n.correlate(n.gradient, c.column) - c.quadratic*(c.from-c.centre)
		direction[k] = residual[k] / c.curvature()
		norm += residual[k] * direction[k]
	}
	var total float64
	for sweep := 1; sweep <= e.sweeps && norm > 0; sweep++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		curvature := n.multiply(product, direction)
		if !(curvature > 0) {
			break
		}
		step := norm / curvature
		for i, change := range n.trial {
			n.shift[i] += step * change
		}
		gain := step * norm / 2
		before := norm
		norm = 0
		for k := range n.open {
			n.open[k].to += step * direction[k]
			residual[k] -= step * product[k]
			norm += residual[k] * residual[k] / n.open[k].curvature()
		}
		total += gain
		if stalls(sweep, gain, total) {
			break
		}
		for k := range direction {
			direction[k] = residual[k]/n.open[k].curvature() + norm/before*direction[k]
		}
	}
	return nil
}

// multiply sets product to the Hessian times a direction, and trial to the change of
// the scores along it. It returns the curvature along it, direction·product, and
// overwrites gradient.
func (n *newton) multiply(product, direction []float64) (curvature float64) {
	clear(n.trial)
	for k, c := range n.open {
		n.addWeight(n.trial, c.column, direction[k])
	}
	for i, change := range n.trial {
		n.gradient[i] = n.curvature[i] * change
	}
	for k, c := range n.open {
		product[k] = n.correlate(n.gradient, c.column) + c.quadratic*direction[k]
		curvature += direction[k] * product[k]
	}
	return curvature
}
