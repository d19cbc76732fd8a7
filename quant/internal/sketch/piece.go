package sketch

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"sort"

	"github.com/condense-go/condense/quant/internal/census"
	"github.com/condense-go/condense/quant/internal/points"
)

// piece is the values in a stretch of the axis, all on one side of 0.
type piece struct {
	lo, hi          float64
	mean            points.DoubleDouble
	weight, scatter float64
	// sides tallies the values with their signs: those not below 0, and the rest.
	sides [2]census.Tally
	// An open piece has several values, and may hold a boundary.
	open bool
}

func (p *piece) count() int64 { return p.sides[0].Count + p.sides[1].Count }

// setMean keeps the mean between the ends, and its low part small.
func (p *piece) setMean(high, low float64) {
	p.mean = points.DoubleDouble{High: high}.Plus(low)
	if p.mean.High < p.lo || p.mean.High == p.lo && p.mean.Low < 0 {
		p.mean = points.DoubleDouble{High: p.lo}
	} else if p.mean.High > p.hi || p.mean.High == p.hi && p.mean.Low > 0 {
		p.mean = points.DoubleDouble{High: p.hi}
	}
}

// join takes in another piece, by the pairwise update of [moments.join].
func (p *piece) join(q piece) {
	if q.weight > p.weight {
		*p, q = q, *p
	}
	p.lo, p.hi = min(p.lo, q.lo), max(p.hi, q.hi)
	p.sides[0].Add(q.sides[0])
	p.sides[1].Add(q.sides[1])
	if q.weight == 0 {
		return
	}
	total := p.weight + q.weight
	apart := (q.mean.High - p.mean.High) + (q.mean.Low - p.mean.Low)
	p.scatter += q.scatter + float64(q.weight*(p.weight/total)*apart*apart)
	p.setMean(p.mean.High, p.mean.Low+float64(q.weight/total*apart))
	p.weight = total
}

// pieceOf converts a cell from bits to positions on the axis.
func pieceOf(c *cell, w moments, abs bool) piece {
	near, far := math.Float64frombits(c.near), math.Float64frombits(c.far)
	p := piece{lo: math.Abs(near), hi: math.Abs(far), weight: w.weight.High + w.weight.Low}
	p.sides[c.near>>63] = census.Tally{Count: int64(c.count), Min: min(near, far), Max: max(near, far)}

	lastPlace := max(exponent(c.near), 1) - 1023 - mantissaBits
	p.setMean(math.Float64frombits(w.anchor&^signBit), math.Ldexp(w.beyond, lastPlace))
	fraction, octave := math.Frexp(p.weight)
	p.scatter = math.Ldexp(fraction*w.variance, octave+2*lastPlace)
	if near < 0 && !abs {
		p.lo, p.hi = far, near
		p.mean = points.DoubleDouble{High: -p.mean.High, Low: -p.mean.Low}
	}
	return p
}

// ascending yields cells, which are in the order of their bits, in that of their values or magnitudes.
func ascending(cells []cell, abs bool) iter.Seq[*cell] {
	firstNegative := sort.Search(len(cells), func(i int) bool { return cells[i].near >= signBit })
	return func(yield func(*cell) bool) {
		above, below := cells[:firstNegative], cells[firstNegative:]
		for len(above)+len(below) > 0 {
			var next *cell
			switch {
			case !abs && len(below) > 0:
				next, below = &below[len(below)-1], below[:len(below)-1]
			case len(above) == 0 || len(below) > 0 && below[0].near&^signBit <= above[0].near:
				next, below = &below[0], below[1:]
			default:
				next, above = &above[0], above[1:]
			}
			if !yield(next) {
				return
			}
		}
	}
}

// allPieces returns, in order, the closed pieces and one for each cell of this pass, whose
// table must be settled. For magnitudes, the cells on either side of 0 are folded together.
func (s *State) allPieces() []piece {
	t := &s.table
	all, earlier := make([]piece, 0, len(t.cells)+len(s.pieces)+1), s.pieces
	keepBelow := func(limit float64) {
		for ; len(earlier) > 0 && earlier[0].lo < limit; earlier = earlier[1:] {
			if !earlier[0].open {
				all = append(all, earlier[0])
			}
		}
	}
	var previous *cell
	for c := range ascending(t.cells, s.Job.Abs) {
		w := c.moments()
		if !t.weighted {
			w = c.exactMoments()
		}
		p := pieceOf(c, w, s.Job.Abs)
		if s.Job.Abs && previous != nil && sameCell(previous.near&^signBit, c.near&^signBit, t.level) {
			all[len(all)-1].join(p)
		} else {
			keepBelow(p.lo)
			all = append(all, p)
		}
		last := &all[len(all)-1]
		last.open = last.lo < last.hi
		previous = c
	}
	keepBelow(math.Inf(1))
	// A pinned level needs a piece at 0, even an empty one.
	at := pieceAt(all, 0)
	if s.Job.Pin && (at == len(all) || all[at].lo != 0) {
		all = slices.Insert(all, at, piece{})
	}
	return all
}

func sameSign(p, q *piece) bool { return (p.lo < 0) == (q.lo < 0) }

// joinAll joins pieces by halves, so that rounding grows with only the logarithm of their number.
func joinAll(pieces []piece) piece {
	if len(pieces) == 1 {
		return pieces[0]
	}
	joined := joinAll(pieces[:len(pieces)/2])
	joined.join(joinAll(pieces[len(pieces)/2:]))
	return joined
}

// groupOpen joins runs of up to size open pieces of one sign. It also returns the first piece of
// each group, and then the number of pieces. At a size of 1 the groups are the pieces, not a copy.
func groupOpen(pieces []piece, size int) (groups []piece, starts []int) {
	if size == 1 {
		starts = make([]int, len(pieces)+1)
		for i := range starts {
			starts[i] = i
		}
		return pieces, starts
	}
	for lo := 0; lo < len(pieces); {
		first := &pieces[lo]
		hi := lo + 1
		for hi < len(pieces) && hi-lo < size && first.open && pieces[hi].open && sameSign(first, &pieces[hi]) {
			hi++
		}
		groups = append(groups, joinAll(pieces[lo:hi]))
		starts = append(starts, lo)
		lo = hi
	}
	return groups, append(starts, len(pieces))
}

// pieceAt returns the first piece that does not lie below v.
func pieceAt(pieces []piece, v float64) int {
	at, _ := slices.BinarySearchFunc(pieces, v, func(p piece, v float64) int { return cmp.Compare(p.hi, v) })
	return at
}

// inOrder reports whether the pieces ascend and do not overlap.
func inOrder(pieces []piece) bool {
	for i := 1; i < len(pieces); i++ {
		if pieces[i-1].hi >= pieces[i].lo {
			return false
		}
	}
	return true
}
