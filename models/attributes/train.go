package attributes

import (
	"context"
	"errors"
	"slices"

	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/linear"
	"github.com/condense-go/condense/solver"
)

// thresholds are those that training chooses from.
var thresholds = func() (all []float64) {
	for percent := 4; percent <= 90; percent += 2 {
		all = append(all, float64(percent)/100)
	}
	return all
}()

// The labels of the classifier, in its order.
const (
	differentLabel = "different"
	sameLabel      = "same"
)

// Train returns a model whose weights and threshold suit all the examples.
func (e *Examples) Train(ctx context.Context) (*Model, error) {
	data := &corpus.Dataset{Format: corpus.LIBSVM}
	for _, x := range e.categories {
		for _, p := range x.pairs {
			if synonyms, known := x.truth.judge(p.a, p.b); known {
				labelled := x.exampleOf(p)
				labelled.Label = differentLabel
				if synonyms {
					labelled.Label = sameLabel
				}
				data.Examples = append(data.Examples, labelled)
			}
		}
	}
	for _, label := range []string{differentLabel, sameLabel} {
		if !slices.ContainsFunc(data.Examples, func(x corpus.Example) bool { return x.Label == label }) {
			return nil, errors.New("among the labelled names that look alike, some must be synonyms and some not")
		}
	}
	const levels = 12 // twenty weights need nearly one each
	settings := linear.Settings{Algorithm: linear.Logistic, Solver: solver.Settings{Zeta: levels}, Threads: e.threads}
	classifier, err := linear.Train(ctx, data, settings)
	if err != nil {
		return nil, err
	}
	m := &Model{classifier: classifier}
	if err := e.chooseThresholds(ctx, m); err != nil {
		return nil, err
	}
	return m, nil
}

func (e *Examples) chooseThresholds(ctx context.Context, m *Model) error {
	clusters, trigrams := make([]float64, len(thresholds)), make([]float64, len(thresholds))
	for _, x := range e.categories {
		joins, err := m.join(ctx, x.comparison, thresholds[0], e.threads)
		if err != nil {
			return err
		}
		for i, threshold := range thresholds {
			clusters[i] += x.truth.scoreGroups(groupsAfter(len(x.truth), joins, threshold)).F1()
			trigrams[i] += x.truth.scoreLinks(x.trigrams, threshold).F1()
		}
	}
	m.threshold, m.trigramThreshold = bestThreshold(clusters), bestThreshold(trigrams)
	return nil
}

// bestThreshold takes a score for each threshold. It averages them with their neighbours, since few joins decide each.
func bestThreshold(scores []float64) float64 {
	const reach = 4
	smooth := make([]float64, len(scores))
	for i := range scores {
		for j := i - reach; j <= i+reach; j++ {
			smooth[i] += scores[min(max(j, 0), len(scores)-1)]
		}
	}
	first := slices.Index(smooth, slices.Max(smooth))
	last := first
	for last+1 < len(smooth) && smooth[last+1] == smooth[first] {
		last++
	}
	return thresholds[(first+last)/2]
}
