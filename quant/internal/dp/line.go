// Package dp partitions weighted points on a line into k runs of least cost,
// by dynamic programming. A run is consecutive points, and becomes a cluster.
//
// Every cost is built from gaps and weights by adding, multiplying and dividing
// non-negative numbers. Nothing cancels, so rounding error is in proportion to
// the cost itself, whatever the offsets, outliers or weights.
//
// Products that feed a sum are written float64(a*b), here and in the other
// stages, so that no target fuses the two and every target gives the same bits.
package dp

// Line is points in ascending order. Weights are positive, and they and the gaps
// are scaled so that no cost leaves the range of float64.
type Line struct {
	// Gap[i] is the distance from point i to the next. The last is 0.
	Gap    []float64
	Weight []float64
}

// Len returns the number of points.
func (l Line) Len() int { return len(l.Weight) }

// Scatter returns the squared error of one run about its mean, in O(points) time. To avoid
// subtracting, it takes Lagrange's identity: the sum over all pairs of wᵢ·wⱼ·distance², over
// the total weight. There is one gap fewer than weights, which may be 0.
func Scatter(gap, weight []float64) float64 {
	total := 0.0
	for _, w := range weight {
		total += w
	}
	if total == 0 {
		return 0
	}
	// The points passed so far: their weight, and moments about the current one.
	var passed, first, second, sum float64
	inv := 1 / total
	for i, g := range gap {
		passed += weight[i]
		moved := first + float64(passed*g)
		second += float64((first + moved) * g)
		first = moved
		sum += float64(weight[i+1] * inv * second)
	}
	return sum
}
