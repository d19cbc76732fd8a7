package linear

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/condense-go/condense/solver"
)

// problem is the objective of one output, with x an example and y its sign:
//
//	Σ loss(y·(x·(w − prior) + bias)/scale) + Σ ridge[j]/2·(w[j] − prior[j])² + l1·Σ |w[j]|/unit[j]
//
// The bias is the last of the weights. A plain classifier has no prior,
// and its scale and units are 1.
type problem struct {
	*matrix
	loss         loss
	positive     int32
	ridge, prior []float64
	unit         []float64 // nil if all are 1
	l1, scale    float64
}

// l1At returns the factor of |w[j]|.
func (p *problem) l1At(j int) float64 {
	switch {
	case j == len(p.keys):
		return 0
	case p.unit == nil:
		return p.l1
	}
	return p.l1 / p.unit[j]
}

// addWeight adds to the scores z what a change of weight j does to them.
func (p *problem) addWeight(z []float64, j int, change float64) {
	if j < len(p.keys) {
		p.addColumn(z, j, change/p.scale)
		return
	}
	for i, change := 0, change/p.scale; i < len(z); i++ {
		z[i] += change
	}
}

// correlate is the transpose of addWeight: it turns slopes in the scores into
// the slope in weight j.
func (p *problem) correlate(slope []float64, j int) (sum float64) {
	if j < len(p.keys) {
		rows, values := p.column(j)
		return dot(slope, rows, values) / p.scale
	}
	for _, s := range slope {
		sum += s
	}
	return sum / p.scale
}

// effort says when minimize stops: after so many Newton steps, of so many
// sweeps each, or at a step that gains less than a share of the objective.
type effort struct {
	steps, sweeps int
	tolerance     float64
}

// newton minimises a problem by Newton's method: each step roughly minimises a
// quadratic model of the loss, then searches along that line. It is scratch
// memory that serves one problem after another.
type newton struct {
	*problem
	// Of each example: its sign, its score, and the loss's derivatives there.
	y, z, slope, bend []float64
	// shift is the change of z in a full step, and trial a point on the way.
	shift, trial []float64
	open         []coordinate
	vectors      []float64
	blocks       []int
	random       *rand.Rand
}

// coordinate is a weight that may move. Its ridge and the solver's penalty
// add up to pull/2·(w − centre)².
type coordinate struct {
	column         int
	pull, centre   float64
	bend, from, to float64
}

// curvature has a floor, which bounds a step where the loss is flat and there is no ridge.
func (c *coordinate) curvature() float64 { return max(c.bend+c.pull, 1e-12) }

// start computes the scores of w, and the loss with its derivatives.
func (n *newton) start(p *problem, w []float64) (loss float64) {
	if n.problem = p; len(n.y) != len(p.class) {
		for _, v := range []*[]float64{&n.y, &n.z, &n.slope, &n.bend, &n.shift, &n.trial} {
			*v = make([]float64, len(p.class))
		}
	}
	n.random = rand.New(rand.NewPCG(1, 2))
	for i, c := range p.class {
		if n.y[i], n.z[i] = -1, w[len(p.keys)]/p.scale; c == p.positive {
			n.y[i] = 1
		}
	}
	for j := range p.keys {
		if d := w[j] - p.prior[j]; d != 0 {
			p.addWeight(n.z, j, d)
		}
	}
	return p.loss.expand(n.slope, n.bend, n.y, n.z)
}

// minimize moves w towards the minimum of the problem plus the penalty.
func (n *newton) minimize(ctx context.Context, p *problem, w []float64, penalty solver.Penalty, e effort) error {
	loss := n.start(p, w)
	n.openCoordinates(w, penalty)
	objective := loss + n.regulariser(0)
	if p.l1 > 0 {
		e.tolerance /= 20 // which weights are zero is settled late
	}
	for range e.steps {
		if err := n.findDirection(ctx, e); err != nil {
			return err
		}
		lower := n.searchLine(objective)
		if objective-lower <= e.tolerance*objective {
			break
		}
		objective = lower
	}
	for _, c := range n.open {
		w[c.column] = c.from
	}
	return nil
}

func (n *newton) openCoordinates(w []float64, penalty solver.Penalty) {
	if n.open = n.open[:0]; cap(n.open) < len(w) {
		n.open = make([]coordinate, 0, len(w))
	}
	for j, v := range w {
		pull, centre := n.ridge[j], n.prior[j]
		if penalty.Rho != nil {
			if penalty.Fixed[j] {
				continue
			}
			if rho := penalty.Rho[j]; rho > 0 {
				pull += rho
				centre += rho / pull * (penalty.Target[j] - centre)
			}
		}
		n.open = append(n.open, coordinate{column: j, pull: pull, centre: centre, from: v, to: v})
	}
}

// lossBend returns the second derivative of the loss in one weight.
func (n *newton) lossBend(j int) float64 {
	var sum float64
	if j == len(n.keys) {
		for _, b := range n.bend {
			sum += b
		}
	} else {
		rows, values := n.column(j)
		sum = dotSquares(n.bend, rows, values)
	}
	return sum / (n.scale * n.scale)
}

// findDirection sets each coordinate's to, and shift. It uses up slope.
func (n *newton) findDirection(ctx context.Context, e effort) error {
	for k := range n.open {
		n.open[k].bend = n.lossBend(n.open[k].column)
	}
	clear(n.shift)
	if n.l1 > 0 || n.loss == squared {
		return n.descend(ctx, e)
	}
	return n.conjugateGradients(ctx, e)
}

// regulariser returns all terms but the loss, a share of the way along the step.
func (n *newton) regulariser(share float64) float64 {
	var sum float64
	for k := range n.open {
		c := &n.open[k]
		v := c.from + share*(c.to-c.from)
		sum += c.pull / 2 * (v - c.centre) * (v - c.centre)
		if n.l1 > 0 {
			sum += n.l1At(c.column) * math.Abs(v)
		}
	}
	return sum
}

// searchLine halves the step until the objective falls, takes it, and returns
// the new objective, which is the old one if no step helps.
func (n *newton) searchLine(objective float64) float64 {
	for share := 1.0; share > 1e-15; share /= 2 {
		for i, z := range n.z {
			n.trial[i] = z + share*n.shift[i]
		}
		lower := n.loss.expand(n.slope, n.bend, n.y, n.trial) + n.regulariser(share)
		if lower <= objective {
			n.z, n.trial = n.trial, n.z
			for k := range n.open {
				c := &n.open[k]
				c.from += share * (c.to - c.from)
				c.to = c.from
			}
			return lower
		}
	}
	return objective
}
