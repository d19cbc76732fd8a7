package linear

import (
	"context"
	"math"
)

// maxSweeps is where a fresh quadratic model gains more than another sweep.
const maxSweeps = 10

// descend minimises the quadratic model by coordinate descent, as newGLMNET
// does (Yuan, Ho and Lin 2012).
func (n *newton) descend(ctx context.Context, e effort) error {
	// Descent in a fixed order crawls when features are correlated. Shuffling
	// whole blocks is enough to stop that, and keeps the reads sequential.
	size := len(n.open)/4096 + 1
	n.blocks = n.blocks[:0]
	for k := 0; k < len(n.open); k += size {
		n.blocks = append(n.blocks, k)
	}
	var total float64
	for round := 1; round <= min(e.sweeps, maxSweeps); round++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		n.random.Shuffle(len(n.blocks), func(a, b int) { n.blocks[a], n.blocks[b] = n.blocks[b], n.blocks[a] })
		var gain float64
		for _, k := range n.blocks {
			gain += n.sweep(n.open[k:min(k+size, len(n.open))])
		}
		if total += gain; float64(round)*gain <= total/4 {
			break
		}
	}
	return nil
}

// sweep minimises the model in each coordinate in turn, keeping slope up to
// date, and returns about how much it fell.
func (n *newton) sweep(block []coordinate) (gain float64) {
	slope, bend, shift := n.slope, n.bend, n.shift
	for k := range block {
		c := &block[k]
		to := c.to - (n.correlate(slope, c.column)+c.pull*(c.to-c.centre))/c.curvature()
		if n.l1 > 0 {
			to = math.Copysign(max(math.Abs(to)-n.l1At(c.column)/c.curvature(), 0), to)
		}
		step := to - c.to
		if step == 0 {
			continue
		}
		c.to, gain, step = to, gain+c.curvature()*step*step/2, step/n.scale
		if c.column == len(n.keys) {
			for i := range slope {
				slope[i], shift[i] = slope[i]+step*bend[i], shift[i]+step
			}
			continue
		}
		rows, values := n.column(c.column)
		for k, i := range rows {
			change := step
			if values != nil {
				change *= values[k]
			}
			slope[i], shift[i] = slope[i]+change*bend[i], shift[i]+change
		}
	}
	return gain
}
