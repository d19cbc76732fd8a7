package lm

import (
	"github.com/condense-go/condense/models/internal/modelfile"
	"github.com/condense-go/condense/models/internal/section"
)

// vectors holds LSA's word vectors, each of length about 1.
type vectors struct {
	// words has a row for each word that has a vector.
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
	v.dimensions = shape[1]
	return v, nil
}

// read sets dst to a word's vector, if it has one.
func (v *vectors) read(dst []float32, word Word) (found bool) {
	row, found := v.words.Search(uint64(word))
	switch {
	case !found:
	case v.packed != nil:
		_ = v.packed.Row(dst, row) // openVectors has checked the shape
	default:
		for i := range dst {
			dst[i] = float32(v.floats.At(row*v.dimensions + i))
		}
	}
	return found
}

// sumVectors adds up the vectors of those words that have one, and counts them.
func (m *Model) sumVectors(words []string) (sum []float64, count int) {
	sum = make([]float64, m.vectors.dimensions)
	vector := make([]float32, len(sum))
	for _, text := range words {
		if !m.vectors.read(vector, m.inSentence(text)) {
			continue
		}
		count++
		for i, v := range vector {
			sum[i] += float64(v)
		}
	}
	return sum, count
}

// similarities returns for each option the sum of its cosines with the sentence's other words. An option of several
// words gets their mean, and one without a vector the mean of the other options.
func (m *Model) similarities(q Question) []float64 {
	scores := make([]float64, len(q.Options))
	if m.vectors == nil {
		return scores
	}
	sentence, _ := m.sumVectors(append(m.Split(q.Before), m.Split(q.After)...))
	var without []int
	total := 0.0
	for i, option := range q.Options {
		sum, count := m.sumVectors(m.Split(option))
		if count == 0 {
			without = append(without, i)
			continue
		}
		for d, v := range sum {
			scores[i] += v * sentence[d] / float64(count)
		}
		total += scores[i]
	}
	for _, i := range without {
		scores[i] = total / float64(max(len(scores)-len(without), 1))
	}
	return scores
}
