package linear

import (
	"context"
	"math"
	"slices"
)

// probabilities turns scores into one chance a class. Scores of one class
// against the rest each go through a sigmoid, and are then scaled to sum to 1.
func probabilities(p, scores []float64, sharpness float64, softmax bool) {
	const limit = 1e300
	for c, score := range scores {
		if p[c] = max(-limit, min(sharpness*score, limit)); math.IsNaN(p[c]) {
			p[c] = 0 // features so large that their terms overflowed both ways
		}
	}
	if len(scores) == 1 {
		p[0], p[1] = 1/(1+math.Exp(p[0])), 1/(1+math.Exp(-p[0]))
		return
	}
	if !softmax {
		for c, z := range p {
			p[c] = min(z, 0) - math.Log1p(math.Exp(-math.Abs(z)))
		}
	}
	top, sum := slices.Max(p), 0.0
	for c := range p {
		p[c] = math.Exp(p[c] - top)
		sum += p[c]
	}
	for c := range p {
		p[c] /= sum
	}
}

// fitSharpness finds the factor that makes scores log odds. The model's scores
// on its own examples are too sure for that, so it trains a rough dense model
// without some of them, and maximises the likelihood of those.
func fitSharpness(ctx context.Context, m *matrix, s Settings) (float64, error) {
	if s.Algorithm == Logistic {
		return 1, nil
	}
	held := m.holdOut()
	l := newLearner(m.subset(func(i int) bool { return held[i] < 0 }), s)
	if len(l.keys) == 0 || len(l.class) == len(m.class) {
		return 1, nil
	}
	w, err := l.dense(ctx, s, effort{steps: 10, sweeps: 10, tolerance: 0.05})
	if err != nil {
		return 0, err
	}
	scores, classes := l.heldScores(m, held, w)
	p := make([]float64, len(m.labels))
	// As in Platt's scaling, the labels are doubted a little, which keeps the
	// factor finite when every one is predicted rightly.
	doubt := 1 / float64(len(classes)+2)
	surprise := func(logSharpness float64) (sum float64) {
		for i, class := range classes {
			probabilities(p, scores[i], math.Exp(logSharpness), s.Algorithm == NaiveBayes)
			for c, chance := range p {
				share := doubt / float64(len(p)-1)
				if c == int(class) {
					share = 1 - doubt
				}
				sum -= share * math.Log(chance+1e-300)
			}
		}
		return sum
	}
	return math.Exp(goldenSection(surprise, -10, 6, 0.02)), nil
}

// holdOut numbers about a fifth of each class from 0, and marks the other
// examples with −1. It takes no more than one number needs.
func (m *matrix) holdOut() []int {
	enough := max(200, 4000/len(m.labels))
	every := max(5, len(m.class)/enough)
	held, seen, n := make([]int, len(m.class)), make([]int, len(m.labels)), 0
	for i, c := range m.class {
		if held[i], seen[c] = -1, seen[c]+1; seen[c]%every == 0 {
			held[i] = n
			n++
		}
	}
	return held
}

// heldScores scores the examples of all that the learner's matrix lacks.
func (l *learner) heldScores(all *matrix, held []int, w []float64) (scores [][]float64, classes []int32) {
	add := func(scores []float64, j int, value float64) {
		for k := range scores {
			scores[k] += value * w[k*l.width()+j]
		}
	}
	for i, h := range held {
		if h >= 0 {
			scores, classes = append(scores, make([]float64, len(l.problems))), append(classes, all.class[i])
			add(scores[h], len(l.keys), 1)
		}
	}
	j := 0
	for column, key := range all.keys {
		if j == len(l.keys) || l.keys[j] != key {
			continue
		}
		rows, values := all.column(column)
		for k, i := range rows {
			if held[i] >= 0 && values == nil {
				add(scores[held[i]], j, 1)
			} else if held[i] >= 0 {
				add(scores[held[i]], j, values[k])
			}
		}
		j++
	}
	return scores, classes
}

// goldenSection returns where a function with one minimum is least.
func goldenSection(f func(float64) float64, low, high, tolerance float64) float64 {
	const ratio = math.Phi - 1
	a, b := high-ratio*(high-low), low+ratio*(high-low)
	for fa, fb := f(a), f(b); high-low > tolerance; {
		if fa <= fb {
			high, b, fb = b, a, fa
			a = high - ratio*(high-low)
			fa = f(a)
		} else {
			low, a, fa = a, b, fb
			b = low + ratio*(high-low)
			fb = f(b)
		}
	}
	return (low + high) / 2
}
