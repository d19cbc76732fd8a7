package attributes

import (
	"context"
	"errors"
	"slices"

	"github.com/condense-go/condense/models/internal/modelfile"
)

// Labelled is listings with the attributes of some of their names. The labels hold within each category.
type Labelled struct {
	Listings Source
	Labels   Labels
}

// Score says how well one category's synonyms were found, when all its names are clustered.
type Score struct {
	Category string
	// Names counts those that have labels.
	Names    int
	Clusters PairScore
	// Trigrams is the baseline: the pairs whose names have similar character trigrams.
	Trigrams PairScore
}

// Examples holds labelled categories, ready for training and scoring.
type Examples struct {
	categories []*example
	threads    int
}

type example struct {
	*comparison
	name  string
	truth truth
	// trigrams has the baseline's cosine for labelled pairs.
	trigrams []link
}

// NewExamples reads the listings. Of the settings it uses Threads and Progress. All names count, however rare.
func NewExamples(ctx context.Context, data []Labelled, s Settings) (*Examples, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	s = s.withDefaults()
	s.MinSellers = 1
	e := &Examples{threads: s.Threads}
	for _, d := range data {
		found, err := gather(ctx, d.Listings, s)
		if err != nil {
			return nil, err
		}
		s.Progress("comparing names")
		for _, c := range found.categories {
			if err := e.add(ctx, found, c, d.Labels.truthOf(c.names)); err != nil {
				return nil, err
			}
		}
	}
	if len(e.categories) == 0 {
		return nil, errors.New("no two names of a category in the listings have the same attribute in the labels")
	}
	return e, nil
}

func (e *Examples) add(ctx context.Context, found *stock, c *category, t truth) error {
	if t.emptyScore().Synonyms == 0 {
		return nil
	}
	compared, err := found.compare(ctx, c.names, e.threads)
	if err != nil {
		return err
	}
	x := &example{comparison: compared, name: c.name, truth: t}
	e.categories = append(e.categories, x)
	var labelled []int32
	for i := range t {
		if len(t[i]) > 0 {
			labelled = append(labelled, int32(i))
		}
	}
	for i, a := range labelled {
		for _, b := range labelled[:i] {
			cosine := overlapOf(x.profiles[a].vectors[plainTrigrams], x.profiles[b].vectors[plainTrigrams]).cosine
			if cosine >= thresholds[0] {
				x.trigrams = append(x.trigrams, link{b, a, cosine})
			}
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}

// Score scores a model on each category.
func (e *Examples) Score(ctx context.Context, m *Model) (scores []Score, err error) {
	if m.isZero() {
		return nil, modelfile.ErrZero
	}
	for _, x := range e.categories {
		joins, err := m.join(ctx, x.comparison, m.threshold, e.threads)
		if err != nil {
			return nil, err
		}
		s := Score{Category: x.name, Trigrams: x.truth.scoreLinks(x.trigrams, m.trigramThreshold)}
		s.Clusters = x.truth.scoreGroups(groupsAfter(len(x.truth), joins, m.threshold))
		for _, attributes := range x.truth {
			s.Names += min(len(attributes), 1)
		}
		scores = append(scores, s)
	}
	return scores, nil
}

// CrossValidate scores each category by a model and thresholds from the others. With only one, it returns nothing.
func (e *Examples) CrossValidate(ctx context.Context) (scores []Score, err error) {
	for i := 0; i < len(e.categories) && len(e.categories) > 1; i++ {
		rest := Examples{slices.Delete(slices.Clone(e.categories), i, i+1), e.threads}
		m, err := rest.Train(ctx)
		if err != nil {
			return nil, err
		}
		held, err := (&Examples{e.categories[i : i+1], e.threads}).Score(ctx, m)
		if err != nil {
			return nil, err
		}
		scores = append(scores, held...)
	}
	return scores, nil
}
