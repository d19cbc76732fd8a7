package kernels

// MeanSteps says how far a mean moves as points join a run, as in Welford's update. Point i,
// of weight w[i], takes the run's weight from before[i] to after[i]. The run's first moment
// about it is lever[i], so it lies lever[i]/before[i] from the mean. MeanSteps sets inv[i] to
// 1/after[i] and step[i] to (lever[i]/before[i])·(w[i]·inv[i]). No output may overlap an input.
func MeanSteps(step, inv, lever, w, before, after []float64) {
	n := len(step)
	must(len(inv) == n && len(lever) == n && len(w) == n && len(before) == n && len(after) == n,
		"MeanSteps needs equal lengths")
	for lo := 0; lo < n; lo += chunk {
		hi := min(lo+chunk, n)
		meanSteps(step[lo:hi], inv[lo:hi], lever[lo:hi], w[lo:hi], before[lo:hi], after[lo:hi])
	}
}

//go:noinline
func meanSteps(step, inv, lever, w, before, after []float64) {
	done := meanStepsVector(step, inv, lever, w, before, after)
	for i := done; i < len(step); i++ {
		inv[i] = 1 / after[i]
		step[i] = lever[i] / before[i] * (w[i] * inv[i])
	}
}
