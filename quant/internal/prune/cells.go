package prune

import (
	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/quant/internal/dp"
)

// Cells tile the axis, gaps included. They are scaled like a [dp.Line].
type Cells struct {
	Width []float64
	// Low and High are the weight that each cell gives to its two edges.
	// They share it by the lever rule, which keeps its mean.
	Low, High []float64
}

// Reset empties c and leaves room for n cells.
func (c *Cells) Reset(n int) {
	grow.Empty(&c.Width, n)
	grow.Empty(&c.Low, n)
	grow.Empty(&c.High, n)
}

// Add appends a cell.
func (c *Cells) Add(width, low, high float64) {
	c.Width = append(c.Width, width)
	c.Low = append(c.Low, low)
	c.High = append(c.High, high)
}

// Len returns the number of cells.
func (c *Cells) Len() int { return len(c.Width) }

// AddGroups appends the points of l in cells of weight·width² up to maxDistortion, and each
// cell's first point to *first unless that is nil. A cell reaches to the first point
// of the next, so a point before a large gap is a cell of its own.
func (c *Cells) AddGroups(l dp.Line, maxDistortion float64, first *[]int32) {
	gap := l.Gap[:len(l.Weight)]
	for i := 0; i < len(gap); {
		if first != nil {
			*first = append(*first, int32(i))
		}
		weight, width := l.Weight[i], gap[i]
		// The moments about the low edge and about the high one.
		fromLow, fromHigh := 0.0, float64(weight*width)
		for i++; i < len(gap); i++ {
			heavier, wider := weight+l.Weight[i], width+gap[i]
			if heavier*wider*wider > maxDistortion {
				break
			}
			fromLow += float64(l.Weight[i] * width)
			fromHigh += float64(heavier * gap[i])
			weight, width = heavier, wider
		}
		if fromLow == 0 {
			c.Add(width, weight, 0)
		} else {
			c.Add(width, fromHigh/width, fromLow/width)
		}
	}
}

// AddBuckets appends a cell for each group of buckets. A bucket is 1 wide, and has its weight and its
// moment about its low edge.
func (c *Cells) AddBuckets(sums [][2]float64, group int) {
	width := float64(group)
	for ; len(sums) > 0; sums = sums[group:] {
		var low, high, at float64
		for b := range sums[:group] {
			weight, moment := sums[b][0], sums[b][1]
			low += float64(weight*(width-at)) - moment
			high += float64(weight*at) + moment
			at++
		}
		c.Add(width, low/width, high/width)
	}
}

// meanOf is [Cells.Mean] for one cell.
func (c *Cells) meanOf(i int) (weight, before, after float64) {
	weight = c.Low[i] + c.High[i]
	if weight == 0 {
		return 0, c.Width[i], 0
	}
	return weight, float64(c.High[i] / weight * c.Width[i]), float64(c.Low[i] / weight * c.Width[i])
}

// Mean returns the weight of cells start … stop−1, and the distances from their
// mean to their two ends.
func (c *Cells) Mean(start, stop int) (weight, before, after float64) {
	width := 0.0
	for i := start; i < stop; i++ {
		before += float64(c.Low[i] * width)
		weight += c.Low[i]
		after += float64(weight * c.Width[i])
		width += c.Width[i]
		before += float64(c.High[i] * width)
		weight += c.High[i]
	}
	if weight == 0 {
		return 0, width, 0
	}
	return weight, before / weight, after / weight
}
