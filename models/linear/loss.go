package linear

import "math"

// loss is a function of the margin y·score, where y is ±1.
type loss int

const (
	logistic     loss = iota // log(1 + exp(−margin))
	squaredHinge             // max(0, 1 − margin)²
	squared                  // score²/2, for a score that is a gap between two models
)

// expand returns the summed loss of the scores z, and sets gradient and curvature
// to its first and second derivative in each.
func (l loss) expand(gradient, curvature, y, z []float64) float64 {
	switch l {
	case squared:
		return expandSquared(gradient, curvature, z)
	case squaredHinge:
		return expandSquaredHinge(gradient, curvature, y, z)
	}
	return expandLogistic(gradient, curvature, y, z)
}

func expandSquared(gradient, curvature, z []float64) (sum float64) {
	for i, score := range z {
		sum += score * score / 2
		gradient[i] = score
		curvature[i] = 1
	}
	return sum
}

// expandSquaredHinge gives a curvature of 0 at the hinge, where there is none:
// the generalised Hessian.
func expandSquaredHinge(gradient, curvature, y, z []float64) (sum float64) {
	for i, score := range z {
		slack := max(0, 1-y[i]*score)
		sum += slack * slack
		gradient[i] = -2 * y[i] * slack
		curvature[i] = 0
		if slack > 0 {
			curvature[i] = 2
		}
	}
	return sum
}

// expandLogistic writes the loss as max(0, −margin) + log(1 + exp(−|margin|)), which
// cannot overflow. To save logarithms, it takes one of the product of many terms.
func expandLogistic(gradient, curvature, y, z []float64) (sum float64) {
	const factors = 512 // each is at most 2, so their product stays finite
	product := 1.0
	for i, score := range z {
		margin := y[i] * score
		odds := math.Exp(-math.Abs(margin))
		// The chances of the likelier label, and of the wrong one.
		likelier := 1 / (1 + odds)
		wrong := odds * likelier
		if margin < 0 {
			sum -= margin
			wrong = likelier
		}
		gradient[i] = -y[i] * wrong
		curvature[i] = odds * likelier * likelier
		product *= 1 + odds
		if i%factors == factors-1 {
			sum += math.Log(product)
			product = 1
		}
	}
	return sum + math.Log(product)
}
