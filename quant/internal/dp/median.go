package dp

import (
	"math"

	"github.com/condense-go/condense/quant/internal/grow"
)

// Middle returns the lowest weighted median of some points.
func Middle(weight []float64) int {
	lo, hi := 0, len(weight)-1
	for below, above := weight[lo], weight[hi]; lo < hi; {
		if below < above {
			lo++
			below += weight[lo]
		} else {
			hi--
			above += weight[hi]
		}
	}
	return lo
}

// deviation returns the absolute error of a run about its median.
func deviation(gap, weight []float64) (sum float64) {
	middle, beyond := Middle(weight), 0.0
	for i, w := range weight[:middle] {
		beyond += w
		sum += float64(beyond * gap[i])
	}
	beyond = 0
	for i := len(weight) - 1; i > middle; i-- {
		beyond += weight[i]
		sum += float64(beyond * gap[i-1])
	}
	return sum
}

// mark describes a cut and the point after it, measured from the anchor.
type mark struct{ position, weight, moment float64 }

// fineMark is a mark before it is rounded.
type fineMark struct{ position, weight, moment double }

// between returns the absolute error of the points from cut a to cut b about point m.
func between(a, m, b *fineMark) float64 {
	moment := a.moment.minus(m.moment).plus(b.moment.minus(m.moment))
	return moment.minus(m.position.times(a.weight.minus(m.weight).plus(b.weight.minus(m.weight)))).value()
}

func (p *pass) setMark(at int, m *fineMark) {
	if p.marks[at] = (mark{m.position.high, m.weight.high, m.moment.high}); p.fine {
		p.fineMarks[at] = *m
	}
}

// markBlock marks the cuts around the anchor, which is mark n. It stops where a run
// would cost over two penalties, as such a run is never best: that keeps far
// points, and their rounding, out. It returns the first mark and the rows.
func (p *pass) markBlock(l Line, n, anchor, wanted int, penalty float64) (first, rows int) {
	marks := grow.To(&p.marks, n+wanted+1)
	if p.fine {
		grow.To(&p.fineMarks, len(marks))
	}
	var m fineMark
	p.setMark(n, &m)
	for first = n; first > 0; first-- {
		w, gap := double{high: l.Weight[anchor-n+first-1]}, l.Gap[anchor-n+first-1]
		if min(w.high, l.Weight[anchor]-m.weight.high)*gap > 2*penalty {
			break
		}
		m.position, m.weight = m.position.minus(double{high: gap}), m.weight.minus(w)
		m.moment = m.moment.minus(w.times(m.position))
		p.setMark(first-1, &m)
	}
	m = fineMark{}
	for middle := n; rows < wanted; rows++ {
		w := double{high: l.Weight[anchor+rows]}
		if rows > 0 && min(w.high, m.weight.high)*l.Gap[anchor+rows-1] > 2*penalty {
			break
		}
		m.weight, m.moment = m.weight.plus(w), m.moment.plus(w.times(m.position))
		m.position = m.position.plus(double{high: l.Gap[anchor+rows]})
		p.setMark(n+rows+1, &m)
		for 2*marks[middle+1].weight < m.weight.high {
			middle++
		}
		at := &marks[middle]
		own := m.moment.high - float64(2*at.moment) - float64(at.position*(m.weight.high-float64(2*at.weight)))
		if own > float64(2*penalty)+float64(m.moment.high*0x1p-48) {
			break
		}
	}
	return first, rows
}

// medianBlock is [pass.meanBlock] for [Median], and may solve fewer rows. A median
// moves as its run grows, so these costs do subtract: p.subtracted records how much.
func (p *pass) medianBlock(l Line, first, anchor int, penalty float64, cost []float64, start []int32) (own []float64) {
	n := anchor - first
	lowest, rows := p.markBlock(l, n, anchor, len(cost), penalty)
	marks := p.marks[:n+rows+1]
	middles := grow.To(&p.middles, rows)
	for stride := topStride(rows); stride > 0; stride /= 2 {
		for i, lo := stride-1, lowest; i < rows; i += 2 * stride {
			hi, middle := n, 0
			if i+stride < rows {
				hi = int(start[i+stride])
			}
			if i >= stride {
				middle = int(middles[i-stride])
			}
			var best, bestMiddle int
			var least float64
			if p.fine {
				best, bestMiddle, least = bestFineStart(p.fineMarks, p.window[:hi+1], lo, middle, n+i+1)
			} else {
				best, bestMiddle, least = bestMedianStart(marks, p.window[:hi+1], lo, max(middle, lo), marks[n+i+1])
			}
			cost[i], start[i], middles[i], lo = least, int32(best), int32(bestMiddle), hi
		}
	}
	left, right := marks[lowest], marks[n+rows]
	reach := max(-left.position, marks[n+rows-1].position)
	p.subtracted += float64((right.weight - left.weight) * reach)
	return grow.Zeroed(&p.right.scatter, rows)
}

// bestMedianStart tries each start from lo for a run up to end. The median is not
// before middle, and never moves back.
func bestMedianStart(marks []mark, window []float64, lo, middle int, end mark) (best, bestMiddle int, least float64) {
	best, bestMiddle, least = lo, middle, math.Inf(1)
	starts, m, next := marks[:len(window)], marks[middle], 2*marks[middle+1].weight
	for t := lo; t < len(starts); t++ {
		both := starts[t].weight + end.weight
		for next < both {
			middle++
			m, next = marks[middle], 2*marks[middle+1].weight
		}
		c := window[t] + (starts[t].moment - (m.moment + m.moment)) - float64(m.position*(both-(m.weight+m.weight)))
		if c < least {
			best, bestMiddle, least = t, middle, c
		}
	}
	return best, bestMiddle, least + end.moment
}

// bestFineStart is bestMedianStart with twice the digits.
func bestFineStart(marks []fineMark, window []float64, lo, middle, end int) (best, bestMiddle int, least float64) {
	best, bestMiddle, least = lo, middle, math.Inf(1)
	for t := lo; t < len(window); t++ {
		for middle = max(middle, t); middle+1 < end; middle++ {
			next := marks[middle+1].weight
			if next.minus(marks[t].weight).minus(marks[end].weight.minus(next)).high >= 0 {
				break
			}
		}
		if c := window[t] + between(&marks[t], &marks[middle], &marks[end]); c < least {
			best, bestMiddle, least = t, middle, c
		}
	}
	return best, bestMiddle, least
}
