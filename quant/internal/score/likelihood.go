package score

import (
	"context"
	"math"
)

const (
	// A component this far below another in log density adds nothing to it: e⁻⁴⁰ is below 2⁻⁵³.
	negligible = 40
	// reach is the radius of a disc that holds the Bernstein ellipse of ρ = 11: just over (ρ + 1/ρ)/2.
	// That is the least whole ρ for which the bound of [isSmooth] is below 2⁻⁵³.
	reach = 5.6
	// A node over this many deviations from its leading component is summed point by point. Nearer,
	// the log densities that [isSmooth] compares are good to 2⁻³⁰.
	farthest = 1 << 10
	// maxDepth is more than that of a tree over 2³¹ points.
	maxDepth = 32
)

// term is a component on one node. At t in [−1, 1], its standard score is centre + t·radius.
type term struct {
	*component
	centre, radius float64
	least, most    float64 // of its log density
}

func termOf(c *component, first, last float64) term {
	from, to := c.standardise(first), c.standardise(last)
	nearest := min(max(from, 0), to)
	return term{
		component: c, centre: (from + to) / 2, radius: (to - from) / 2,
		least: c.logDensity(max(-from, to)), most: c.logDensity(nearest),
	}
}

// likelihood sums a mixture's log density over the points, each times its share of the weight.
type likelihood struct {
	*Data
	ctx   context.Context
	terms [maxDepth][]term // of the current node at each depth
	logs  []float64
}

// logLikelihood takes O(k) nodes on smooth data, and at worst every point.
func (d *Data) logLikelihood(ctx context.Context, mixture []component) (float64, error) {
	if d.rules == nil && len(d.x) >= leafSize {
		d.rules = make([]rule, d.root().nodes())
		if err := d.anterpolate(ctx, d.root()); err != nil {
			d.rules = nil
			return 0, err
		}
	}
	all := make([]term, len(mixture))
	for i := range mixture {
		all[i].component = &mixture[i]
	}
	l := likelihood{Data: d, ctx: ctx}
	sum := l.sum(d.root(), 0, all)
	return sum, ctx.Err()
}

// sum is the part of n, given the terms of its parent. Once the context has ended, it is 0.
func (l *likelihood) sum(n node, depth int, parent []term) float64 {
	if l.ctx.Err() != nil {
		return 0
	}
	terms := narrow(l.terms[depth][:0], parent, l.x[n.lo], l.x[n.hi-1])
	l.terms[depth] = terms
	switch {
	case l.rules != nil && isSmooth(terms):
		return l.sumByRule(&l.rules[n.at], terms)
	case n.isLeaf():
		return l.sumPoints(n, terms)
	}
	left, right := n.children()
	return l.sum(left, depth+1, terms) + l.sum(right, depth+1, terms)
}

// narrow returns, in the empty dst, the terms that add to the density anywhere from first to last.
func narrow(dst, terms []term, first, last float64) []term {
	floor := math.Inf(-1)
	for i := range terms {
		dst = append(dst, termOf(terms[i].component, first, last))
		floor = max(floor, dst[i].least)
	}
	kept := dst[:0]
	for _, t := range dst {
		if t.most >= floor-negligible {
			kept = append(kept, t)
		}
	}
	return kept
}

// isSmooth reports whether the interpolant at the Chebyshev points is proved to be within 2⁻⁵³ of the
// log density on the whole node.
//
// Take out the log density of the term that leads at t = 0: a quadratic, which is interpolated exactly. That
// leaves a constant and g(t) = ln Σ p·exp(α·t + β·t²), where the p are the terms' shares of the density
// at 0. For complex |t| ≤ reach, the sum is within Σ p·(exp(|α|·reach + |β|·reach²) − 1) of 1. If that is at
// most ½, then g is analytic there and |g| ≤ M = ln 2. By Bernstein's theorem the interpolant then errs by at
// most 4·M/((ρ−1)·ρ^(order−1)), which is 7·10⁻¹⁷.
func isSmooth(terms []term) bool {
	lead, top := &terms[0], math.Inf(-1)
	for i := range terms {
		height := terms[i].logDensity(terms[i].centre)
		if height > top {
			lead, top = &terms[i], height
		}
	}
	// A rule's rounding is in proportion to the greatest log density on the node. Within a deviation
	// of its centre, that is of the order of each point's own, however unequal their weights.
	isNear := lead.radius <= 1 && math.Abs(lead.centre) <= farthest
	if !isNear {
		return false
	}
	density, bound := 0.0, 0.0
	for i := range terms {
		t := &terms[i]
		alpha := lead.centre*lead.radius - t.centre*t.radius
		beta := (lead.radius*lead.radius - t.radius*t.radius) / 2
		logShare := t.logDensity(t.centre) - top
		density += math.Exp(logShare)
		bound += math.Exp(logShare + math.Abs(alpha)*reach + math.Abs(beta)*reach*reach)
	}
	return bound-density <= density/2 // false for a NaN
}

func (l *likelihood) sumByRule(r *rule, terms []term) (sum float64) {
	for i, w := range r {
		logs := l.logs[:0]
		for j := range terms {
			t := &terms[j]
			logs = append(logs, t.logDensity(t.centre+t.radius*abscissas[i]))
		}
		l.logs = logs
		sum += w * logSumExp(logs)
	}
	return sum
}

func (l *likelihood) sumPoints(n node, terms []term) (sum float64) {
	for i := n.lo; i < n.hi; i++ {
		logs := l.logs[:0]
		for j := range terms {
			t := &terms[j]
			logs = append(logs, t.logDensity(t.standardise(l.x[i])))
		}
		l.logs = logs
		sum += l.share.Of(l.w[i]) * logSumExp(logs)
	}
	return sum
}

// logSumExp returns ln Σ exp(logs), with the greatest taken out so that nothing overflows.
func logSumExp(logs []float64) float64 {
	greatest := 0
	for i, l := range logs {
		if l > logs[greatest] {
			greatest = i
		}
	}
	top, sum := logs[greatest], 1.0
	for i, l := range logs {
		if i != greatest && l-top > -negligible {
			sum += math.Exp(l - top)
		}
	}
	return top + math.Log(sum)
}
