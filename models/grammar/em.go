package grammar

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/condense-go/condense/internal/parallel"
	"github.com/condense-go/condense/kernels"
)

// These were tuned on CRAFT's dev trees.
const (
	// startNoise is the standard deviation of the logarithms of the first values, which tells the states apart.
	startNoise = 0.5
	// emRuleBackoff and emWordBackoff are the uses that are added as if the parent's state made no difference.
	emRuleBackoff = 5
	emWordBackoff = 5
)

// leastChance keeps products of values clear of zero, and of the slow numbers just above it.
const leastChance = 1e-8

// em estimates a grammar by expectation maximization, after Matsuzaki, Miyao and Tsujii (2005). Its values are
// probabilities, over the weights that they refine.
//
// A node's inside vector is scaled to sum to 1. Its outside vector is scaled to make the chance of the tree 1.
type em struct {
	*trainer
	// sums holds what each inside vector summed to before.
	sums []float32
	// occupancy is the share of each state among a symbol's nodes.
	occupancy [][]float32
}

func (t *trainer) trainEM(ctx context.Context, states, iterations int, progress func(string)) error {
	e := newEM(t, states)
	for i := range iterations {
		progress(fmt.Sprintf("EM, iteration %d of %d", i+1, iterations))
		if err := e.expect(ctx); err != nil {
			return err
		}
		if err := e.maximize(ctx); err != nil {
			return err
		}
	}
	return nil
}

func newEM(t *trainer, states int) *em {
	r := rand.New(rand.NewPCG(1, 2))
	noise := func(n int) []float32 {
		values := make([]float32, n)
		for i := range values {
			values[i] = float32(math.Exp(startNoise * r.NormFloat64()))
		}
		return values
	}
	for a := range t.symbols {
		s := &t.symbols[a]
		s.states = t.mostStates(a, states)
		s.root.values = ones(s.states)
		s.unseen.values = ones(s.states)
	}
	for i := range t.rules {
		t.rules[i].values = noise(t.size(&t.rules[i]))
	}
	for i, e := range t.emissions {
		t.emissions[i].values = noise(t.symbols[e.symbol].states)
	}
	return &em{trainer: t, sums: make([]float32, len(t.nodes)), occupancy: make([][]float32, len(t.symbols))}
}

// expect runs inside-outside on each tree.
func (e *em) expect(ctx context.Context) error {
	const treesAPiece = 64
	return e.each(ctx, (len(e.roots)+treesAPiece-1)/treesAPiece, func(piece int) {
		first, end := parallel.Bounds(piece, treesAPiece, len(e.roots))
		start := int32(0)
		if first > 0 {
			start = e.roots[first-1] + 1
		}
		children := make([]float32, e.inside.stride*e.inside.stride)
		for _, root := range e.roots[first:end] {
			for node := start; node <= root; node++ {
				e.computeInside(node, children)
			}
			outside := e.outside.at(root)
			copy(outside, e.symbols[e.nodes[root].symbol].root.values)
			scale(outside, 1/dot(outside, e.inside.at(root)))
			for node := root; node >= start; node-- {
				e.passOutside(node, children)
			}
			start = root + 1
		}
	})
}

// computeInside takes memory for the product of the children.
func (e *em) computeInside(node int32, children []float32) {
	n, inside := e.nodes[node], e.inside.at(node)
	clear(inside)
	switch {
	case n.left == none:
		copy(inside, e.emissions[n.production].values)
	case e.rules[n.production].compact:
		parent, left, right := e.factors(&e.rules[n.production])
		addMultiple(inside, parent, dot(left, e.leftInside(node))*dot(right, e.rightInside(node)))
	default:
		tensor := e.rules[n.production].values
		children = children[:len(tensor)/len(inside)]
		clear(children)
		kernels.AddOuter(children, e.leftInside(node), e.rightInside(node))
		addProduct(inside, tensor, children)
	}
	var sum float32
	for _, v := range inside {
		sum += v
	}
	e.sums[node] = sum
	scale(inside, 1/sum)
}

