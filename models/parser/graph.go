package parser

import "slices"

// graph is the arcs that a tree may use, and a numbering of the parts that it
// is scored by: its score is the sum of those of its parts.
type graph struct {
	n int
	// arcs is ordered by word. Those into w are from into[w] up to into[w+1].
	arcs []arc
	into []int32
	// out lists the arcs by head and side, the shortest first. Those of
	// 2·head+side are from outStart of that number up to the next.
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

func (a arc) outermost() int32    { return a.part + 1 }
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
func passes(from, to, word int32) bool { return from < word && word <= to || to <= word && word < from }

// reset empties the graph. Calls of add, for each word in order, and finish follow.
func (g *graph) reset(n int) { g.n, g.arcs, g.into = n, g.arcs[:0], append(g.into[:0], 0, 0) }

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

func (g *graph) finish() {
	group := func(a arc) int { return 2*int(a.head) + direction(int(a.head), int(a.word)) }
	g.out, g.outStart = resized(g.out, len(g.arcs)), zeroed(g.outStart, 2*g.n+4)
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
		slices.Reverse(g.from(head, 0))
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
				if parts = append(parts, a.grandparent(up)); inner == nil {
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

// featureList holds the keys of many parts. Those of part p end at ends[p].
type featureList struct {
	keys []uint64
	ends []int32
}

func (l *featureList) end(keys []uint64) { l.keys, l.ends = keys, append(l.ends, int32(len(keys))) }

func (l *featureList) part(p int32) []uint64 {
	if p == 0 {
		return l.keys[:l.ends[0]]
	}
	return l.keys[l.ends[p-1]:l.ends[p]]
}

// set lists the features of the parts of some arcs, in the order of their
// numbers. A part that no projective tree can have gets none.
func (l *featureList) set(s *sentence, g *graph, arcs []arc) {
	l.keys, l.ends = l.keys[:0], l.ends[:0]
	for _, a := range arcs {
		head, word := int(a.head), int(a.word)
		l.end(s.appendArc(l.keys, head, word))
		l.end(s.appendOutermost(l.keys, head, word))
		l.end(s.appendBare(l.keys, head, word, 0))
		l.end(s.appendBare(l.keys, head, word, 1))
		l.end(s.appendSibling(l.keys, head, head, word))
		for _, inner := range g.from(head, direction(head, word))[:a.rank] {
			l.end(s.appendSibling(l.keys, head, int(g.arcs[inner].word), word))
		}
		for _, up := range g.to(head) {
			if a.covers(up.head) {
				l.end(l.keys)
			} else {
				l.end(s.appendGrandparent(l.keys, int(up.head), head, word))
			}
		}
	}
}
