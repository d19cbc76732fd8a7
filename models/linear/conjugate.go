package linear

import "context"

// conjugateGradients minimises the quadratic model, which must have no L1, with
// the diagonal of its Hessian as the preconditioner.
func (n *newton) conjugateGradients(ctx context.Context, e effort) error {
	size := len(n.open)
	if cap(n.vectors) < 3*size {
		n.vectors = make([]float64, 3*size)
	}
	residual, direction, product := n.vectors[:size], n.vectors[size:2*size], n.vectors[2*size:3*size]
	var norm, total float64
	for k, c := range n.open {
		residual[k] = -n.correlate(n.slope, c.column) - c.pull*(c.from-c.centre)
		direction[k] = residual[k] / c.curvature()
		norm += residual[k] * direction[k]
	}
	for round := 1; round <= e.sweeps && norm > 0; round++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		bend := n.multiply(product, direction)
		if !(bend > 0) {
			break
		}
		step := norm / bend
		for i, change := range n.trial {
			n.shift[i] += step * change
		}
		gain, before := step*norm/2, norm
		norm = 0
		for k := range n.open {
			n.open[k].to += step * direction[k]
			residual[k] -= step * product[k]
			norm += residual[k] * residual[k] / n.open[k].curvature()
		}
		// The rule of Nash and Sofer (1990), as in LIBLINEAR.
		if total += gain; float64(round)*gain <= total/4 {
			break
		}
		for k := range direction {
			direction[k] = residual[k]/n.open[k].curvature() + norm/before*direction[k]
		}
	}
	return nil
}

// multiply sets product to the Hessian times a direction, and trial to the
// change of the scores along it. It returns direction·product, and uses up slope.
func (n *newton) multiply(product, direction []float64) (bend float64) {
	clear(n.trial)
	for k, c := range n.open {
		n.addWeight(n.trial, c.column, direction[k])
	}
	for i, change := range n.trial {
		n.slope[i] = n.bend[i] * change
	}
	for k, c := range n.open {
		product[k] = n.correlate(n.slope, c.column) + c.pull*direction[k]
		bend += direction[k] * product[k]
	}
	return bend
}
