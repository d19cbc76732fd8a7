package linear

import "math"

// loss is a function of the margin y·score, where y is ±1.
type loss int

const (
	logistic     loss = iota // log(1 + exp(−margin))
	squaredHinge             // max(0, 1 − margin)²
	squared                  // score²/2, for a score that is a gap between two models
)

// expand returns the summed loss of the scores z, and sets slope and bend to
// its first and second derivative in each.
func (l loss) expand(slope, bend, y, z []float64) float64 {
	var sum float64
	if l == squared {
		for i, score := range z {
			sum += score * score / 2
			slope[i], bend[i] = score, 1
		}
		return sum
	}
	if l == squaredHinge {
		for i, score := range z {
			short := max(0, 1-y[i]*score)
			sum += short * short
			slope[i], bend[i] = -2*y[i]*short, 0
			if short > 0 {
				bend[i] = 2
			}
		}
		return sum
	}
	// The logarithms are summed as a product, since each factor is at most 2.
	product := 1.0
	for i, score := range z {
		margin := y[i] * score
		odds := math.Exp(-math.Abs(margin))
		likelier := 1 / (1 + odds)
		wrong := odds * likelier
		if margin < 0 {
			sum, wrong = sum-margin, likelier
		}
		slope[i], bend[i] = -y[i]*wrong, odds*likelier*likelier
		if product *= 1 + odds; i%512 == 511 {
			sum, product = sum+math.Log(product), 1
		}
	}
	return sum + math.Log(product)
}
