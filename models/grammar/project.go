package grammar

import (
	"context"

	"github.com/condense-go/condense/internal/parallel"
	"github.com/condense-go/condense/models/internal/svd"
)

// project chooses each symbol's states, and gives its nodes their vectors.
func (t *trainer) project(ctx context.Context, states int) error {
	return parallel.For(ctx, t.threads, len(t.symbols), func(_, symbol int) error {
		return t.projectSymbol(ctx, symbol, t.mostStates(symbol, states))
	})
}

// projectSymbol factors Ω = mean(φψᵀ) ≈ U·diag(σ)·Vᵀ, for inside features φ and outside features ψ. A node's inside
// vector is then Uᵀφ, and its outside vector Vᵀψ/σ.
func (t *trainer) projectSymbol(ctx context.Context, symbol, states int) error {
	nodes := t.ofSymbol[symbol]
	if states == 1 {
		t.projectOnConstant(nodes)
		return nil
	}
	phi, psi := newFeatures(nodes, t.insideFeatures), newFeatures(nodes, t.outsideFeatures)
	omega := crossMoment(phi, psi, len(nodes))
	factors, err := svd.Truncated(ctx, omega, svd.Settings{Rank: states, Spare: 10, Iterations: 2, Threads: 1})
	if err != nil {
		return err
	}
	states = len(factors.Values)
	if states <= 1 {
		t.projectOnConstant(nodes)
		return nil
	}
	t.symbols[symbol].states = states
	u := omega.Times(factors.V, states)
	divideColumns(u, factors.Values)
	divideColumns(factors.V, factors.Values)
	for i, node := range nodes {
		phi.addProjection(t.inside.at(node), u, i)
		psi.addProjection(t.outside.at(node), factors.V, i)
	}
	return nil
}

// projectOnConstant makes a symbol of one state the same as in the plain PCFG.
func (t *trainer) projectOnConstant(nodes []int32) {
	for _, node := range nodes {
		t.inside.at(node)[0] = 1
		t.outside.at(node)[0] = 1
	}
}

func divideColumns(matrix []float32, divisors []float64) {
	for i := range matrix {
		matrix[i] /= float32(divisors[i%len(divisors)])
	}
}

// addProjection adds to dst the product of node i's features and a matrix that has a row for each feature.
func (f *features) addProjection(dst, matrix []float32, i int) {
	for _, id := range f.of(i) {
		addMultiple(dst, matrix[int(id)*len(dst):], f.values[id])
	}
}

// crossMoment returns the mean of φψᵀ over so many nodes.
func crossMoment(phi, psi *features, nodes int) *svd.Sparse {
	having := make([][]int32, len(phi.values))
	for i, id := range phi.ids {
		having[id] = append(having[id], int32(i/phi.perNode))
	}
	omega := &svd.Sparse{Columns: len(psi.values)}
	together := make([]int32, omega.Columns)
	for row, rowNodes := range having {
		start := len(omega.Indexes)
		for _, i := range rowNodes {
			for _, column := range psi.of(int(i)) {
				if together[column] == 0 {
					omega.Indexes = append(omega.Indexes, column)
				}
				together[column]++
			}
		}
		for _, column := range omega.Indexes[start:] {
			share := float32(together[column]) / float32(nodes)
			omega.Values = append(omega.Values, share*phi.values[row]*psi.values[column])
			together[column] = 0
		}
		omega.Ends = append(omega.Ends, len(omega.Indexes))
	}
	return omega
}
