package grammar

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/models/corpus"
)

// combine applies a rule to its children's vectors, straight from the definition.
func combine(g *grammar, r *rule, left, right []float64) []float64 {
	parent := make([]float64, g.symbols[r.parent].states)
	for i := range parent {
		for j, y := range left {
			for k, z := range right {
				var value float64
				if r.compact {
					value = float64(r.values[i]) * float64(r.values[len(parent)+j])
					value *= float64(r.values[len(parent)+len(left)+k])
				} else {
					value = float64(r.values[(i*len(left)+j)*len(right)+k])
				}
				parent[i] += r.weight * value * y * z
			}
		}
	}
	return parent
}

func weighted(p parameter) (vector []float64) {
	for _, v := range p.values {
		vector = append(vector, p.weight*float64(v))
	}
	return vector
}

func atRoot(g *grammar, symbol int32, vector []float64) (chance float64) {
	for i, v := range weighted(g.symbols[symbol].root) {
		chance += v * vector[i]
	}
	return chance
}

type span struct{ symbol, start, width int32 }

// subtree is one way to cover some words. Its first span is its top.
type subtree struct {
	spans  []span
	plain  float64
	vector []float64
}

func everyTree(d *decoder, start, width int32) (all []subtree) {
	if width == 1 {
		for _, c := range d.choices[start] {
			all = append(all, subtree{[]span{{c.symbol, start, 1}}, c.weight, weighted(c.parameter)})
		}
	}
	for split := int32(1); split < width; split++ {
		rights := everyTree(d, start+split, width-split)
		for _, left := range everyTree(d, start, split) {
			for _, right := range rights {
				for _, r := range d.rules {
					if r.left == left.spans[0].symbol && r.right == right.spans[0].symbol {
						spans := slices.Concat([]span{{r.parent, start, width}}, left.spans, right.spans)
						vector := combine(d.grammar, &r, left.vector, right.vector)
						all = append(all, subtree{spans, r.weight * left.plain * right.plain, vector})
					}
				}
			}
		}
	}
	return all
}

// randomGrammar has three phrases, and three preterminals of the tags x and y. Its values have both signs.
func randomGrammar(r *rand.Rand) *grammar {
	draw := func(size int) parameter {
		p := parameter{weight: 0.1 + r.Float64()}
		for range size {
			p.values = append(p.values, float32(r.NormFloat64()+1))
		}
		return p
	}
	g := &grammar{firstPreterminal: 3, words: []string{"x 0", "y 0"}}
	for _, labels := range [][]string{{"A"}, {"B", "A"}, nil, {"x"}, {"A", "x"}, {"y"}} {
		states := 1 + r.IntN(9)
		g.symbols = append(g.symbols, symbol{labels: labels, states: states, root: draw(states), unseen: draw(states)})
	}
	for key := range int32(3 * 6 * 6) {
		if r.IntN(3) > 0 {
			next := rule{parent: key / 36, left: key / 6 % 6, right: key % 6, compact: r.IntN(2) == 0}
			next.parameter = draw(g.size(&next))
			g.rules = append(g.rules, next)
		}
	}
	g.emissions = []emission{{0, 4, draw(g.symbols[4].states)}, {1, 5, draw(g.symbols[5].states)}}
	return g
}

func TestInsideOutsideAgreesWithAllTrees(t *testing.T) {
	r, trees := rand.New(rand.NewPCG(1, 2)), 0
	for range 4 {
		d := newDecoder(newIndex(randomGrammar(r)), 0)
		for length := 5; length > 0; length-- {
			leaves := make([]corpus.Phrase, length)
			for i := range leaves {
				leaves[i] = corpus.Phrase{Label: []string{"x", "y"}[r.IntN(2)], Word: strconv.Itoa(r.IntN(2))}
			}
			d.read(leaves)
			require.NoError(t, d.fill(t.Context()))
			require.NoError(t, d.prune(t.Context()))
			require.NoError(t, d.refine(t.Context()))
			all := everyTree(d, 0, int32(length))
			requireMarginals(t, d, all)
			trees += len(all)
		}
	}
	require.Greater(t, trees, 1000)
}

func requireMarginals(t *testing.T, d *decoder, all []subtree) {
	t.Helper()
	plain, refined := map[span]float64{}, map[span]float64{}
	var plainTotal, total, size, foundTotal float64
	for _, tree := range all {
		top := tree.spans[0].symbol
		p, q := tree.plain*d.symbols[top].root.weight, atRoot(d.grammar, top, tree.vector)
		plainTotal += p
		total += q
		size += math.Abs(q)
		for _, s := range tree.spans {
			plain[s] += p
			refined[s] += q
		}
	}
	for _, root := range d.roots {
		foundTotal += d.marginals[root]
	}
	require.Len(t, d.items, len(plain))
	for i, it := range d.items {
		s := span{it.symbol, it.start, it.width}
		require.InDelta(t, plain[s]/plainTotal, it.posterior, 1e-12)
		require.InDelta(t, refined[s]/size, d.marginals[i]/foundTotal*total/size, 1e-4)
	}
}

func TestPruningKeepsAWholeTree(t *testing.T) {
	x := newIndex(randomGrammar(rand.New(rand.NewPCG(3, 4))))
	leaves := slices.Repeat([]corpus.Phrase{{Label: "x", Word: "0"}, {Label: "y", Word: "1"}}, 6)
	var sizes []int
	for _, threshold := range []float64{0, 0.01, 1} {
		d := newDecoder(x, threshold)
		var result Result
		require.NoError(t, d.parse(t.Context(), leaves, &result))
		require.False(t, result.Flat)
		sizes = append(sizes, len(d.items))
	}
	require.IsDecreasing(t, sizes)
	require.Equal(t, 2*len(leaves)-1, sizes[2])
}
