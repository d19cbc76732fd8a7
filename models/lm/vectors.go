package lm

import (
	"gonum.org/v1/gonum/floats"

	"github.com/condense-go/condense/models/internal/modelfile"
	"github.com/condense-go/condense/models/internal/section"
)

// vectors holds LSA's word vectors, each of length about 1.
type vectors struct {
	// words has a row for each word that has a vector, with its inverse document frequency.
	words      *section.Table
	dimensions int
	// One of these holds the vectors.
	packed *section.Packed
	floats *section.Floats
}

func openVectors(f *modelfile.File) (v *vectors, err error) {
	v = new(vectors)
	v.words, err = modelfile.Get[*section.Table](f, vectorWordsSection)
	if err != nil {
		return nil, err
	}
	v.packed, _ = f.Sections[vectorsSection].(*section.Packed)
	v.floats, _ = f.Sections[vectorsSection].(*section.Floats)
	shape := f.Sections[vectorsSection].Shape()
	isMatrix := (v.packed != nil || v.floats != nil) && len(shape) == 2
	if !isMatrix || shape[0] != v.words.Rows() || shape[0] == 0 {
		return nil, malformed("its vectors are not a matrix with a row for each of their words")
	}
	if v.words.Shape()[1] < 1 {
		return nil, malformed("its vectors' words have no weights")
	}
	v.dimensions = shape[1]
	return v, nil
}

// read sets dst to a word's vector and returns its weight, which is 0 if it has none.
func (v *vectors) read(dst []float32, word Word) (weight float64) {
	row, found := v.words.Search(uint64(word))
	switch {
	case !found:
		return 0
	case v.packed != nil:
		_ = v.packed.Row(dst, row) // openVectors has checked the shape
	default:
		for i := range dst {
			dst[i] = float32(v.floats.At(row*v.dimensions + i))
		}
	}
	return v.words.Value(row, 0)
}

// meanVector returns the weighted mean of the words' vectors, or nil if none has one.
func (m *Model) meanVector(words []string) []float64 {
	mean, total := make([]float64, m.vectors.dimensions), 0.0
	vector := make([]float32, len(mean))
	for _, text := range words {
		weight := m.vectors.read(vector, m.inSentence(text))
		if weight <= 0 {
			continue
		}
		total += weight
		for i, v := range vector {
			mean[i] += weight * float64(v)
		}
	}
	if total == 0 {
		return nil
	}
	floats.Scale(1/total, mean)
	return mean
}

// similarities returns for each option the mean of its cosines with the sentence's other words, in which rare words
// count for more. An option without a vector gets the mean of the other options.
func (m *Model) similarities(q Question) []float64 {
	scores := make([]float64, len(q.Options))
	if m.vectors == nil {
		return scores
	}
	sentence := m.meanVector(append(m.Split(q.Before), m.Split(q.After)...))
	if sentence == nil {
		return scores
	}
	var without []int
	for i, option := range q.Options {
		vector := m.meanVector(m.Split(option))
		if vector == nil {
			without = append(without, i)
			continue
		}
		scores[i] = floats.Dot(vector, sentence)
	}
	mean := floats.Sum(scores) / float64(max(len(scores)-len(without), 1))
	for _, i := range without {
		scores[i] = mean
	}
	return scores
}
