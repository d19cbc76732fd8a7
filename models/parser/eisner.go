package parser

import (
	"math"

	"github.com/condense-go/condense/internal/grow"
)

// impossible is the score of a span that the graph cannot fill.
var impossible = float32(math.Inf(-1))

// chart finds the best projective tree with one root in a graph. It is
// Eisner's algorithm with sibling spans (McDonald and Pereira 2006), and with
// each span indexed by the arc into its head, which gives grandparents (Koo
// and Collins 2010). With k arcs a word it takes O(k²n²) time and O(kn²) memory.
type chart struct {
	*graph
	scores []float32 // of each part
	// complete holds, for each arc and each end, the best way for the arc's
	// word to dominate exactly the words up to that end, on one side.
	complete []float32
	// inner holds two kinds of span. Under a grandparent part is the best span
	// from a head to a child, with the arc. Under a sibling part is the best
	// way for the two siblings to share the words between them.
	inner []float32
	// reached counts, for each head and side, the arcs within the current width.
	reached []int32
	heads   []int
}

// decode returns the head of each word from 1, with −1 for word 0, and the
// tree's score. The graph must hold a tree. The heads are valid until the next call.
func (c *chart) decode(g *graph, scores []float32) ([]int, float32) {
	c.graph, c.scores = g, scores
	grow.To(&c.complete, len(g.arcs)*(g.n+2))
	grow.To(&c.inner, g.parts)
	grow.Zeroed(&c.reached, 2*g.n+2)
	grow.To(&c.heads, g.n+1)
	for i, a := range g.arcs {
		for side := range 2 {
			*c.span(int32(i), side, a.word) = scores[a.bare(side)]
		}
	}
	for width := 1; width < g.n; width++ {
		for left := 1; left+width <= g.n; left++ {
			c.fill(left+width, 0, int32(left))
			c.fill(left, 1, int32(left+width))
		}
	}
	best, root := impossible, int32(0)
	for _, i := range g.from(0, 1) {
		score := scores[g.arcs[i].part] + *c.span(i, 0, 1) + *c.span(i, 1, int32(g.n))
		if score > best {
			best, root = score, i
		}
	}
	c.heads[0] = -1
	c.heads[g.arcs[root].word] = 0
	c.follow(root, 0, 1)
	c.follow(root, 1, int32(g.n))
	return c.heads, best
}

// span returns the entry of complete for an arc's word. Adding the side keeps apart
// the two spans that end at the word itself.
func (c *chart) span(arc int32, side int, end int32) *float32 {
	return &c.complete[int(arc)*(c.n+2)+int(end)+side]
}

// fill computes the spans from a head to an end. All narrower ones are done.
func (c *chart) fill(head, side int, end int32) {
	children, reached := c.from(head, side), &c.reached[2*head+side]
	// Is the end the word of the next longer arc from the head?
	arrives := int(*reached) < len(children) && c.arcs[children[*reached]].word == end
	if arrives {
		last := children[*reached]
		for rank, sibling := range children[:*reached] {
			c.inner[c.arcs[last].sibling(int32(rank))], _ = c.bestSplit(sibling, last, side)
		}
		*reached++
	}
	children = children[:*reached]
	for up, above := range c.to(head) {
		if passes(int32(head), end, above.head) { // a word cannot dominate its own head
			continue
		}
		if arrives {
			a := c.arcs[children[len(children)-1]]
			best, _ := c.bestSibling(up, children, side)
			c.inner[a.grandparent(up)] = best + c.scores[a.part] + c.scores[a.grandparent(up)]
		}
		*c.span(c.into[head]+int32(up), side, end), _ = c.bestOutermost(up, children, side, end)
	}
}

// bestSplit divides the words between two siblings, and returns the last that goes to the inner.
func (c *chart) bestSplit(inner, outer int32, side int) (best float32, split int32) {
	best, step := impossible, int32(2*side-1)
	for at, stop := c.arcs[inner].word, c.arcs[outer].word; at != stop; at += step {
		score := *c.span(inner, side, at) + *c.span(outer, 1-side, at+step)
		if score > best {
			best, split = score, at
		}
	}
	return best, split
}

// bestSibling chooses which child comes before the last of children. Its rank is −1 for none.
func (c *chart) bestSibling(up int, children []int32, side int) (best float32, rank int) {
	last := children[len(children)-1]
	a := c.arcs[last]
	best = c.scores[a.nearest()] + *c.span(last, 1-side, a.head+int32(2*side-1))
	rank = -1
	for r, sibling := range children[:len(children)-1] {
		both := a.sibling(int32(r))
		score := c.inner[c.arcs[sibling].grandparent(up)] + c.inner[both] + c.scores[both]
		if score > best {
			best, rank = score, r
		}
	}
	return best, rank
}

// bestOutermost chooses the child whose own span reaches the end.
func (c *chart) bestOutermost(up int, children []int32, side int, end int32) (best float32, rank int) {
	best = impossible
	for r, child := range children {
		a := &c.arcs[child]
		score := c.inner[a.grandparent(up)] + c.scores[a.outermost()] + *c.span(child, side, end)
		if score > best {
			best, rank = score, r
		}
	}
	return best, rank
}

// follow sets the heads within a complete span, by making its choices again,
// which spares the chart its back pointers.
func (c *chart) follow(above int32, side int, end int32) {
	head := c.arcs[above].word
	if end == head {
		return
	}
	up, step := int(above-c.into[head]), int32(2*side-1)
	children := c.from(int(head), side)
	for !passes(head, end, c.arcs[children[len(children)-1]].word) {
		children = children[:len(children)-1]
	}
	_, rank := c.bestOutermost(up, children, side, end)
	for rank >= 0 {
		child := children[rank]
		c.heads[c.arcs[child].word] = int(head)
		c.follow(child, side, end)
		_, rank = c.bestSibling(up, children[:rank+1], side)
		if rank < 0 {
			end = head
		} else {
			_, end = c.bestSplit(children[rank], child, side)
		}
		c.follow(child, 1-side, end+step)
	}
}
