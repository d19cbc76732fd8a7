// Package linear trains and runs linear classifiers whose weights take only a
// few distinct values: logistic regression, SVM, NBSVM and naive Bayes, on
// sparse vectors or on the words and word pairs of a text.
package linear

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/internal/modelfile"
	"github.com/condense-go/condense/solver"
)

// Algorithm is a kind of classifier. With more than two classes, all but
// NaiveBayes train each class against the rest.
type Algorithm string

// The algorithms.
const (
	Logistic   Algorithm = "logistic" // logistic regression
	SVM        Algorithm = "svm"      // linear SVM with the squared hinge loss
	NBSVM      Algorithm = "nbsvm"    // Wang and Manning's blend of an SVM and naive Bayes
	NaiveBayes Algorithm = "nb"       // multinomial naive Bayes
)

// Settings steer Train. The zero value asks for a model of nine levels.
type Settings struct {
	// Algorithm is by default NBSVM for text, and Logistic otherwise.
	Algorithm Algorithm
	// L1 and L2 add L1·‖w‖₁ + L2/2·‖w‖² to the loss, which is summed over the
	// examples: LIBLINEAR's C is 1/L2. An L2 of 0 means none if L1 is set,
	// except for NBSVM, and else the default: 1, but on text 10 for an SVM or
	// an NBSVM condensed by the Staged method.
	L1, L2 float64
	// Dense leaves the weights as they are trained.
	Dense bool
	// Solver says how to condense them. Its Start and Unconstrained must be
	// empty. Naive Bayes has no loss to retrain on, so it is condensed by QT.
	Solver solver.Settings

	// blend is NBSVM's β, the SVM's share of a weight.
	blend float64
}

// maxWeights is a limit on features times classes. Training takes up to about
// 100 bytes for each.
const maxWeights = 1 << 26

// Train returns the classifier of a dataset. It is the model that its file
// holds, hashes and all, so saving and loading it changes no prediction. The
// same data and settings give the same model on one machine.
func Train(ctx context.Context, data *corpus.Dataset, settings Settings) (*Model, error) {
	if data == nil || data.Format != corpus.Text && data.Format != corpus.LIBSVM {
		return nil, errors.New("the dataset's format must be corpus.Text or corpus.LIBSVM")
	}
	if err := settings.Validate(); err != nil {
		return nil, err
	}
	s := settings.withDefaults(data.Format)
	m, err := newMatrix(ctx, data, s.Algorithm == NBSVM || s.Algorithm == NaiveBayes)
	if err != nil {
		return nil, err
	}
	if int64(len(m.keys))*int64(outputs(len(m.labels))) > maxWeights {
		return nil, fmt.Errorf("%d features times %d classes are more than the %d weights that can be trained", len(m.keys), len(m.labels), maxWeights)
	}
	sharpness, err := fitSharpness(ctx, m, s)
	if err != nil {
		return nil, err
	}
	attributes := map[string]string{
		inputAttribute:     string(data.Format),
		algorithmAttribute: string(s.Algorithm),
		sharpnessAttribute: strconv.FormatFloat(sharpness, 'g', 4, 64),
	}
	l := newLearner(m, s)
	w, err := l.dense(ctx, s, converge)
	if err != nil {
		return nil, err
	}
	if !s.Dense {
		result, err := l.condense(ctx, w, s, data.Format)
		if err != nil {
			return nil, err
		}
		w = result.Weights
		attributes["method"], attributes["stop"] = s.Solver.Method.String(), string(result.Stop)
		attributes["iterations"] = strconv.Itoa(result.Last.Number)
	}
	return l.store(w, s.Dense, attributes)
}

