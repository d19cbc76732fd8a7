package parser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/internal/modelfile"
	"github.com/condense-go/condense/solver"
)

// Settings steer Train. The zero value asks for nine levels.
type Settings struct {
	// Columns names those that features come from, among "form", "lemma",
	// "upos", "xpos" and "feats". The default is all that the trees fill.
	Columns []string
	// L1, if positive, trains by regularised dual averaging, with L1·‖w‖₁
	// added to the summed loss. Otherwise the updates are passive-aggressive.
	L1 float64
	// L2 limits a passive-aggressive step to 1/L2. The default is 100.
	L2 float64
	// Epochs is the number of passes of the dense training, 6 by default.
	Epochs int
	// Dense keeps the weights as they are learned.
	Dense bool
	// Solver says how to condense them. Its Start and Unconstrained must be empty.
	Solver solver.Settings
}

const (
	defaultL2     = 100
	defaultEpochs = 6
	prunerEpochs  = 3
	maxLabels     = 1000
	maxLevel      = 1e6
)

// Validate returns the error that Train would for these settings, whatever the trees.
func (s Settings) Validate() error {
	switch {
	case !(s.L1 >= 0 && s.L1 <= math.MaxFloat32 && s.L2 >= 0 && s.L2 <= math.MaxFloat32):
		return errors.New("L1 and L2 must be finite and not negative")
	case s.Epochs < 0:
		return errors.New("the number of epochs must not be negative")
	case s.Solver.Start != nil || s.Solver.Unconstrained != nil:
		return errors.New("a parser takes no start and no unconstrained weights")
	case slices.ContainsFunc(s.Solver.Levels, func(v float64) bool { return v > maxLevel }):
		return fmt.Errorf("a parser's levels must be at most %g", maxLevel)
	}
	if _, err := parseColumns(s.Columns); err != nil {
		return err
	}
	return s.Solver.Validate()
}

// Train learns a parser from trees in which every word has a head. Arcs may
// cross, and a sentence may have several roots: the parser learns the nearby
// projective tree. On one machine, the same input gives the same model.
func Train(ctx context.Context, trees []*corpus.Tree, s Settings) (*Model, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	l, err := newLearner(trees, s)
	if err != nil {
		return nil, err
	}
	if err := l.trainDense(ctx, cmp.Or(s.Epochs, defaultEpochs)); err != nil {
		return nil, err
	}
	return l.finish(ctx, l.weights(), s)
}

func newLearner(trees []*corpus.Tree, s Settings) (*learner, error) {
	l := &learner{
		online:   online{l1: float32(s.L1), longest: float32(1 / cmp.Or(s.L2, defaultL2))},
		features: newIndex(), relationFeatures: newIndex(), random: rand.New(rand.NewPCG(1, 2)),
	}
	for i, t := range trees {
		if err := checkTree(t); err != nil {
			return nil, fmt.Errorf("sentence %d: %w", i+1, err)
		}
		if len(t.Words) > 0 && len(t.Words) <= MaxWords {
			e := &example{words: t.Words, heads: headsOf(t.Words)}
			makeProjective(e.heads)
			l.examples, l.columns = append(l.examples, e), l.columns|filledColumns(t.Words)
		}
	}
	if len(l.examples) == 0 {
		return nil, fmt.Errorf("there is no sentence of 1 to %d words", MaxWords)
	}
	if asked, _ := parseColumns(s.Columns); asked&^l.columns != 0 {
		return nil, fmt.Errorf("no word has a value for %s", strings.Join((asked&^l.columns).names(), " or "))
	} else if asked != 0 {
		l.columns = asked
	}
	l.random.Shuffle(len(l.examples), func(i, j int) { l.examples[i], l.examples[j] = l.examples[j], l.examples[i] })
	return l, l.collectLabels()
}

func checkTree(t *corpus.Tree) error {
	if t == nil {
		return errors.New("the tree is nil")
	}
	if i := slices.IndexFunc(t.Words, func(w corpus.Word) bool { return w.Head == corpus.NoHead }); i >= 0 {
		return fmt.Errorf("word %d has no head", i+1)
	}
	return t.Validate()
}

