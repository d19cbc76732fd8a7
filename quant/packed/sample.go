package packed

import (
	"math"
	"math/rand/v2"
)

// outlierRatio is how far above the typical extreme a block's error counts in
// full. The limit keeps the tables from serving one outlier alone.
const outlierRatio = 64

// sharesOf returns how much each block's cost counts: the square of its extreme,
// in whose units the cost is measured.
func sharesOf(extremes []float32, typical float32) []float32 {
	shares := make([]float32, len(extremes))
	if typical == 0 {
		return shares
	}
	unit := 1 / (outlierRatio * float64(typical))
	for i, v := range extremes {
		size := math.Abs(float64(v)) * unit
		if size > 1 {
			size = 1
		}
		shares[i] = float32(size * size)
	}
	return shares
}

func totalCost(shares, costs []float32) (total float64) {
	for i, share := range shares {
		total += float64(float64(share) * float64(costs[i]))
	}
	return total
}

// sizesAfter returns the sizes for a second draw: the shares, raised for blocks that cost more than most.
func sizesAfter(shares, costs []float32) []float32 {
	var total float64
	for _, share := range shares {
		total += float64(share)
	}
	sizes, meanCost := make([]float32, len(shares)), totalCost(shares, costs)/total
	for i, share := range shares {
		sizes[i] = float32(float64(share) * (1 + float64(costs[i])/meanCost))
	}
	return sizes
}

// sample is the blocks to learn from. A block's weight is its share over its
// chance of being drawn.
type sample struct {
	indices []int
	weights []float64
}

// estimateCost estimates totalCost from the sample.
func (s sample) estimateCost(costs []float32) (total float64) {
	for i, index := range s.indices {
		total += float64(s.weights[i] * float64(costs[index]))
	}
	return total
}

// draw picks about count blocks by systematic sampling with probability proportional to size.
// The sizes are laid end to end, and one point is drawn in each interval of that line. A block
// as long as an interval is certain. The weights are Horvitz and Thompson's.
func draw(shares, sizes []float32, count int) (drawn sample) {
	interval := intervalFor(sizes, count)
	jitter := rand.New(rand.NewPCG(1, 1)) // keeps the draws out of step with the rows
	var due float64
	next := float64(jitter.Float64() * interval)
	for i, v := range sizes {
		length, weight := float64(v), float64(shares[i])
		if weight == 0 {
			continue
		}
		if length < interval {
			due += length
			if due <= next {
				continue
			}
			due -= interval
			next = float64(jitter.Float64() * interval)
			weight = weight * interval / length
		}
		drawn.indices, drawn.weights = append(drawn.indices, i), append(drawn.weights, weight)
	}
	return drawn
}

// intervalFor returns the interval that gives about count draws. A certain block is one draw however
// long it is, so it solves interval = Σ min(size, interval)/count, by three steps of fixed-point iteration.
func intervalFor(sizes []float32, count int) float64 {
	if count >= len(sizes) {
		return 0
	}
	interval := math.MaxFloat64
	for range 3 {
		var length float64
		for _, v := range sizes {
			if float64(v) < interval {
				length += float64(v)
			} else {
				length += interval
			}
		}
		interval = length / float64(count)
	}
	return interval
}
