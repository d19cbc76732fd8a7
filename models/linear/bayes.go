package linear

import (
	"math"
)

// smoothing is added to every count.
const smoothing = 1

// logShares sets dst[j] to the logarithm of feature j's share of the smoothed
// counts in one class, or in all others, and returns the number of examples there.
func (m *matrix) logShares(dst []float64, class int32, others bool) (examples float64) {
	member := make([]float64, len(m.class))
	for i, c := range m.class {
		if (c == class) != others {
			member[i] = 1
			examples++
		}
	}
	var total float64
	for j := range m.keys {
		rows, values := m.column(j)
		dst[j] = smoothing + dot(member, rows, values)
		total += dst[j]
	}
	for j := range m.keys {
		dst[j] = math.Log(dst[j] / total)
	}
	return examples
}

// logRatios sets r to the log-count ratios of a class against the rest,
// followed by the class's log odds.
func (m *matrix) logRatios(r []float64, class int32) {
	rest := make([]float64, len(m.keys))
	r[len(m.keys)] = math.Log((m.logShares(r, class, false) + smoothing) / (m.logShares(rest, class, true) + smoothing))
	for j, v := range rest {
		r[j] -= v
	}
}

// naiveBayes sets the weights of multinomial naive Bayes.
func (l *learner) naiveBayes(w []float64) {
	if len(l.problems) == 1 {
		l.logRatios(w, l.positive(0))
		return
	}
	// Only differences between classes count. Centred, the weights suit
	// levels that are symmetric about zero.
	mean := make([]float64, l.width())
	for k := range l.problems {
		part := l.of(k, w)
		part[len(l.keys)] = math.Log(l.logShares(part, int32(k), false) + smoothing)
		for j, v := range part {
			mean[j] += v / float64(len(l.problems))
		}
	}
	for i := range w {
		w[i] -= mean[i%len(mean)]
	}
}

// trainNBSVM trains an SVM s on the features times their log-count ratios r, and
// sets w to r∘((1−β)·mean|s| + β·s), the weights of the raw features. It turns
// p, a plain SVM, into the same objective written in terms of w.
func (p *problem) trainNBSVM(w []float64, blend float64, minimize func() error) error {
	l1, l2, features := p.l1, p.ridge[0], len(p.keys)
	r := make([]float64, len(w))
	p.logRatios(r, p.positive)
	p.ridge, p.l1 = make([]float64, len(w)), 0
	for j := range features {
		r[j] = math.Copysign(max(math.Abs(r[j]), 1e-3), r[j]) // keeps the ridge finite
		p.ridge[j] = l2 / (r[j] * r[j])
	}
	p.ridge[features] = biasRidge
	if err := minimize(); err != nil {
		return err
	}

	var mean float64
	for j := range features {
		mean += math.Abs(w[j]/r[j]) / float64(features)
	}
	r[features] = 0
	p.prior, p.unit, p.scale, p.l1 = make([]float64, len(w)), r, blend, l1
	for j := range w {
		p.prior[j], p.unit[j] = (1-blend)*mean*r[j], blend*math.Abs(r[j])
		p.ridge[j] /= blend * blend
		w[j] = p.prior[j] + blend*w[j]
	}
	if l1 == 0 {
		return nil
	}
	// L1 is measured in units of s but from w = 0, which is what drops a feature.
	return minimize()
}
