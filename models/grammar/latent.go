package grammar

import (
	"context"
	"iter"
	"math"
	"slices"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/kernels"
)

// latent runs inside-outside with vectors over a forest. An inside vector is relative to the plain PCFG's inside
// probability, so an edge counts by its share.
type latent struct {
	forest
	// Item i's vectors start at offsets[i].
	offsets           []int
	insides, outsides []float32
	// exponents holds the power of 2 that was taken out of each inside vector, and so out of its edges' shares.
	exponents []int
	// marginals holds each item's inside·outside, all up to one factor.
	marginals []float64

	children, scaled []float32
}

func (l *latent) insideOf(i int32) []float32 { return l.insides[l.offsets[i]:l.offsets[i+1]] }

func (l *latent) outsideOf(i int32) []float32 { return l.outsides[l.offsets[i]:l.offsets[i+1]] }

// itemsBetweenChecks take a few milliseconds.
const itemsBetweenChecks = 1 << 10

// refine sets the marginals. It changes the shares of the edges.
func (l *latent) refine(ctx context.Context) error {
	l.offsets = append(l.offsets[:0], 0)
	for i, it := range l.items {
		l.offsets = append(l.offsets, l.offsets[i]+l.symbols[it.symbol].states)
	}
	grow.Zeroed(&l.insides, l.offsets[len(l.items)])
	grow.Zeroed(&l.outsides, len(l.insides))
	grow.Zeroed(&l.exponents, len(l.items))
	grow.To(&l.marginals, len(l.items))
	for n, i := range slices.Backward(l.topDown) {
		if n%itemsBetweenChecks == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		l.computeInside(i)
	}
	l.startOutside()
	for n, i := range l.topDown {
		if n%itemsBetweenChecks == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		l.marginals[i] = float64(dot(l.insideOf(i), l.outsideOf(i)))
		for edges := range byRule(l.edges[l.items[i].from:l.items[i].to]) {
			l.passOutside(l.outsideOf(i), edges)
		}
	}
	return nil
}

// byRule yields the runs of edges that have the same rule.
func byRule(edges []edge) iter.Seq[[]edge] {
	return func(yield func([]edge) bool) {
		for start, end := 0, 0; start < len(edges); start = end {
			for end < len(edges) && edges[end].rule == edges[start].rule {
				end++
			}
			if !yield(edges[start:end]) {
				return
			}
		}
	}
}

func (l *latent) computeInside(i int32) {
	it, inside := l.items[i], l.insideOf(i)
	if it.width == 1 {
		choices := l.choices[it.start]
		copy(inside, choices[slices.IndexFunc(choices, func(c choice) bool { return c.symbol == it.symbol })].values)
		return
	}
	edges := l.edges[it.from:it.to]
	common := math.MinInt32 / 4
	for _, e := range edges {
		common = max(common, l.exponents[e.left]+l.exponents[e.right])
	}
	for k, e := range edges {
		edges[k].share *= powerOfTwo(l.exponents[e.left] + l.exponents[e.right] - common)
	}
	for ofRule := range byRule(edges) {
		l.addInside(inside, ofRule)
	}
	_, exponent := math.Frexp(float64(largestMagnitude(inside)))
	l.exponents[i] = common + exponent
	scale(inside, powerOfTwo(-exponent))
	for k := range edges {
		edges[k].share *= powerOfTwo(-exponent)
	}
}

// powerOfTwo saturates, and so stays a normal float32.
func powerOfTwo(exponent int) float32 {
	const bias, fractionBits = 127, 23
	return math.Float32frombits(uint32(min(max(exponent+bias, 1), 2*bias)) << fractionBits)
}

// addInside adds the edges of one rule to their parent's vector. The children's outer products are summed first,
// so that the tensor is applied once.
func (l *latent) addInside(inside []float32, edges []edge) {
	r := &l.rules[edges[0].rule]
	if r.compact {
		parent, left, right := l.factors(r)
		var sum float32
		for _, e := range edges {
			sum += e.share * dot(left, l.insideOf(e.left)) * dot(right, l.insideOf(e.right))
		}
		addMultiple(inside, parent, sum)
		return
	}
	children := grow.Zeroed(&l.children, len(r.values)/len(inside))
	for _, e := range edges {
		kernels.AddOuter(children, l.scaledInside(e.left, e.share), l.insideOf(e.right))
	}
	addProduct(inside, r.values, children)
}

func (l *latent) scaledInside(i int32, factor float32) []float32 {
	l.scaled = append(l.scaled[:0], l.insideOf(i)...)
	scale(l.scaled, factor)
	return l.scaled
}

// startOutside gives the roots their outside vectors.
func (l *latent) startOutside() {
	common := math.MinInt32
	for _, i := range l.roots {
		common = max(common, l.exponents[i])
	}
	for _, i := range l.roots {
		share := float32(l.items[i].posterior) * powerOfTwo(l.exponents[i]-common)
		addMultiple(l.outsideOf(i), l.symbols[l.items[i].symbol].root.values, share)
	}
}

// passOutside hands a parent's outside vector down the edges of one rule.
func (l *latent) passOutside(outside []float32, edges []edge) {
	r := &l.rules[edges[0].rule]
	if r.compact {
		parent, left, right := l.factors(r)
		above := dot(outside, parent)
		for _, e := range edges {
			addMultiple(l.outsideOf(e.left), left, e.share*above*dot(right, l.insideOf(e.right)))
			addMultiple(l.outsideOf(e.right), right, e.share*above*dot(left, l.insideOf(e.left)))
		}
		return
	}
	children := grow.Zeroed(&l.children, len(r.values)/len(outside))
	kernels.AddRows(children, r.values, outside)
	for _, e := range edges {
		addProduct(l.outsideOf(e.left), children, l.scaledInside(e.right, e.share))
		kernels.AddRows(l.outsideOf(e.right), children, l.scaledInside(e.left, e.share))
	}
}
