// Package crf trains and runs a first-order linear-chain CRF whose weights
// take only a few distinct values. It tags entities or parts of speech.
//
// Settings.Columns and Settings.CoNLLU exist for the condense command, which
// records in a model how its file was laid out. They are frozen: they stay, and
// gain nothing. So are Start and Unconstrained in Settings.Solver, which Train refuses.
package crf

import (
	"context"
	"errors"
	"slices"

	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/internal/modelfile"
	"github.com/condense-go/condense/models/internal/training"
)

// Train returns the tagger of some sentences. It is the model that its file
// holds, hashes and all, so saving and loading it changes no tag. The same
// data and settings give the same model on one machine.
func Train(ctx context.Context, sentences []corpus.Tagged, s Settings) (*Model, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	s = s.withDefaults()
	d, err := newDesign(ctx, sentences, s)
	if err != nil {
		return nil, err
	}
	weights, err := d.candidates(s.Threads)
	if err != nil {
		return nil, err
	}
	l := newLearner(newLikelihood(d, weights, s.Threads), s.L1, s.L2)
	attributes := describe(sentences, s)
	w := make([]float64, l.size())
	if s.Start != nil {
		err = l.recall(w, s.Start, attributes)
	} else if s.Dense || !training.StartsFromZero(s.Solver) {
		err = l.converge(ctx, w, s.MaxSteps)
	}
	if err != nil {
		return nil, err
	}
	if !s.Dense {
		l, w, err = l.condense(ctx, w, s.Solver, attributes)
		if err != nil {
			return nil, err
		}
	}
	m, err := l.store(w, s.Dense, attributes)
	if err != nil {
		return nil, err
	}
	return m.WithFeatures(s.Features), nil
}

// recall sets w to the weights of a dense model.
func (l *learner) recall(w []float64, m *Model, attributes map[string]string) error {
	for _, name := range []string{featuresAttribute, columnCountAttribute} {
		if m.file.Attributes[name] != attributes[name] || !slices.Equal(m.file.Labels, l.labels) {
			return errors.New("the start has other tags or features than the training data")
		}
	}
	copy(w, slices.Concat(m.bias, m.start, m.end, m.transitions))
	for k, weight := range l.weights {
		if row := m.file.Table.Find(l.keys[weight.feature]); row >= 0 {
			for _, e := range m.file.Table.Row(row) {
				if e.Column == int(weight.label) {
					w[len(l.factors)+k] = e.Weight
				}
			}
		}
	}
	return nil
}

// store makes the model of some weights.
func (l *learner) store(w []float64, dense bool, attributes map[string]string) (*Model, error) {
	n := len(l.labels)
	// Feature f has l.weights[first[f]:first[f+1]], by ascending label.
	first := make([]int, len(l.keys)+1)
	for _, weight := range l.weights {
		first[weight.feature+1]++
	}
	for f := range l.keys {
		first[f+1] += first[f]
	}
	byLabel := func(w weight, y int) int { return int(w.label) - y }
	layout := modelfile.Layout{Columns: n, Dense: dense, Odds: hashOdds.For(w, dense)}
	table, err := modelfile.NewTable(layout, l.keys, func(f, y int) float64 {
		k, found := slices.BinarySearchFunc(l.weights[first[f]:first[f+1]], y, byLabel)
		if !found {
			return 0
		}
		return w[chainSize(n)+first[f]+k]
	})
	if err != nil {
		return nil, err
	}
	c := chainOf(slices.Clone(w[:chainSize(n)]), n)
	return newModel(&modelfile.File{
		Kind: kind, Labels: l.labels, Attributes: attributes, Table: table,
		Unconstrained: map[string][]float64{
			"bias": c.bias, "start": c.start, "end": c.end, "transitions": c.transitions,
		},
	})
}

// hashOdds gives a tagger long hashes where their 13 more bits cost under 10 KB.
// The short odds were tuned, and trade the file's size against accuracy.
var hashOdds = training.HashOdds{Short: 1 << 11, Small: 6000}
