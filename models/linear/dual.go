package linear

import (
	"context"
	"math/rand/v2"
)

// minimizeDual trains a squared-hinge SVM from zero, without L1, prior or
// scale, by coordinate descent on its dual (Hsieh et al. 2008). With more
// features than examples, that takes far fewer passes than Newton's method.
func (p *problem) minimizeDual(ctx context.Context, w []float64, e effort) error {
	bias := len(p.keys)
	give := make([]float64, len(w))
	for j := range give {
		give[j] = 1 / p.ridge[j]
	}
	alpha, bend, order := make([]float64, len(p.class)), make([]float64, len(p.class)), make([]int32, len(p.class))
	for i := range order {
		order[i], bend[i] = int32(i), 0.5+give[bias]
		features, values := p.examples.column(i)
		bend[i] += dotSquares(give, features, values)
	}
	random := rand.New(rand.NewPCG(1, 2))
	var total float64
	for range e.steps * e.sweeps {
		if err := ctx.Err(); err != nil {
			return err
		}
		random.Shuffle(len(order), func(a, b int) { order[a], order[b] = order[b], order[a] })
		var gain float64
		for _, i := range order {
			y := -1.0
			if p.class[i] == p.positive {
				y = 1
			}
			features, values := p.examples.column(int(i))
			slope := y*(dot(w, features, values)+w[bias]) - 1 + alpha[i]/2
			step := max(-slope/bend[i], -alpha[i])
			if step == 0 {
				continue
			}
			alpha[i], gain = alpha[i]+step, gain-step*(slope+bend[i]*step/2)
			w[bias] += y * step * give[bias]
			for k, j := range features {
				if values == nil {
					w[j] += y * step * give[j]
				} else {
					w[j] += y * step * give[j] * values[k]
				}
			}
		}
		// A pass does far less than a Newton step, so it gets a finer tolerance.
		if total += gain; gain <= e.tolerance*total/200 {
			break
		}
	}
	return nil
}
