package attributes

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/condense-go/condense/internal/parallel"
	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/internal/modelfile"
	"github.com/condense-go/condense/models/internal/section"
	"github.com/condense-go/condense/models/linear"
)

// Model judges whether two names are synonyms. It holds weights, and no text. It is safe for concurrent use.
type Model struct {
	classifier *linear.Model
	// threshold is the least mean chance at which groups are joined, and trigramThreshold the baseline's least cosine.
	threshold, trigramThreshold float64
}

// The names in a model file. docs/model-format.md says what each holds.
const (
	kind               = "synonyms"
	classifierSection  = "classifier"
	thresholdAttribute = "threshold"
	trigramAttribute   = "trigram threshold"
)

// builtInFile is written by "make synonyms". Its weights were fitted to the labels of DI2KG's Alaska benchmark, and of
// the WDC gold standard for product feature extraction. docs/attributes.md credits their authors.
//
//go:embed builtin.model
var builtInFile []byte

var builtIn = sync.OnceValues(func() (*Model, error) { return Load(builtInFile) })

// Load reads a model file.
func Load(data []byte) (*Model, error) {
	file, err := modelfile.Parse(data)
	if err != nil {
		return nil, err
	}
	if file.Kind != kind {
		return nil, fmt.Errorf("the model is a %q, not one of synonyms", file.Kind)
	}
	m := &Model{}
	m.threshold, _ = strconv.ParseFloat(file.Attributes[thresholdAttribute], 64)
	m.trigramThreshold, _ = strconv.ParseFloat(file.Attributes[trigramAttribute], 64)
	stored, ok := file.Nested(classifierSection)
	inRange := min(m.threshold, m.trigramThreshold) > 0 && max(m.threshold, m.trigramThreshold) <= 1
	if !ok || !inRange {
		return nil, errors.New("the model is malformed: it lacks its classifier, or a threshold from 0 to 1")
	}
	m.classifier, err = linear.Load(stored)
	if err != nil {
		return nil, fmt.Errorf("its classifier: %w", err)
	}
	labels := m.classifier.Labels()
	if m.classifier.Format() != corpus.LIBSVM || !slices.Equal(labels, []string{differentLabel, sameLabel}) {
		return nil, errors.New("the model is malformed: its classifier is not one of pairs")
	}
	return m, nil
}

// MarshalBinary returns the model file. It fails only for the zero Model.
func (m *Model) MarshalBinary() ([]byte, error) {
	if m.isZero() {
		return nil, modelfile.ErrZero
	}
	file := modelfile.File{Kind: kind, Sections: map[string]section.Section{}}
	if err := file.Nest(classifierSection, m.classifier); err != nil {
		return nil, err
	}
	file.Attributes = map[string]string{
		thresholdAttribute: fmt.Sprint(m.threshold), trigramAttribute: fmt.Sprint(m.trigramThreshold),
	}
	return file.Marshal(), nil
}

func (m *Model) isZero() bool { return m == nil || m.classifier == nil }

func (c *comparison) exampleOf(p pair) corpus.Example {
	values := c.features(p)
	features := make([]corpus.Feature, len(values))
	for i, v := range values {
		features[i] = corpus.Feature{Index: uint32(i + 1), Value: v}
	}
	return corpus.Example{Features: features}
}

// chance is that of the classifier, unless the names conflict. Their link then pushes groups apart, and for good if
// several sellers agree. Labels have too few such pairs for the classifier to learn that.
func (m *Model) chance(c *comparison, p pair) float64 {
	const enoughSellers = 3
	switch {
	case p.conflict && p.sharedSellers >= enoughSellers:
		return math.Inf(-1)
	case p.conflict:
		return -0.5
	}
	return m.classifier.Probabilities(c.exampleOf(p))[1]
}

// join judges the pairs, and clusters the names down to a threshold.
func (m *Model) join(ctx context.Context, c *comparison, threshold float64, threads int) ([]link, error) {
	links := make([]link, len(c.pairs))
	err := parallel.For(ctx, threads, len(links), func(_, i int) error {
		p := c.pairs[i]
		links[i] = link{p.a, p.b, m.chance(c, p)}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return averageLink(ctx, len(c.profiles), links, threshold)
}
