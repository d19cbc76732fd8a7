package score

import (
	"context"
	"math"

	"github.com/condense-go/condense/quant/internal/points"
)

// order is the number of Chebyshev points in a rule. With more, a rule would serve wider nodes, and
// take longer to make. [reach] follows from it.
const order = 16

// A rule is a quadrature rule for the points of a node, whose span is mapped onto [−1, 1]. It has a weight
// for each Chebyshev point, and sums any polynomial of degree below order as the node's points do.
// Making it is the anterpolation of the black-box fast multipole method.
type rule [order]float64

// chebyshev[m][i] is the Chebyshev polynomial T_m at point i, a root of T_order.
var chebyshev = func() (table [order][order]float64) {
	for m := range table {
		for i := range table[m] {
			// A whole turn is taken out before the angle is rounded.
			table[m][i] = math.Cos(float64(m*(2*i+1)%(4*order)) * math.Pi / (2 * order))
		}
	}
	return table
}()

// abscissas are the Chebyshev points, since T_1(t) = t.
var abscissas = &chebyshev[1]

// moments are the sums of w·T_m(t) over points t of weight w.
type moments [order]float64

// add takes in a point, by the recurrence T_m+2 = 2·T_2·T_m − T_m−2, where T_−m is T_m. Unlike the
// usual one, it makes two chains that the processor can overlap.
func (s *moments) add(t, w float64) {
	second := 2*t*t - 1
	even, evenBefore := w, w*second
	odd, oddBefore := w*t, w*t
	for m := 0; m < order; m += 2 {
		s[m] += even
		s[m+1] += odd
		even, evenBefore = 2*second*even-evenBefore, even
		odd, oddBefore = 2*second*odd-oddBefore, odd
	}
}

// rule is a discrete cosine transform of the moments.
func (s *moments) rule() (r rule) {
	for i := range r {
		sum := s[0] / 2
		for m := 1; m < order; m++ {
			sum += s[m] * chebyshev[m][i]
		}
		r[i] = sum * 2 / order
	}
	return r
}

// interval maps the span of a node onto [−1, 1], at any scale.
type interval struct {
	first   float64
	scale   points.Scaler
	stretch float64
}

// intervalOf takes a node of several points.
func (d *Data) intervalOf(n node) interval {
	first, last := d.x[n.lo], d.x[n.hi-1]
	scale := points.By(-points.Exponent(last - first))
	return interval{first, scale, 2 / scale.Gap(first, last)}
}

func (in *interval) at(v float64) float64 { return in.scale.Gap(in.first, v)*in.stretch - 1 }

// anterpolate sets the rules of n and all below it, in O(order·n) time, unless ctx ends first.
// A child's rule stands in for its points, as it sums every T_m of its parent exactly.
func (d *Data) anterpolate(ctx context.Context, n node) error {
	var sums moments
	span := d.intervalOf(n)
	if n.isLeaf() {
		for i := n.lo; i < n.hi; i++ {
			sums.add(span.at(d.x[i]), d.share.Of(d.w[i]))
		}
		d.rules[n.at] = sums.rule()
		return ctx.Err()
	}
	left, right := n.children()
	for _, child := range []node{left, right} {
		if err := d.anterpolate(ctx, child); err != nil {
			return err
		}
		first, last := span.at(d.x[child.lo]), span.at(d.x[child.hi-1])
		for i, w := range &d.rules[child.at] {
			sums.add((first+last)/2+(last-first)/2*abscissas[i], w)
		}
	}
	d.rules[n.at] = sums.rule()
	return nil
}
