package crf

import (
	"math"
	"slices"
)

// chain holds the weights that do not depend on the words. A sequence of
// labels y scores start[y₀] + Σ (bias[yₜ] + the token's score for yₜ) +
// Σ transitions[yₜ₋₁·n + yₜ] + end[y_last], for n labels.
type chain struct {
	bias, start, end, transitions []float64
}

func chainSize(labels int) int { return labels * (labels + 3) }

// chainOf views the first chainSize(n) weights as a chain.
func chainOf(w []float64, n int) chain {
	return chain{bias: w[:n], start: w[n : 2*n], end: w[2*n : 3*n], transitions: w[3*n : chainSize(n)]}
}

// resize returns a slice of n elements with any contents, in s if they fit.
func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// decoder finds the best sequence of labels.
type decoder struct {
	chain
	// incoming is transitions transposed.
	incoming []float64
}

func newDecoder(c chain) decoder {
	n := len(c.bias)
	d := decoder{chain: c, incoming: make([]float64, n*n)}
	for from := range n {
		for to := range n {
			d.incoming[to*n+from] = c.transitions[from*n+to]
		}
	}
	return d
}

// viterbi sets path to the best labels, the lowest on a tie, given each
// token's score for each label with the bias. It overwrites the scores with
// those of the best paths to them, from which it traces the path back.
func (d *decoder) viterbi(path []int, scores []float64) {
	n := len(d.bias)
	for y, w := range d.start {
		scores[y] += w
	}
	for t := 1; t < len(path); t++ {
		before, now := scores[(t-1)*n:t*n], scores[t*n:(t+1)*n]
		for y := range now {
			now[y] += bestSum(before, d.incoming[y*n:])
		}
	}
	next := d.end
	for t := len(path) - 1; t >= 0; t-- {
		best, top := 0, math.Inf(-1)
		for y, score := range scores[t*n : (t+1)*n] {
			if score += next[y]; score > top {
				best, top = y, score
			}
		}
		path[t], next = best, d.incoming[best*n:]
	}
}

func bestSum(a, b []float64) float64 {
	b = b[:len(a)]
	top := math.Inf(-1)
	for i, v := range a {
		if v += b[i]; v > top {
			top = v
		}
	}
	return top
}

// lattice is the memory of the forward-backward algorithm.
type lattice struct {
	forward, scales, backward, ahead []float64
}

// marginals replaces each token's scores, bias included, with the chances of
// its labels, and returns the logarithm of the partition function. factors
// holds the exponentials of the chain's weights. To pairs it adds each
// transition's expected count, divided by its factor.
func (l *lattice) marginals(scores []float64, factors chain, pairs []float64) (logZ float64) {
	n := len(factors.bias)
	length := len(scores) / n
	l.forward, l.scales = resize(l.forward, len(scores)), resize(l.scales, length)
	product := 1.0 // of the scales that are not yet in logZ
	for t := range length {
		row, forward := scores[t*n:][:n], l.forward[t*n:][:n]
		if t == 0 {
			copy(forward, factors.start)
		} else {
			clear(forward)
			for from, p := range l.forward[(t-1)*n:][:n] {
				for y, factor := range factors.transitions[from*n:][:n] {
					forward[y] += p * factor
				}
			}
		}
		top, sum := slices.Max(row), 0.0
		for y, score := range row {
			if row[y] = 1; score != top {
				row[y] = math.Exp(score - top)
			}
			forward[y] *= row[y]
			sum += forward[y]
		}
		scale := 1 / sum
		for y := range forward {
			forward[y] *= scale
		}
		l.scales[t] = scale
		logZ += top
		if product *= sum; product < 1e-50 || product > 1e50 {
			logZ, product = logZ+math.Log(product), 1
		}
	}
	last := dot(l.forward[len(scores)-n:], factors.end)
	l.backward, l.ahead = resize(l.backward, n), resize(l.ahead, n)
	backward, ahead := l.backward[:n], l.ahead[:n]
	for y := range backward {
		backward[y] = factors.end[y] / last
	}
	for t := length - 1; t >= 0; t-- {
		row, forward := scores[t*n:][:n], l.forward[t*n:][:n]
		for y := range row {
			ahead[y], row[y] = backward[y]*row[y]*l.scales[t], backward[y]*forward[y]
		}
		if t == 0 {
			break
		}
		for from, p := range l.forward[(t-1)*n:][:n] {
			sum, counts := 0.0, pairs[from*n:][:n]
			for y, factor := range factors.transitions[from*n:][:n] {
				sum += factor * ahead[y]
				counts[y] += p * ahead[y]
			}
			backward[from] = sum
		}
	}
	return logZ + math.Log(product*last)
}

func dot(a, b []float64) float64 {
	b = b[:len(a)]
	var even, odd float64
	for i := 1; i < len(a); i += 2 {
		even += a[i-1] * b[i-1]
		odd += a[i] * b[i]
	}
	if len(a)%2 == 1 {
		even += a[len(a)-1] * b[len(a)-1]
	}
	return even + odd
}

func addTo(dst, x []float64) {
	x = x[:len(dst)]
	for i := range dst {
		dst[i] += x[i]
	}
}