// collectLabels lists the relations. One is kept for the root if every root has it and no other word does.
func (l *learner) collectLabels() error {
	ofRoots, all := map[string]bool{}, map[string]bool{}
	for _, e := range l.examples {
		for _, w := range e.words {
			if w.Head == 0 {
				ofRoots[w.Deprel] = true
			} else {
				all[w.Deprel] = true
			}
		}
	}
	roots := slices.Collect(maps.Keys(ofRoots))
	reserved := len(roots) == 1 && !all[roots[0]]
	if maps.Copy(all, ofRoots); len(all) > maxLabels {
		return fmt.Errorf("there are %d different relations, and a parser can have %d", len(all), maxLabels)
	}
	if l.labels, l.root = slices.Sorted(maps.Keys(all)), -1; reserved {
		l.root = slices.Index(l.labels, roots[0])
	}
	return nil
}

// trainDense trains the pruner, and then the rest on the arcs that it keeps.
func (l *learner) trainDense(ctx context.Context, epochs int) error {
	if err := l.preparePruner(ctx); err != nil {
		return err
	}
	for range prunerEpochs {
		if err := l.pass(ctx, l.pruned, l.learnChoices, 0, l.prunerSize); err != nil {
			return err
		}
	}
	l.average(0, l.prunerSize)
	for _, prepare := range []func(context.Context) error{l.prune, l.numberTrees, l.prepareTrees, l.prepareRelations} {
		if err := prepare(ctx); err != nil {
			return err
		}
	}
	for range epochs {
		if err := l.pass(ctx, l.examples, l.learnSentence, l.prunerSize, len(l.w)); err != nil {
			return err
		}
	}
	l.average(l.prunerSize, len(l.w))
	return nil
}

func (l *learner) weights() []float64 {
	w := make([]float64, len(l.w))
	for i, v := range l.w {
		w[i] = float64(v)
	}
	return w
}

// finish condenses the dense weights, if that is asked for, and makes the model.
func (l *learner) finish(ctx context.Context, w []float64, s Settings) (*Model, error) {
	attributes := map[string]string{
		"algorithm": "passive-aggressive", "input": "conllu",
		featuresAttribute: featureVersion, columnsAttribute: strings.Join(l.columns.names(), " "),
	}
	if s.L1 > 0 {
		attributes["algorithm"] = "dual averaging"
	}
	if l.root >= 0 {
		attributes[rootAttribute] = l.labels[l.root]
	}
	if !s.Dense {
		if s.Solver.Method != solver.Paper { // which starts from zero
			s.Solver.Start = w
		}
		l.random = rand.New(rand.NewPCG(3, 4))
		result, err := solver.Solve(ctx, l, len(w), s.Solver)
		if err != nil {
			return nil, err
		}
		w = result.Weights
		attributes["method"], attributes["stop"] = s.Solver.Method.String(), string(result.Stop)
		attributes["iterations"] = strconv.Itoa(result.Last.Number)
	}
	table, err := l.store(w, s.Dense)
	if err != nil {
		return nil, err
	}
	return newModel(&modelfile.File{Kind: kind, Labels: l.labels, Attributes: attributes, Table: table})
}

func (l *learner) store(w []float64, dense bool) (*modelfile.Table, error) {
	// One unknown feature in so many is taken for a known one.
	layout := modelfile.Layout{Columns: 1 + len(l.labels), Odds: 1 << 12, Dense: dense}
	if dense {
		layout.Odds = 1 << 24
	}
	keys := slices.Concat(l.features.keys, l.relationFeatures.keys)
	return modelfile.NewTable(layout, keys, func(i, column int) float64 {
		if i >= l.treeEnd {
			labels, first := l.pairsOf(int32(i - l.treeEnd))
			if at := slices.Index(labels, int32(column-1)); at >= 0 {
				return w[int(first)+at]
			}
		} else if column == 0 {
			return w[i]
		}
		return 0
	})
}
