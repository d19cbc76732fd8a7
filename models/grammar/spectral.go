package grammar

import (
	"context"
	"math"
	"slices"

	"github.com/condense-go/condense/kernels"
)

// These say how many uses it takes before an estimate counts as much as what it backs off to. They were tuned on
// CRAFT's dev trees.
const (
	// ruleBackoff is compared with the square root of a rule's uses.
	ruleBackoff = 30
	// compactBackoff is for the vectors of a compact rule, and wordBackoff for that of an emission.
	compactBackoff = 8
	wordBackoff    = 12
)

// spectral estimates a grammar by the method of moments, after Cohen, Stratos, Collins, Foster and Ungar (2012, 2013).
// The estimate tends to the true parameters up to a linear map for each symbol, and these cancel in a tree.
type spectral struct {
	*trainer
	// meanInside and meanOutside are those of each symbol.
	meanInside, meanOutside [][]float32
}

func (t *trainer) trainSpectral(ctx context.Context, states int) error {
	if err := t.project(ctx, states); err != nil {
		return err
	}
	s := spectral{trainer: t}
	for a, roots := range t.rootsBySymbol() {
		s.meanInside = append(s.meanInside, meanVector(t.ofSymbol[a], t.inside.at))
		s.meanOutside = append(s.meanOutside, meanVector(t.ofSymbol[a], t.outside.at))
		if len(roots) > 0 {
			t.symbols[a].root.values = meanVector(roots, t.inside.at)
		}
		if t.isPreterminal(int32(a)) {
			t.symbols[a].unseen.values = s.meanOutside[a]
		}
	}
	if err := t.each(ctx, len(t.emissions), s.estimateEmission); err != nil {
		return err
	}
	return t.each(ctx, len(t.rules), s.estimateRule)
}

// mix returns share·x + (1 − share)·rest.
func mix(share float64, x, rest []float32) []float32 {
	mixed := slices.Clone(x)
	scale(mixed, float32(share))
	addMultiple(mixed, rest, float32(1-share))
	return mixed
}

func (s spectral) estimateEmission(i int) {
	e, uses := &s.emissions[i], float64(len(s.ofEmission[i]))
	share := s.seenShare(e) * uses / (uses + wordBackoff)
	e.values = mix(share, meanVector(s.ofEmission[i], s.outside.at), s.meanOutside[e.symbol])
}

// estimateRule backs off from the third moment to products of lower ones, and at last to the means of the symbols.
func (s spectral) estimateRule(i int) {
	r, nodes := &s.rules[i], s.ofRule[i]
	uses := float64(len(nodes))
	parent := meanVector(nodes, s.outside.at)
	left := meanVector(nodes, s.leftInside)
	right := meanVector(nodes, s.rightInside)
	if r.compact {
		share := uses / (uses + compactBackoff)
		r.values = slices.Concat(
			mix(share, parent, s.meanOutside[r.parent]),
			mix(share, left, s.meanInside[r.left]),
			mix(share, right, s.meanInside[r.right]),
		)
		return
	}
	share := math.Sqrt(uses) / (math.Sqrt(uses) + ruleBackoff)
	r.values = outer(s.meanOutside[r.parent], outer(s.meanInside[r.left], s.meanInside[r.right]))
	r.values = mix(share, outer(parent, outer(left, right)), r.values)
	r.values = mix(share, s.fromPairs(nodes, parent, left, right), r.values)
	r.values = mix(share, s.thirdMoment(i), r.values)
}

func outer(x, y []float32) []float32 {
	product := make([]float32, len(x)*len(y))
	kernels.AddOuter(product, x, y)
	return product
}

// fromPairs averages the three ways to multiply the joint mean of two of a rule's vectors by the mean of the third.
func (s spectral) fromPairs(nodes []int32, parent, left, right []float32) []float32 {
	joint := func(x, y func(int32) []float32, size int) []float32 {
		return mean(nodes, size, func(sum []float32, node int32) { kernels.AddOuter(sum, x(node), y(node)) })
	}
	tensor := outer(parent, joint(s.leftInside, s.rightInside, len(left)*len(right)))
	kernels.AddOuter(tensor, joint(s.outside.at, s.leftInside, len(parent)*len(left)), right)
	withRight := joint(s.outside.at, s.rightInside, len(parent)*len(right))
	for i := range parent {
		size := len(left) * len(right)
		kernels.AddOuter(tensor[i*size:][:size], left, withRight[i*len(right):][:len(right)])
	}
	scale(tensor, 1.0/3)
	return tensor
}
