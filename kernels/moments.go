package kernels

// PrefixMoments sets weight, moment and squares to the running sums of m, m·y and (m·y)·y, where m is
// w[i]·weightScale and y is (x[i] − centre)·scale. Each adds its terms in order.
//
// The first two are compensated. They start at the bias, which must be above twice any sum, so that Dekker's Fast2Sum
// finds each addition's error. No output may overlap an input.
func PrefixMoments(weight, moment, squares, x, w []float64, centre, scale, weightScale, bias float64) {
	n := len(x)
	must(len(weight) == n && len(moment) == n && len(squares) == n && len(w) == n, "PrefixMoments needs equal lengths")
	m := moments{centre: centre, scale: scale, weightScale: weightScale, bias: bias, state: [5]float64{bias, bias}}
	for lo := 0; lo < n; lo += chunk {
		hi := min(lo+chunk, n)
		m.add(weight[lo:hi], moment[lo:hi], squares[lo:hi], x[lo:hi], w[lo:hi])
	}
}

type moments struct {
	centre, scale, weightScale, bias float64
	// state has the biased sums of weights and of moments, their errors, and the sum of squares.
	state [5]float64
}

//go:noinline
func (m *moments) add(weight, moment, squares, x, w []float64) {
	done := prefixMomentsVector(m, weight, moment, squares, x, w)
	heavy, light := m.state[0], m.state[2]
	high, low := m.state[1], m.state[3]
	square := m.state[4]
	for i := done; i < len(x); i++ {
		y, mass := (x[i]-m.centre)*m.scale, float64(w[i]*m.weightScale)
		term := float64(mass * y)
		next := high + term
		low += term - (next - high)
		high = next
		next = heavy + mass
		light += mass - (next - heavy)
		heavy = next
		square += float64(term * y)
		weight[i], moment[i] = heavy-m.bias+light, high-m.bias+low
		squares[i] = square
	}
	m.state = [5]float64{heavy, high, light, low, square}
}
