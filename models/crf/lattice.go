package crf

import (
	"math"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/kernels"
)

// lattice is the memory of the forward-backward algorithm. It works with products
// and not logarithms, and scales each token's forward values to sum to 1, so that a
// long sentence does not overflow.
type lattice struct {
	// forward has a row for each token, and scales what that row was multiplied by.
	forward, scales []float64
	// backward is the row of one token. ahead is that times the token's potentials and scale.
	backward, ahead []float64
}

// marginals replaces each token's scores, bias included, with the chances of
// its labels, and returns the logarithm of the partition function. factors
// holds the exponentials of the chain's weights. To pairs it adds each
// transition's expected count, divided by its factor.
// It takes O(T·n²) time for T tokens and n labels.
func (l *lattice) marginals(scores []float64, factors *decoder, pairs []float64) (logZ float64) {
	logZ, product := l.runForward(scores, factors)
	last := dot(l.forward[len(scores)-len(factors.end):], factors.end)
	l.runBackward(scores, factors, pairs, last)
	return logZ + math.Log(product*last)
}

// runForward fills forward and scales, and replaces each token's scores with their
// potentials, exp(score − the token's best). The scaling has taken out a factor of
// exp(logZ)·product.
func (l *lattice) runForward(scores []float64, factors *decoder) (logZ, product float64) {
	// To save logarithms, the sums are multiplied up while their product stays within
	// these bounds, which leave float64 ample room for the next.
	const minProduct, maxProduct = 1e-50, 1e50
	n := len(factors.bias)
	length := len(scores) / n
	grow.To(&l.forward, len(scores))
	grow.To(&l.scales, length)
	product = 1
	for t := range length {
		row, forward := scores[t*n:][:n], l.forward[t*n:][:n]
		if t == 0 {
			copy(forward, factors.start)
		} else {
			factors.stepForward(forward, l.forward[(t-1)*n:][:n])
		}
		top, sum := greatest(row), 0.0
		for y, score := range row {
			row[y] = 1
			if score != top {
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
		product *= sum
		if product < minProduct || product > maxProduct {
			logZ += math.Log(product)
			product = 1
		}
	}
	return logZ, product
}

// runBackward replaces the potentials with the chances, and adds to pairs. last is
// the product of the last forward row with the end factors.
func (l *lattice) runBackward(potentials []float64, factors *decoder, pairs []float64, last float64) {
	n := len(factors.bias)
	backward, ahead := grow.To(&l.backward, n)[:n], grow.To(&l.ahead, n)[:n]
	for y := range backward {
		backward[y] = factors.end[y] / last
	}
	for t := len(potentials)/n - 1; t >= 0; t-- {
		row, forward := potentials[t*n:][:n], l.forward[t*n:][:n]
		for y := range row {
			ahead[y] = backward[y] * row[y] * l.scales[t]
			row[y] = backward[y] * forward[y]
		}
		if t == 0 {
			break
		}
		factors.stepBackward(backward, pairs, l.forward[(t-1)*n:][:n], ahead)
	}
}

// stepForward sets forward to before·transitions.
func (d *decoder) stepForward(forward, before []float64) {
	n := len(forward)
	if n >= manyLabels {
		clear(forward)
		kernels.AddRows(forward, d.transitions, before)
		return
	}
	for y := range forward {
		sum := 0.0
		for from, factor := range d.incoming[y*n:][:n] {
			sum += before[from] * factor
		}
		forward[y] = sum
	}
}

// stepBackward sets backward to transitions·ahead, and adds before ⊗ ahead to pairs.
func (d *decoder) stepBackward(backward, pairs, before, ahead []float64) {
	n := len(backward)
	if n >= manyLabels {
		kernels.AddOuter(pairs, before, ahead)
		clear(backward)
		kernels.AddRows(backward, d.incoming, ahead)
		return
	}
	for from, p := range before {
		sum, counts := 0.0, pairs[from*n:][:n]
		for y, factor := range d.transitions[from*n:][:n] {
			sum += factor * ahead[y]
			counts[y] += p * ahead[y]
		}
		backward[from] = sum
	}
}
