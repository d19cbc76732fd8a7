package kernels

// PrefixSum sets dst[i] to x[0] + … + x[i], adding four values at a time.
// dst may be x.
func PrefixSum(dst, x []float64) {
	must(len(dst) == len(x), "PrefixSum needs equal lengths")
	prefixSum(dst, x, nil)
}

// WeightedPrefixSum sets dst[i] to x[0]·w[0] + … + x[i]·w[i]. dst may be x or w.
func WeightedPrefixSum(dst, x, w []float64) {
	must(len(dst) == len(x) && len(w) == len(x), "WeightedPrefixSum needs equal lengths")
	prefixSum(dst, x, w)
}

// SuffixSum sets dst[i] to x[i] + x[i+1] + …, the mirror image of [PrefixSum].
func SuffixSum(dst, x []float64) {
	must(len(dst) == len(x), "SuffixSum needs equal lengths")
	suffixSum(dst, x, nil)
}

// WeightedSuffixSum is the mirror image of [WeightedPrefixSum].
func WeightedSuffixSum(dst, x, w []float64) {
	must(len(dst) == len(x) && len(w) == len(x), "WeightedSuffixSum needs equal lengths")
	suffixSum(dst, x, w)
}

func prefixSum(dst, x, w []float64) {
	sum, whole := 0.0, len(x)&^3
	for lo := 0; lo < whole; lo += chunk {
		hi := min(lo+chunk, whole)
		prefixFours(dst[lo:hi], x[lo:hi], part(w, lo, hi), sum)
		sum = dst[hi-1]
	}
	for i := whole; i < len(x); i++ {
		sum += term(x, w, i)
		dst[i] = sum
	}
}

func suffixSum(dst, x, w []float64) {
	sum, rest := 0.0, len(x)&3
	for hi := len(x); hi > rest; hi -= chunk {
		lo := max(hi-chunk, rest)
		suffixFours(dst[lo:hi], x[lo:hi], part(w, lo, hi), sum)
		sum = dst[lo]
	}
	for i := rest - 1; i >= 0; i-- {
		sum += term(x, w, i)
		dst[i] = sum
	}
}

// prefixFours continues a prefix sum over a positive multiple of 4 values.
//
//go:noinline
func prefixFours(dst, x, w []float64, sum float64) {
	done := prefixSumVector(dst, x, w, sum)
	if done > 0 {
		return
	}
	for i := 0; i+3 < len(x); i += 4 {
		a, b := term(x, w, i), term(x, w, i+1)
		c, d := term(x, w, i+2), term(x, w, i+3)
		out := dst[i : i+4]
		out[0], out[1], out[2], out[3] = scanFour(sum, a, b, c, d)
		sum = out[3]
	}
}

// suffixFours is the mirror image of prefixFours.
//
//go:noinline
func suffixFours(dst, x, w []float64, sum float64) {
	done := suffixSumVector(dst, x, w, sum)
	if done > 0 {
		return
	}
	for i := len(x) - 4; i >= 0; i -= 4 {
		a, b := term(x, w, i+3), term(x, w, i+2)
		c, d := term(x, w, i+1), term(x, w, i)
		out := dst[i : i+4]
		out[3], out[2], out[1], out[0] = scanFour(sum, a, b, c, d)
		sum = out[0]
	}
}

// scanFour returns the next four running sums, in the order of the contract. Only its last
// additions wait for sum, which is what lets a vector do them at once.
func scanFour(sum, a, b, c, d float64) (_, _, _, _ float64) {
	ab := a + b
	return sum + a, sum + ab, sum + (ab + c), sum + (ab + (c + d))
}

// term rounds the product, so that no target fuses it with the next addition.
func term(x, w []float64, i int) float64 {
	if w == nil {
		return x[i]
	}
	return float64(x[i] * w[i])
}

// part slices weights that may be absent.
func part(w []float64, lo, hi int) []float64 {
	if w == nil {
		return nil
	}
	return w[lo:hi]
}
