package parser

// featureList holds the keys of many parts. Those of part p end at ends[p].
type featureList struct {
	keys []uint64
	ends []int32
}

// end closes a part. keys is the list, with that part's keys appended.
func (l *featureList) end(keys []uint64) {
	l.keys = keys
	l.ends = append(l.ends, int32(len(keys)))
}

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
