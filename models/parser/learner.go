package parser

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/condense-go/condense/solver"
)

// learner learns all the weights as one vector: the pruner's, then those of
// trees, then those of relations.
type learner struct {
	online
	examples, pruned []*example // pruned are those with choices
	columns          columnSet
	labels           []string
	root             int

	features, relationFeatures *index
	// pairs has, for each relation feature, the labels that it has a weight for.
	pairs               rows
	prunerSize, treeEnd int

	random *rand.Rand
	chart  chart
	scores []float32
	found  []int32
	counts []int8
}

// The margins give the weights of trees and of relations a like size, so that
// they can share their levels.
const (
	treeMargin     = 1
	relationMargin = 0.5
)

// Learn makes one pass over the examples, and returns the mean of the weights during it.
func (l *learner) Learn(ctx context.Context, w []float64, p solver.Penalty) error {
	l.start(w, &p)
	if err := l.pass(ctx, l.pruned, l.learnChoices, 0, l.prunerSize); err != nil {
		return err
	}
	l.average(0, l.prunerSize)
	if err := l.pass(ctx, l.examples, l.learnSentence, l.prunerSize, len(w)); err != nil {
		return err
	}
	l.average(l.prunerSize, len(w))
	for i, v := range l.w {
		if !p.Fixed[i] {
			w[i] = float64(v)
		}
	}
	return nil
}

// Curvature gives the summed squared gradients of the dense training.
func (l *learner) Curvature(h, _ []float64) {
	for i := range h {
		h[i] = float64(l.squares[i]) + 1
	}
}

// pass learns from each example in a random order. Now and then it
// regularises the weights in the range that they belong to.
func (l *learner) pass(ctx context.Context, examples []*example, learn func(*example), from, to int) error {
	const sweeps = 8
	l.random.Shuffle(len(examples), func(i, j int) { examples[i], examples[j] = examples[j], examples[i] })
	for batch := range slices.Chunk(examples, (len(examples)+sweeps-1)/sweeps) {
		for _, e := range batch {
			if err := ctx.Err(); err != nil {
				return err
			}
			learn(e)
			l.tick(1 / float64(len(examples)))
		}
		l.regularise(from, to, float64(len(batch))/float64(len(examples)), from == 0)
	}
	return nil
}

func (l *learner) score(features []int32) (total float32) {
	w := l.w
	for _, i := range features {
		total += w[i]
	}
	return total
}

// learnChoices follows the gradient of the log likelihood of each word's head.
func (l *learner) learnChoices(e *example) {
	const negligible = 0.01
	n := len(e.words)
	l.scores = resized(l.scores, n)
	for word := 1; word <= n; word++ {
		first, right := (word-1)*n, e.heads[word]
		if right > word {
			right--
		}
		for i := range n {
			l.scores[i] = l.score(e.choices.row(first+i)) * prunerSharpness
		}
		softmax(l.scores)
		l.scores[right]--
		for i, excess := range l.scores {
			if max(excess, -excess) > negligible {
				l.push(e.choices.row(first+i), -excess)
			}
		}
		l.stepAdaptive()
	}
}

func softmax(scores []float32) {
	const negligible = -10
	top := slices.Max(scores)
	for i, score := range scores {
		if scores[i] = 0; score-top > negligible {
			scores[i] = float32(math.Exp(float64(score - top)))
		}
	}
	total := sum(scores)
	for i := range scores {
		scores[i] /= total
	}
}

func (l *learner) learnSentence(e *example) {
	l.learnTree(e)
	for word := range e.words {
		l.learnRelation(e.relations.row(word), e.labels[word])
	}
}

// learnTree asks that the right tree beat every other by a margin for each wrong head.
func (l *learner) learnTree(e *example) {
	l.scores = resized(l.scores, e.graph.parts)
	from := int32(0)
	for part, to := range e.parts.ends {
		l.scores[part], from = l.score(e.parts.numbers[from:to]), to
	}
	for _, a := range e.graph.arcs {
		if int(a.head) != e.heads[a.word] {
			l.scores[a.part] += treeMargin
		}
	}
	heads, _ := l.chart.decode(&e.graph, l.scores)
	if slices.Equal(heads, e.heads) {
		return
	}
	l.found, l.counts = e.graph.appendParts(l.found[:0], heads), zeroed(l.counts, e.graph.parts)
	for _, part := range e.right {
		l.counts[part]++
	}
	for _, part := range l.found {
		l.counts[part]--
	}
	var loss float32
	for part, count := range l.counts {
		if count != 0 {
			l.push(e.parts.row(part), float32(count))
			loss -= float32(count) * l.scores[part]
		}
	}
	l.step(loss)
}

// learnRelation asks that the right label beat every other by a margin.
func (l *learner) learnRelation(features []int32, right int) {
	l.scores = zeroed(l.scores, len(l.labels))
	for _, feature := range features {
		labels, first := l.pairsOf(feature)
		for i, w := range l.w[first:][:len(labels)] {
			l.scores[labels[i]] += w
		}
	}
	l.scores[right] -= relationMargin
	rival := bestExcept(l.scores, l.root)
	if rival == right {
		return
	}
	for _, feature := range features {
		labels, first := l.pairsOf(feature)
		for i, label := range labels {
			switch int(label) {
			case right:
				l.push([]int32{first + int32(i)}, 1)
			case rival:
				l.push([]int32{first + int32(i)}, -1)
			}
		}
	}
	l.step(l.scores[rival] - l.scores[right])
}

// pairsOf returns the labels of a relation feature, and the number of the first one's weight.
func (l *learner) pairsOf(feature int32) (labels []int32, first int32) {
	labels = l.pairs.row(int(feature))
	return labels, int32(l.treeEnd) + l.pairs.ends[feature] - int32(len(labels))
}
