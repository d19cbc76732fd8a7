// Package linear trains and runs linear classifiers whose weights take only a
// few distinct values: logistic regression, SVM, NBSVM and naive Bayes, on
// sparse vectors or on the words and word pairs of a text.
//
// Start and Unconstrained are in Settings.Solver only because that is the
// solver's own type. They are frozen: Train refuses them.
package linear

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/internal/modelfile"
	"github.com/condense-go/condense/models/internal/training"
)

// maxWeights is a limit on features times classes. Training takes up to about
// 100 bytes for each.
const maxWeights = 1 << 26

// textOdds gives a model of text long hashes where their 12 more bits cost under 25 KB.
// The indices of LIBSVM's format are stored whole.
var textOdds = training.HashOdds{Short: 1 << 12, Small: 16_000}

// Train returns the classifier of a dataset. It is the model that its file
// holds, hashes and all, so saving and loading it changes no prediction. The
// same data and settings give the same model on one machine.
func Train(ctx context.Context, data *corpus.Dataset, settings Settings) (*Model, error) {
	if err := checkInput(data, settings); err != nil {
		return nil, err
	}
	s := settings.withDefaults(data.Format)
	m, err := newMatrix(ctx, data, s.Algorithm == NBSVM || s.Algorithm == NaiveBayes)
	if err != nil {
		return nil, err
	}
	if int64(len(m.keys))*int64(outputs(len(m.labels))) > maxWeights {
		return nil, fmt.Errorf("%d features times %d classes are more than the %d weights that can be trained",
			len(m.keys), len(m.labels), maxWeights)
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
		w, err = l.condense(ctx, w, s, data.Format, attributes)
		if err != nil {
			return nil, err
		}
	}
	return l.store(w, s.Dense, attributes)
}

func checkInput(data *corpus.Dataset, s Settings) error {
	if data == nil || data.Format != corpus.Text && data.Format != corpus.LIBSVM {
		return errors.New("the dataset's format must be corpus.Text or corpus.LIBSVM")
	}
	return s.Validate()
}

// condense runs the solver from the dense weights. For text, the Staged method
// retrains an imitator of the dense model and not the model itself.
func (l *learner) condense(ctx context.Context, dense []float64, s Settings, format corpus.Format,
	attributes map[string]string,
) ([]float64, error) {
	if !s.imitates(format) {
		return training.Condense(ctx, l.job(dense), s.Solver, attributes)
	}
	maxRare := rarePairs
	if s.Solver.Zeta == 1 || len(s.Solver.Levels) == 1 {
		// With one level, only its pairs can make a strong word stronger.
		maxRare = len(l.keys)
	}
	kept := l.worthKeeping(dense, maxRare)
	student, start := l.imitator(kept, dense)
	condensed, err := training.Condense(ctx, student.job(start), s.Solver, attributes)
	if err != nil {
		return nil, err
	}
	return l.adopt(kept, condensed, dense), nil
}

// job asks for all weights but the biases to be condensed.
func (l *learner) job(dense []float64) training.Job {
	job := training.Job{Learner: l, Dense: dense, Threads: l.threads}
	for k := range l.problems {
		job.Unconstrained = append(job.Unconstrained, k*l.width()+len(l.keys))
	}
	return job
}

// store makes the model of some weights.
func (l *learner) store(w []float64, dense bool, attributes map[string]string) (*Model, error) {
	layout := modelfile.Layout{Columns: len(l.problems), Dense: dense}
	if attributes[inputAttribute] == string(corpus.Text) {
		layout.Odds = textOdds.For(w, dense)
	}
	table, err := modelfile.NewTable(layout, l.keys, func(j, k int) float64 { return w[k*l.width()+j] })
	if err != nil {
		return nil, err
	}
	bias := make([]float64, len(l.problems))
	for k := range bias {
		bias[k] = l.of(k, w)[len(l.keys)]
		if math.IsNaN(bias[k]) || math.IsInf(bias[k], 0) {
			return nil, fmt.Errorf("cannot store a bias of %v", bias[k])
		}
	}
	return newModel(&modelfile.File{
		Kind: kind, Labels: l.labels, Attributes: attributes, Table: table,
		Unconstrained: map[string][]float64{biasName: bias},
	})
}
