package packed

import (
	"math"
	"math/rand/v2"
)

// outlierRatio is how far above the typical extreme a block's error counts in
// full. The limit keeps the tables from serving one outlier alone.
const outlierRatio = 64

// drawBlocks returns about count blocks to learn from, and the weights of their
// errors in units of their extremes. A block is drawn with a chance in proportion
// to its share of the error, up to certainty, and its weight makes up for that.
func drawBlocks(extremes []float32, typical float32, count int) (indices []int, weights []float64) {
	shares, unit := make([]float32, len(extremes)), 1/(outlierRatio*float64(typical))
	for i, v := range extremes {
		size := math.Abs(float64(v)) * unit
		if size > 1 {
			size = 1
		}
		shares[i] = float32(size * size)
	}
	// Shares add up along a line on which every interval holds one draw. The
	// interval shrinks until the blocks that fill one leave the others their due.
	interval := math.SmallestNonzeroFloat64
	if count < len(extremes) {
		interval = math.MaxFloat64
		for range 3 {
			var length float64
			for _, share := range shares {
				if float64(share) < interval {
					length += float64(share)
				} else {
					length += interval
				}
			}
			interval = length / float64(count)
		}
	}

	jitter := rand.New(rand.NewPCG(1, 1)) // keeps the draws out of step with the rows
	var due float64
	next := float64(jitter.Float64() * interval)
	for i, share := range shares {
		if share == 0 {
			continue
		}
		if float64(share) < interval {
			if due += float64(share); due <= next {
				continue
			}
			due, next = due-interval, float64(jitter.Float64()*interval)
		}
		indices, weights = append(indices, i), append(weights, max(float64(share), interval))
	}
	return indices, weights
}