func (e *em) passOutside(node int32, children []float32) {
	n, outside := e.nodes[node], e.outside.at(node)
	scale(outside, 1/e.sums[node])
	if n.left == none {
		return
	}
	r := &e.rules[n.production]
	toLeft, toRight := e.outside.at(n.left), e.outside.at(n.right)
	clear(toLeft)
	clear(toRight)
	if r.compact {
		_, left, right := e.factors(r)
		addMultiple(toLeft, left, 1/dot(left, e.leftInside(node)))
		addMultiple(toRight, right, 1/dot(right, e.rightInside(node)))
		return
	}
	children = children[:len(toLeft)*len(toRight)]
	clear(children)
	kernels.AddRows(children, r.values, outside)
	addProduct(toLeft, children, e.rightInside(node))
	kernels.AddRows(toRight, children, e.leftInside(node))
}

// meanPosterior averages the chances of the states, at the node that relative gives for each of some nodes.
func (e *em) meanPosterior(nodes []int32, relative func(int32) int32) []float32 {
	states := len(e.inside.at(relative(nodes[0])))
	return atLeastChance(mean(nodes, states, func(sum []float32, node int32) {
		node = relative(node)
		inside, factor := e.inside.at(node), e.sums[node]
		for i, v := range e.outside.at(node) {
			sum[i] += v * inside[i] * factor
		}
	}))
}

func atLeastChance(chances []float32) []float32 {
	for i, p := range chances {
		if !(p > leastChance) {
			chances[i] = leastChance
		}
	}
	return chances
}

func itself(node int32) int32 { return node }

func (e *em) maximize(ctx context.Context) error {
	roots := e.rootsBySymbol()
	err := e.each(ctx, len(e.symbols), func(a int) {
		e.occupancy[a] = e.meanPosterior(e.ofSymbol[a], itself)
		if len(roots[a]) > 0 {
			e.symbols[a].root.values = e.meanPosterior(roots[a], itself)
		}
	})
	if err != nil {
		return err
	}
	if err := e.each(ctx, len(e.emissions), e.maximizeEmission); err != nil {
		return err
	}
	return e.each(ctx, len(e.rules), e.maximizeRule)
}

// condition turns joint chances, with a row for each state of a symbol, into chances given that state. It mixes
// them, by a share, with those of any state.
func (e *em) condition(joint []float32, symbol int32, share float64) []float32 {
	occupancy := e.occupancy[symbol]
	marginal := make([]float32, len(joint)/len(occupancy))
	kernels.AddRows(marginal, joint, ones(len(occupancy)))
	for i, p := range occupancy {
		row := joint[i*len(marginal):][:len(marginal)]
		scale(row, float32(share)/p)
		addMultiple(row, marginal, float32(1-share))
	}
	return atLeastChance(joint)
}

func (e *em) maximizeEmission(i int) {
	word, nodes := &e.emissions[i], e.ofEmission[i]
	uses := float64(len(nodes))
	word.values = e.condition(e.meanPosterior(nodes, itself), word.symbol, e.seenShare(word)*uses/(uses+emWordBackoff))
}

func (e *em) maximizeRule(i int) {
	r, nodes := &e.rules[i], e.ofRule[i]
	share := float64(len(nodes)) / (float64(len(nodes)) + emRuleBackoff)
	if r.compact {
		r.values = slices.Concat(
			e.condition(e.meanPosterior(nodes, itself), r.parent, share),
			e.meanPosterior(nodes, func(node int32) int32 { return e.nodes[node].left }),
			e.meanPosterior(nodes, func(node int32) int32 { return e.nodes[node].right }),
		)
		return
	}
	joint := e.thirdMoment(i)
	for k, v := range r.values {
		joint[k] *= v
	}
	r.values = e.condition(joint, r.parent, share)
}
