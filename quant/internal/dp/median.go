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

// compensated is a running sum that keeps what it rounds away.
type compensated struct{ high, low float64 }

func (c compensated) plus(v float64) compensated {
	high := c.high + v
	taken := high - c.high
	return compensated{high, c.low + ((c.high - (high - taken)) + (v - taken))}
}

func (c compensated) value() float64 { return c.high + c.low }

// between returns the absolute error of the points from cut a to cut b about point m.
func between(a, m, b *mark) float64 {
	return (a.moment - m.moment) + (b.moment - m.moment) - float64(m.position*((a.weight-m.weight)+(b.weight-m.weight)))
}

// medianBlock is [pass.meanBlock] for [Median], and may solve fewer rows. A median
// moves as its run grows, so these costs do subtract: p.largest records how much.
func (p *pass) medianBlock(l Line, first, anchor int, penalty float64, cost []float64, start []int32) (own []float64) {
	n := anchor - first
	marks := grow.To(&p.marks, n+len(cost)+1)
	var position, weight, moment compensated
	marks[n] = mark{}
	for t := n - 1; t >= 0; t-- {
		position = position.plus(-l.Gap[first+t])
		weight, moment = weight.plus(-l.Weight[first+t]), moment.plus(float64(-l.Weight[first+t]*position.value()))
		marks[t] = mark{position.value(), weight.value(), moment.value()}
	}
	// A row whose own points cost over two penalties is never final. Leaving it out
	// keeps far points, and their rounding, out of the block.
	position, weight, moment = compensated{}, compensated{}, compensated{}
	rows, middle := 0, n
	for ; rows < len(cost); rows++ {
		w, end := l.Weight[anchor+rows], &marks[n+rows+1]
		if rows > 0 && min(w, weight.high)*l.Gap[anchor+rows-1] > 2*penalty {
			break
		}
		weight, moment = weight.plus(w), moment.plus(float64(w*position.value()))
		position = position.plus(l.Gap[anchor+rows])
		*end = mark{position.value(), weight.value(), moment.value()}
		for 2*marks[middle+1].weight < end.weight {
			middle++
		}
		if rows > 0 && between(&marks[n], &marks[middle], end) > float64(2*penalty)+float64(end.moment*0x1p-48) {
			break
		}
	}
	marks = marks[:n+rows+1]

	middles := grow.To(&p.middles, rows)
	for stride := topStride(rows); stride > 0; stride /= 2 {
		for i, lo := stride-1, 0; i < rows; i += 2 * stride {
			hi, middle := n, 0
			if i+stride < rows {
				hi = int(start[i+stride])
			}
			if i >= stride {
				middle = int(middles[i-stride])
			}
			best, bestMiddle, least := bestMedianStart(marks, p.window[:hi+1], lo, max(middle, lo), marks[n+i+1])
			cost[i], start[i], middles[i], lo = least, int32(best), int32(bestMiddle), hi
		}
	}
	left, right := marks[0], marks[n+rows]
	reach := max(-left.position, marks[n+rows-1].position)
	p.largest = max(p.largest, float64((right.weight-left.weight)*reach))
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
