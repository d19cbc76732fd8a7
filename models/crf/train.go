// Package crf trains and runs a first-order linear-chain CRF whose weights
// take only a few distinct values. It tags entities or parts of speech.
package crf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"

	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/internal/modelfile"
	"github.com/condense-go/condense/solver"
)

// Features names the features of token i, such as "in gazetteer".
type Features func(tokens []string, i int) []string

// Settings steer Train. The zero value asks for a model of nine levels.
type Settings struct {
	// L1 and L2 add L1·‖w‖₁ + L2/2·‖w‖² to the negative log-likelihood, which
	// is summed over the sentences. If both are 0, they are 0.02 and 0.3.
	L1, L2 float64
	// Dense leaves the weights as they are trained.
	Dense bool
	// Solver says how to condense them. Its Start and Unconstrained must be
	// empty. The Staged method defaults to 20 iterations and a Rho of 0.01.
	Solver solver.Settings
	// Start is a dense model of the same data and settings. It is condensed
	// in place of a new one.
	Start *Model

	// Features adds the caller's own features. A model file cannot hold the
	// function, so a loaded model needs it again: see Model.WithFeatures.
	Features Features
	// NoBuiltIn leaves out the built-in features of the tokens.
	NoBuiltIn bool

	// Columns and CoNLLU record where in its file the data stood, for
	// Model.Columns. They do not affect training.
	Columns corpus.Columns
	CoNLLU  bool
	// Threads is by default GOMAXPROCS. It does not affect the model.
	Threads int
}

// Validate returns the error that Train would for these settings, whatever the data.
func (s Settings) Validate() error {
	const largest = 1e30
	switch {
	case !(min(s.L1, s.L2) >= 0 && max(s.L1, s.L2) <= largest) || s.L1+s.L2 > 0 && s.L1+s.L2 < 1/largest:
		return fmt.Errorf("L1 and L2 must be 0, or from %v to %v", 1/largest, largest)
	case s.Solver.Start != nil || s.Solver.Unconstrained != nil:
		return errors.New("a tagger sets the solver's Start and Unconstrained itself")
	case s.Start != nil && (s.Dense || s.Start.file == nil || !s.Start.file.Table.Dense()):
		return errors.New("the start must be a dense model, and the result a condensed one")
	case s.Threads < 0:
		return errors.New("the number of threads must not be negative")
	case slices.Min(append([]int{s.Columns.Token, s.Columns.Tag}, s.Columns.Features...)) < 0 || slices.Contains(s.Columns.Features, 0):
		return errors.New("columns count from 1")
	}
	return s.Solver.Validate()
}

// Train returns the tagger of some sentences. It is the model that its file
// holds, hashes and all, so saving and loading it changes no tag. The same
// data and settings give the same model on one machine.
func Train(ctx context.Context, sentences []corpus.Tagged, s Settings) (*Model, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	if s.L1+s.L2 == 0 {
		s.L1, s.L2 = 0.02, 0.3
	}
	s.Threads = cmp.Or(s.Threads, runtime.GOMAXPROCS(0))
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
	} else if s.Dense || s.Solver.Method != solver.Paper { // which starts from zero
		err = l.converge(ctx, w)
	}
	if err != nil {
		return nil, err
	}
	if !s.Dense {
		var result *solver.Result
		if l, result, err = l.condense(ctx, w, s.Solver); err != nil {
			return nil, err
		}
		w = result.Weights
		attributes["method"], attributes["stop"] = s.Solver.Method.String(), string(result.Stop)
		attributes["iterations"] = strconv.Itoa(result.Last.Number)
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
	first := make([]int, len(l.keys)+1) // of each feature's weights
	for _, weight := range l.weights {
		first[weight.feature+1]++
	}
	for f := range l.keys {
		first[f+1] += first[f]
	}
	layout := modelfile.Layout{Columns: n, Dense: dense, Odds: odds(w, dense)}
	table, err := modelfile.NewTable(layout, l.keys, func(f, y int) float64 {
		k, found := slices.BinarySearchFunc(l.weights[first[f]:first[f+1]], y, func(w weight, y int) int { return int(w.label) - y })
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
		Unconstrained: map[string][]float64{"bias": c.bias, "start": c.start, "end": c.end, "transitions": c.transitions},
	})
}

// odds says how seldom an unknown feature may match. The hashes are most of
// a condensed model, so they are long only where that costs under 10 KB.
func odds(w []float64, dense bool) uint64 {
	if dense || countNonZero(w) <= 6000 {
		return 1 << 24
	}
	return 1 << 11
}

func countNonZero(w []float64) (n int) {
	for _, v := range w {
		if v != 0 {
			n++
		}
	}
	return n
}
