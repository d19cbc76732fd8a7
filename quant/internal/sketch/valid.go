package sketch

import (
	"fmt"
	"math"

	"github.com/condense-go/condense/quant/internal/column"
)

const (
	// A sketch past these is damaged. They keep later arithmetic from overflowing.
	maxRuns   = 1 << 16
	maxPasses = 1 << 30
	maxValues = 1 << 62
)

// validHeader reports whether what is stored before the pieces is possible.
func (s *State) validHeader() bool {
	j, p := &s.Job, &s.plan
	mostRuns := maxRuns
	if j.Abs {
		mostRuns /= 2 // each is a pair of levels
	}
	validJob := j.K >= 1 && j.K <= mostRuns && j.Limit >= 0
	validPass := s.pass >= 0 && s.pass <= maxPasses && max(s.seen.count, s.seen.skipped) <= maxValues
	validRoom := leastCapacity <= p.capacity && p.capacity <= p.distinct && p.distinct <= mostCapacity
	validLevels := 0 <= p.level && p.level <= s.table.level && s.table.level <= maxLevel
	return validJob && validPass && validRoom && validLevels && p.needed >= 0 && p.penalty >= 0
}

// checkBody returns an error unless the pieces and the cells are possible.
func (s *State) checkBody() error {
	t := &s.table
	if s.pass == 0 && len(s.pieces) > 0 || len(t.cells) > t.at(t.level) {
		return damaged("its header is impossible")
	}
	left := int64(maxValues)
	for i := range s.pieces {
		p := &s.pieces[i]
		if !p.valid(s.Job.Abs) || !inOrder(s.pieces[max(i-1, 0):i+1]) || uint64(p.count()) > uint64(left) {
			return damaged(fmt.Sprintf("piece %d is impossible", i))
		}
		left -= p.count()
	}
	counted := uint64(0)
	for i := range t.cells {
		c := &t.cells[i]
		follows := i == 0 || t.cells[i-1].near < c.near && !sameCell(t.cells[i-1].near, c.near, t.level)
		if !follows || !c.valid(t) || c.count > s.seen.count-counted {
			return damaged(fmt.Sprintf("cell %d is impossible", i))
		}
		counted += c.count
	}
	return nil
}

// heaviestSum is above the weight of all the values that a sketch can count.
const heaviestSum = MaxWeight * maxValues

func within(v, lo, hi float64) bool { return v >= lo && v <= hi }

func (p *piece) valid(abs bool) bool {
	for _, side := range p.sides {
		if side.Count < 0 || !column.Finite(side.Max-side.Min) || side.Min > side.Max {
			return false
		}
	}
	oneSided := p.lo > 0 || p.hi < 0 && !abs || math.Float64bits(p.lo)|math.Float64bits(p.hi) == 0
	return oneSided && column.Finite(p.hi-p.lo) && within(p.mean.High, p.lo, p.hi) &&
		within(p.mean.Low, p.lo-p.mean.High, p.hi-p.mean.High) && p.mean.High+p.mean.Low == p.mean.High &&
		within(p.weight, 0, heaviestSum) && p.scatter >= 0
}

func (c *cell) valid(t *table) bool {
	negativeZero, finite := c.near == signBit, exponent(c.far) != 0x7ff
	if c.count == 0 || c.near > c.far || negativeZero || !finite || !sameCell(c.near, c.far, t.level) {
		return false
	}
	if c.count == 1 && *c != single(c.near, math.Float64frombits(c.sums[0]), t.weighted) {
		return false
	}
	if !t.weighted {
		// No value is farther from the nearest than the width.
		sums, width := c.fromNear(), c.far-c.near
		return !sums.sum.exceeds(wideOf(width).times(c.count)) && !sums.squares.exceeds(sums.sum.times(width))
	}
	m, width := c.moments(), float64(c.far-c.near)
	return within(m.weight.High, 0, heaviestSum) && within(m.weight.Low, -m.weight.High/2, m.weight.High/2) &&
		c.near <= m.anchor && m.anchor <= c.far &&
		within(m.beyond, -2*width, 2*width) && within(m.variance, 0, width*width)
}
