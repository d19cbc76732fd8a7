package parser

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// isProjectiveTree checks the definition: one root, which reaches every word, and no crossing arcs.
func isProjectiveTree(heads []int) bool {
	roots := 0
	for word := 1; word < len(heads); word++ {
		if heads[word] == 0 {
			roots++
		}
		for at, steps := word, 0; at != 0; at, steps = heads[at], steps+1 {
			if steps > len(heads) {
				return false
			}
		}
		from, to := min(word, heads[word]), max(word, heads[word])
		for under := from + 1; under < to; under++ {
			if heads[under] < from || heads[under] > to {
				return false
			}
		}
	}
	return roots == 1
}

// eachTree calls f with every projective tree of a graph.
func eachTree(g *graph, heads []int, f func([]int)) {
	if len(heads) > g.n {
		if isProjectiveTree(heads) {
			f(heads)
		}
		return
	}
	for _, a := range g.to(len(heads)) {
		eachTree(g, append(heads, int(a.head)), f)
	}
}

func TestDecodeAgreesWithBruteForce(t *testing.T) {
	trials, longest := 600, 7
	if testing.Short() {
		trials, longest = 40, 5
	}
	random := rand.New(rand.NewPCG(3, 4))
	var g graph
	var c chart
	for range trials {
		g.reset(1 + random.IntN(longest))
		density := random.Float64() * 1.3
		for word := 1; word <= g.n; word++ {
			var heads []int32
			for _, head := range random.Perm(g.n + 1) {
				if head == word-1 || head != word && random.Float64() < density {
					heads = append(heads, int32(head))
				}
			}
			g.add(heads)
		}
		g.finish()
		// Whole numbers add exactly, and a small range gives ties.
		scores, spread := make([]float32, g.parts), 1+random.IntN(50)
		for i := range scores {
			scores[i] = float32(random.IntN(2*spread) - spread)
		}
		total := func(heads []int) (total float32) {
			for _, part := range g.appendParts(nil, heads) {
				total += scores[part]
			}
			return total
		}
		best := impossible
		eachTree(&g, []int{-1}, func(heads []int) { best = max(best, total(heads)) })

		heads, score := c.decode(&g, scores)
		require.True(t, isProjectiveTree(heads), heads)
		require.Equal(t, best, score)
		require.Equal(t, best, total(heads))
	}
}

func TestMakeProjective(t *testing.T) {
	crossing := []int{-1, 2, 0, 2, 5, 1}
	makeProjective(crossing)
	require.Equal(t, []int{-1, 2, 0, 2, 5, 2}, crossing)

	random := rand.New(rand.NewPCG(5, 6))
	for range 200 {
		heads, attached := make([]int, 2+random.IntN(9)), []int{0}
		heads[0] = -1
		for _, i := range random.Perm(len(heads) - 1) {
			heads[i+1] = attached[random.IntN(len(attached))]
			attached = append(attached, i+1)
		}
		before := slices.Clone(heads)
		makeProjective(heads)
		require.True(t, isProjectiveTree(heads), before)
		if isProjectiveTree(before) {
			require.Equal(t, before, heads)
		}
	}
}
