package score

import (
	"context"
	"sort"

	"github.com/condense-go/condense/quant/internal/extended"
	"github.com/condense-go/condense/quant/internal/points"
)

// leafSize is the number of points in a leaf; the last leaf also takes the remainder. Smaller leaves
// would take more memory, and larger ones leave more points to be summed one by one.
const leafSize = 128

// node is a node of a segment tree over the points. The nodes are numbered in pre-order.
type node struct {
	at     int
	lo, hi int // its points
}

func (d *Data) root() node { return node{0, 0, len(d.x)} }

func (n node) leaves() int { return max((n.hi-n.lo)/leafSize, 1) }

// nodes counts n and all below it.
func (n node) nodes() int { return 2*n.leaves() - 1 }

func (n node) isLeaf() bool { return n.leaves() == 1 }

func (n node) children() (left, right node) {
	left = node{n.at + 1, n.lo, n.lo + n.leaves()/2*leafSize}
	return left, node{left.at + left.nodes(), left.hi, n.hi}
}

// summarise sets the spreads of n and all below it, in O(n) time, unless ctx ends first.
func (d *Data) summarise(ctx context.Context, n node) error {
	if n.isLeaf() {
		d.spreads[n.at] = points.SpreadOf(d.x[n.lo:n.hi], d.w[n.lo:n.hi])
		return ctx.Err()
	}
	left, right := n.children()
	for _, child := range []node{left, right} {
		if err := d.summarise(ctx, child); err != nil {
			return err
		}
	}
	d.spreads[n.at] = merge(d.spreads[left.at], d.spreads[right.at])
	return nil
}

// spread measures the points of n from lo up to hi, of which there are some. It reads O(log n)
// nodes, and the points of at most two leaves.
func (d *Data) spread(n node, lo, hi int) points.Spread {
	switch {
	case lo == n.lo && hi == n.hi:
		return d.spreads[n.at]
	case n.isLeaf():
		return points.SpreadOf(d.x[lo:hi], d.w[lo:hi])
	}
	left, right := n.children()
	switch {
	case hi <= left.hi:
		return d.spread(left, lo, hi)
	case lo >= right.lo:
		return d.spread(right, lo, hi)
	}
	return merge(d.spread(left, lo, left.hi), d.spread(right, right.lo, hi))
}

// merge is the pairwise update of Chan, Golub and LeVeque, which adds up terms that are never negative.
// Of the two anchors it keeps the one nearer to the mean, so that little cancels in a later distance.
func merge(a, b points.Spread) points.Spread {
	weight := a.Weight + b.Weight
	shareA := extended.Of(a.Weight).Over(extended.Of(weight))
	shareB := extended.Of(b.Weight).Over(extended.Of(weight))
	apart := minus(meanFrom(a.Anchor, b), a.Shift)
	between := apart.Times(apart).Times(shareA).Times(extended.Of(b.Weight))

	merged := points.Spread{Weight: weight, Scatter: a.Scatter.Plus(b.Scatter).Plus(between)}
	fromA := a.Shift.Plus(apart.Times(shareB))
	fromB := minus(b.Shift, apart.Times(shareA))
	if fromA.IsZero() || !fromB.IsZero() && fromA.Exponent() <= fromB.Exponent() {
		merged.Anchor, merged.Shift = a.Anchor, fromA
	} else {
		merged.Anchor, merged.Shift = b.Anchor, fromB
	}
	return merged
}

// meanFrom returns the mean of s less origin.
func meanFrom(origin float64, s points.Spread) extended.Float {
	distance := extended.Distance(origin, s.Anchor)
	if s.Anchor < origin {
		return minus(s.Shift, distance)
	}
	return s.Shift.Plus(distance)
}

func minus(a, b extended.Float) extended.Float { return a.Plus(b.Times(extended.Of(-1))) }

// cluster is the points that have one code.
type cluster struct {
	code, lo, hi int
	points.Spread
}

// eachCluster visits the clusters that have points, in order.
func (d *Data) eachCluster(thresholds []float64, visit func(cluster)) {
	for code, lo := 0, 0; lo < len(d.x); code++ {
		hi := len(d.x)
		if code < len(thresholds) {
			hi = lo + sort.Search(hi-lo, func(i int) bool { return d.x[lo+i] > thresholds[code] })
		}
		if hi > lo {
			visit(cluster{code, lo, hi, d.spread(d.root(), lo, hi)})
		}
		lo = hi
	}
}
