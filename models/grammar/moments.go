package grammar

import (
	"context"
	"slices"

	"github.com/condense-go/condense/internal/parallel"
	"github.com/condense-go/condense/kernels"
)

// trainer is what both methods work on. Each gives every node two vectors, and averages their products.
type trainer struct {
	*counted
	threads int
	// inside is a node's vector that tells of what it covers, and outside the one that tells of the rest of its tree.
	inside, outside nodeVectors
}

// nodeVectors has room for the same number of states at every node.
type nodeVectors struct {
	*counted
	stride int
	values []float32
}

func newTrainer(c *counted, states, threads int) *trainer {
	t := &trainer{counted: c, threads: threads}
	t.inside = nodeVectors{c, states, make([]float32, len(c.nodes)*states)}
	t.outside = nodeVectors{c, states, make([]float32, len(c.nodes)*states)}
	return t
}

func (v *nodeVectors) at(node int32) []float32 {
	return v.values[int(node)*v.stride:][:v.symbols[v.nodes[node].symbol].states]
}

// each runs a step for each of n things, on all threads.
func (t *trainer) each(ctx context.Context, n int, step func(i int)) error {
	return parallel.For(ctx, t.threads, n, func(_, i int) error {
		step(i)
		return nil
	})
}

// mean averages a term of some size over nodes. add adds a node's term to a sum.
func mean(nodes []int32, size int, add func(sum []float32, node int32)) []float32 {
	const run = 1 << 10 // terms that float32 adds with little loss
	total, sum := make([]float64, size), make([]float32, size)
	for part := range slices.Chunk(nodes, run) {
		clear(sum)
		for _, node := range part {
			add(sum, node)
		}
		for i, v := range sum {
			total[i] += float64(v)
		}
	}
	for i, v := range total {
		sum[i] = float32(v / float64(len(nodes)))
	}
	return sum
}

// meanVector averages the vectors of some nodes, of which there is at least one.
func meanVector(nodes []int32, vector func(node int32) []float32) []float32 {
	return mean(nodes, len(vector(nodes[0])), func(sum []float32, node int32) { addMultiple(sum, vector(node), 1) })
}

func (t *trainer) leftInside(node int32) []float32 { return t.inside.at(t.nodes[node].left) }

func (t *trainer) rightInside(node int32) []float32 { return t.inside.at(t.nodes[node].right) }

// thirdMoment is the mean, over a rule's uses, of the parent's outside ⊗ the left child's inside ⊗ the right child's.
func (t *trainer) thirdMoment(rule int) []float32 {
	parent, left, right := t.shape(&t.rules[rule])
	children := make([]float32, left*right)
	return mean(t.ofRule[rule], parent*left*right, func(sum []float32, node int32) {
		clear(children)
		kernels.AddOuter(children, t.leftInside(node), t.rightInside(node))
		kernels.AddOuter(sum, t.outside.at(node), children)
	})
}

// rootsBySymbol lists the roots that each symbol has.
func (t *trainer) rootsBySymbol() [][]int32 {
	roots := make([][]int32, len(t.symbols))
	for _, root := range t.roots {
		roots[t.nodes[root].symbol] = append(roots[t.nodes[root].symbol], root)
	}
	return roots
}
