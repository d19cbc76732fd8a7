package parser

import (
	"slices"

	"github.com/condense-go/condense/internal/grow"
)

// graph is the arcs that a tree may use, and a numbering of the parts that it
// is scored by: its score is the sum of those of its parts.
type graph struct {
	n int
	// arcs is ordered by word. Those into w are from into[w] up to into[w+1].
	arcs []arc
	into []int32
	// out lists the arcs by head and side, the shortest first. With k = 2·head + side,
	// those of one head and side are out[outStart[k]:outStart[k+1]].
	out, outStart []int32
	parts         int
}

type arc struct {
	head, word int32
	// rank counts the shorter arcs from the same head to the same side.
	rank int32
	// The arc's parts are numbered from part. The arc alone is the first.
	part int32
}

// outermost is the part for being the head's furthest child on its side.
func (a arc) outermost() int32 { return a.part + 1 }

// bare is the part for the word's having no child on a side: 0 is left and 1 right.
func (a arc) bare(side int) int32 { return a.part + 2 + int32(side) }

// nearest is the part for having no sibling between the word and its head.
func (a arc) nearest() int32 { return a.part + 4 }

// sibling is the part for following the arc of a lower rank.
func (a arc) sibling(rank int32) int32 { return a.part + 5 + rank }

// grandparent is the part for hanging from the i-th arc into the head.
func (a arc) grandparent(i int) int32 { return a.part + 5 + a.rank + int32(i) }

// covers reports whether a word lies under the arc or at its end.
func (a arc) covers(word int32) bool { return passes(a.head, a.word, word) }

// passes reports whether going from one word to another reaches a third.
func passes(from, to, word int32) bool {
	return from < word && word <= to || to <= word && word < from
}

// reset empties the graph. Calls of add, for each word in order, and finish follow.
func (g *graph) reset(n int) {
	g.n = n
	g.arcs = g.arcs[:0]
	g.into = append(g.into[:0], 0, 0) // the root has no arcs into it
}

// add gives the next word its possible heads. They must differ.
func (g *graph) add(heads []int32) {
	word := int32(len(g.into) - 1)
	for _, head := range heads {
		g.arcs = append(g.arcs, arc{head: head, word: word})
	}
	g.into = append(g.into, int32(len(g.arcs)))
}

// setTree makes the graph of one tree.
func (g *graph) setTree(heads []int) {
	g.reset(len(heads) - 1)
	for _, head := range heads[1:] {
		g.add([]int32{int32(head)})
	}
	g.finish()
}

// finish orders the arcs by head, with a counting sort, and numbers the parts.
func (g *graph) finish() {
	group := func(a arc) int { return 2*int(a.head) + direction(int(a.head), int(a.word)) }
	grow.To(&g.out, len(g.arcs))
	grow.Zeroed(&g.outStart, 2*g.n+4)
	// A group is counted two places on. Summed, its start is then one place on, where
	// it serves as the cursor, and ends as the start of the next group.
	for _, a := range g.arcs {
		g.outStart[group(a)+2]++
	}
	for i := 1; i < len(g.outStart); i++ {
		g.outStart[i] += g.outStart[i-1]
	}
	for i, a := range g.arcs {
		g.out[g.outStart[group(a)+1]] = int32(i)
		g.outStart[group(a)+1]++
	}
	for head := 1; head <= g.n; head++ {
		slices.Reverse(g.from(head, 0)) // on the left, the last word is the nearest
		for side := range 2 {
			for rank, i := range g.from(head, side) {
				g.arcs[i].rank = int32(rank)
			}
		}
	}
	g.parts = 0
	for i := range g.arcs {
		a := &g.arcs[i]
		a.part = int32(g.parts)
		g.parts = int(a.grandparent(len(g.to(int(a.head)))))
	}
}

// from returns the numbers of the arcs from a head to one side.
func (g *graph) from(head, side int) []int32 {
	return g.out[g.outStart[2*head+side]:g.outStart[2*head+side+1]]
}

// to returns the arcs into a word.
func (g *graph) to(word int) []arc { return g.arcs[g.into[word]:g.into[word+1]] }

// find returns the place of an arc among those into its word, or −1.
func (g *graph) find(head, word int) int {
	return slices.IndexFunc(g.to(word), func(a arc) bool { return int(a.head) == head })
}

// appendParts appends the parts of a projective tree whose arcs are all in the graph.
func (g *graph) appendParts(parts []int32, heads []int) []int32 {
	for word := 1; word <= g.n; word++ {
		up := g.find(heads[word], word)
		parts = append(parts, g.to(word)[up].part)
		for side := range 2 {
			var inner *arc
			for _, i := range g.from(word, side) {
				a := &g.arcs[i]
				if heads[a.word] != word {
					continue
				}
				parts = append(parts, a.grandparent(up))
				if inner == nil {
					parts = append(parts, a.nearest())
				} else {
					parts = append(parts, a.sibling(inner.rank))
				}
				inner = a
			}
			if inner == nil {
				parts = append(parts, g.to(word)[up].bare(side))
			} else {
				parts = append(parts, inner.outermost())
			}
		}
	}
	return parts
}