// Validate returns the error that Train would for these settings, whatever the data.
func (s Settings) Validate() error {
	switch {
	case !slices.Contains([]Algorithm{"", Logistic, SVM, NBSVM, NaiveBayes}, s.Algorithm):
		return fmt.Errorf("unknown algorithm %q", s.Algorithm)
	case !(min(s.L1, s.L2) >= 0 && max(s.L1, s.L2) <= maxValue) || s.L2 > 0 && s.L2 < 1/maxValue:
		return fmt.Errorf("L1 and L2 must be 0, or from %v to %v", 1/maxValue, maxValue)
	case s.Solver.Start != nil || s.Solver.Unconstrained != nil:
		return errors.New("a classifier sets the solver's Start and Unconstrained itself")
	case s.Algorithm == NaiveBayes && s.L1+s.L2 > 0:
		return errors.New("naive Bayes takes neither L1 nor L2")
	case s.Algorithm == NaiveBayes && s.Solver.Method == solver.Paper:
		return errors.New("naive Bayes has no loss for the paper's loop: it is dense or quantized once")
	}
	return s.Solver.Validate()
}

func (s Settings) withDefaults(format corpus.Format) Settings {
	if s.Algorithm == "" {
		if s.Algorithm = Logistic; format == corpus.Text {
			s.Algorithm = NBSVM
		}
	}
	if s.Algorithm == NaiveBayes {
		s.Solver.Method = solver.QT
	}
	l2, blend := 1.0, 0.25 // Wang and Manning's settings
	switch {
	case s.L1 > 0 && s.Algorithm != NBSVM:
		l2 = 0
	case s.Algorithm == SVM && format == corpus.Text:
		l2 = 10
	case s.Algorithm == NBSVM && s.imitates(format):
		// Few levels suit weights with light tails.
		l2, blend = 10, 0.15
	}
	s.L2, s.blend = cmp.Or(s.L2, l2), cmp.Or(s.blend, blend)
	return s
}

func (s Settings) imitates(format corpus.Format) bool {
	return format == corpus.Text && !s.Dense && s.Solver.Method == solver.Staged
}

// condense runs the solver from the dense weights.
func (l *learner) condense(ctx context.Context, dense []float64, s Settings, format corpus.Format) (*solver.Result, error) {
	if !s.imitates(format) {
		return l.solve(ctx, dense, s.Solver)
	}
	rare := rarePairs
	if s.Solver.Zeta == 1 || len(s.Solver.Levels) == 1 {
		// With one level, only its pairs can make a strong word stronger.
		rare = len(l.keys)
	}
	kept := l.worthKeeping(dense, rare)
	student, start := l.imitator(kept, dense)
	result, err := student.solve(ctx, start, s.Solver)
	if err != nil {
		return nil, err
	}
	result.Weights = l.adopt(kept, result.Weights, dense)
	return result, nil
}

func (l *learner) solve(ctx context.Context, start []float64, s solver.Settings) (*solver.Result, error) {
	if s.Method != solver.Paper { // which starts from zero
		s.Start = start
	}
	for k := range l.problems {
		s.Unconstrained = append(s.Unconstrained, k*l.width()+len(l.keys))
	}
	return solver.Solve(ctx, l, len(start), s)
}

// store makes the model of some weights.
func (l *learner) store(w []float64, dense bool, attributes map[string]string) (*Model, error) {
	layout := modelfile.Layout{Columns: len(l.problems), Dense: dense}
	if attributes[inputAttribute] == string(corpus.Text) {
		layout.Odds = odds(w, dense)
	}
	table, err := modelfile.NewTable(layout, l.keys, func(j, k int) float64 { return w[k*l.width()+j] })
	if err != nil {
		return nil, err
	}
	bias := make([]float64, len(l.problems))
	for k := range bias {
		if bias[k] = l.of(k, w)[len(l.keys)]; math.IsNaN(bias[k]) || math.IsInf(bias[k], 0) {
			return nil, fmt.Errorf("cannot store a bias of %v", bias[k])
		}
	}
	return newModel(&modelfile.File{
		Kind: kind, Labels: l.labels, Attributes: attributes, Table: table,
		Unconstrained: map[string][]float64{biasName: bias},
	})
}

// odds says how seldom an unknown word may match. The hashes are most of a
// condensed model, so they are long only where that costs under 25 KB.
func odds(w []float64, dense bool) uint64 {
	nonZero := 0
	for _, v := range w {
		if v != 0 {
			nonZero++
		}
	}
	if dense || nonZero <= 16_000 {
		return 1 << 24
	}
	return 1 << 12
}
