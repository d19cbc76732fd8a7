package linear

import (
	"context"
	"math"
)

const (
	// maxSweeps limits the work on one quadratic model. It was tuned: after about so
	// many, a new model gains more than another sweep of the old.
	maxSweeps = 10
	// maxBlocks is how many runs of coordinates are shuffled. Descent in a fixed order
	// crawls when features are correlated. Shuffling whole runs is enough to stop
	// that, and keeps the reads sequential.
	maxBlocks = 4096
)

// descend minimises the quadratic model by coordinate descent, as newGLMNET
// does (Yuan, Ho and Lin 2012). A sweep reads the matrix at most twice.
func (n *newton) descend(ctx context.Context, e effort) error {
	size := len(n.open)/maxBlocks + 1
	n.blocks = n.blocks[:0]
	for k := 0; k < len(n.open); k += size {
		n.blocks = append(n.blocks, k)
	}
	var total float64
	for sweep := 1; sweep <= min(e.sweeps, maxSweeps); sweep++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		n.random.Shuffle(len(n.blocks), func(a, b int) { n.blocks[a], n.blocks[b] = n.blocks[b], n.blocks[a] })
		var gain float64
		for _, k := range n.blocks {
			gain += n.descendBlock(n.open[k:min(k+size, len(n.open))])
		}
		total += gain
		if stalls(sweep, gain, total) {
			break
		}
	}
	return nil
}

// descendBlock minimises the model in each coordinate in turn, keeping gradient and
// shift up to date, and returns about how much it fell.
func (n *newton) descendBlock(block []coordinate) (gain float64) {
	gradient, curvature := n.gradient, n.curvature
	shift := n.shift
	for k := range block {
		c := &block[k]
		to := c.to - (n.correlate(gradient, c.column)+c.quadratic*(c.to-c.centre))/c.curvature()
		if n.l1 > 0 { // soft thresholding
			to = math.Copysign(max(math.Abs(to)-n.l1At(c.column)/c.curvature(), 0), to)
		}
		step := to - c.to
		if step == 0 {
			continue
		}
		c.to = to
		gain += c.curvature() * step * step / 2
		step /= n.scale              // now a change of score
		if c.column == len(n.keys) { // the bias, which is in every example
			for i := range gradient {
				gradient[i] += step * curvature[i]
				shift[i] += step
			}
			continue
		}
		rows, values := n.column(c.column)
		for k, i := range rows {
			change := step
			if values != nil {
				change *= values[k]
			}
			gradient[i] += change * curvature[i]
			shift[i] += change
		}
	}
	return gain
}
