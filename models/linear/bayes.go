package linear

import (
	"math"
)

// smoothing is added to every count: Laplace's add-one smoothing.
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
	inClass := m.logShares(r, class, false)
	inRest := m.logShares(rest, class, true)
	r[len(m.keys)] = math.Log((inClass + smoothing) / (inRest + smoothing))
	for j, v := range rest {
		r[j] -= v
	}
}

// naiveBayes sets the weights of multinomial naive Bayes. It reads the matrix once a class.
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
		examples := l.logShares(part, int32(k), false)
		part[len(l.keys)] = math.Log(examples + smoothing)
		for j, v := range part {
			mean[j] += v / float64(len(l.problems))
		}
	}
	for i := range w {
		w[i] -= mean[i%len(mean)]
	}
}
