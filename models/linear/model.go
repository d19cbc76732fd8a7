package linear

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/internal/modelfile"
)

// The names that a classifier has in a model file.
const (
	kind               = "classifier"
	biasName           = "bias"
	inputAttribute     = "input"
	algorithmAttribute = "algorithm"
	sharpnessAttribute = "sharpness"
)

// Model is a classifier, from Train or Load. It is safe for concurrent use.
// The zero Model has no labels: it predicts "", and cannot be stored.
type Model struct {
	file   *modelfile.File
	format corpus.Format
	bias   []float64
	// sharpness turns a score into log odds.
	sharpness float64
	softmax   bool
}

// Load reads a model file, such as one embedded with go:embed. It keeps no
// reference to data.
func Load(data []byte) (*Model, error) {
	file, err := modelfile.Parse(data)
	if err != nil {
		return nil, err
	}
	return newModel(file)
}

func newModel(file *modelfile.File) (*Model, error) {
	if file.Kind != kind {
		return nil, fmt.Errorf("the model is a %q, not a classifier", file.Kind)
	}
	m := &Model{
		file:    file,
		format:  corpus.Format(file.Attributes[inputAttribute]),
		bias:    file.Unconstrained[biasName],
		softmax: Algorithm(file.Attributes[algorithmAttribute]) == NaiveBayes,
	}
	if m.format != corpus.Text && m.format != corpus.LIBSVM {
		return nil, fmt.Errorf("the model takes %q input, which this release does not know: update condense", m.format)
	}
	if n := outputs(len(file.Labels)); len(file.Labels) < 2 || len(m.bias) != n || file.Table.Columns() != n {
		return nil, errors.New("the model is malformed: its labels, biases and weights differ in number")
	}
	var err error
	m.sharpness, err = strconv.ParseFloat(file.Attributes[sharpnessAttribute], 64)
	if err != nil || !(m.sharpness > 0) || math.IsInf(m.sharpness, 0) {
		return nil, errors.New("the model is malformed: its sharpness is not a positive number")
	}
	return m, nil
}

func (m *Model) isZero() bool { return m == nil || m.file == nil }

// MarshalBinary returns the model file. It fails only for the zero Model.
func (m *Model) MarshalBinary() ([]byte, error) {
	if m.isZero() {
		return nil, modelfile.ErrZero
	}
	return m.file.Marshal(), nil
}

// Labels returns the classes, in the order of Probabilities.
func (m *Model) Labels() []string {
	if m.isZero() {
		return nil
	}
	return slices.Clone(m.file.Labels)
}

// Format says which part of an example the model reads: its Text or its Features.
func (m *Model) Format() corpus.Format {
	if m.isZero() {
		return ""
	}
	return m.format
}

// reads reports whether the model can answer an example. One that has only the part
// that the model does not read would get the label of the bias alone.
func (m *Model) reads(example corpus.Example) bool {
	hasText, hasFeatures := example.Text != "", len(example.Features) > 0
	switch m.Format() {
	case corpus.Text:
		return hasText || !hasFeatures
	case corpus.LIBSVM:
		return hasFeatures || !hasText
	}
	return false
}

// Predict returns the likeliest label. It ignores the example's own label,
// and features that it does not know. It returns "", which is no label, for an
// example of the other Format.
func (m *Model) Predict(example corpus.Example) string {
	if !m.reads(example) {
		return ""
	}
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	return m.file.Labels[best(m.score(s, example))]
}

// Probabilities returns the chance of each of Labels. They sum to 1. It
// returns nil where Predict returns "".
func (m *Model) Probabilities(example corpus.Example) []float64 {
	if !m.reads(example) {
		return nil
	}
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	p := make([]float64, len(m.file.Labels))
	probabilities(p, m.score(s, example), m.sharpness, m.softmax)
	return p
}

// Correct returns how many of the examples Predict gives their own label.
func (m *Model) Correct(examples []corpus.Example) int {
	n := 0
	for _, example := range examples {
		if m.reads(example) && m.Predict(example) == example.Label {
			n++
		}
	}
	return n
}

// scratch is the memory of one prediction.
type scratch struct {
	keys   []uint64
	rows   []int
	scores []float64
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func (m *Model) score(s *scratch, example corpus.Example) []float64 {
	table := m.file.Table
	s.scores = append(s.scores[:0], m.bias...)
	add := func(row int, value float64) {
		for _, e := range table.Row(row) {
			s.scores[e.Column] += float64(e.Weight * value) // not fused, so that all machines agree
		}
	}
	if m.format == corpus.LIBSVM {
		for _, f := range example.Features {
			if row := table.Find(uint64(f.Index)); row >= 0 {
				add(row, f.Value)
			}
		}
		return s.scores
	}
	s.keys, s.rows = appendKeys(s.keys[:0], example.Text), s.rows[:0]
	for _, key := range s.keys {
		if row := table.Find(key); row >= 0 {
			s.rows = append(s.rows, row)
		}
	}
	slices.Sort(s.rows)
	for _, row := range slices.Compact(s.rows) {
		add(row, 1)
	}
	return s.scores
}

// best returns the class that scores choose, the first on a tie.
func best(scores []float64) int {
	if len(scores) == 1 && scores[0] > 0 {
		return 1
	}
	top := 0
	for c, score := range scores {
		if score > scores[top] {
			top = c
		}
	}
	return top
}
