package lm

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"

	"github.com/condense-go/condense/models/internal/modelfile"
	"github.com/condense-go/condense/models/internal/section"
)

// The names in a model file. docs/model-format.md says what each holds.
const (
	kind = "lm"

	orderAttribute     = "order"
	bitsAttribute      = "bits"
	suffixesAttribute  = "suffixes"
	mixAttribute       = "mix"
	sourceAttribute    = "source"
	sentencesAttribute = "sentences"
	tokensAttribute    = "tokens"

	denseBits   = "dense"
	allSuffixes = "all"

	wordsSection       = "words"
	vectorsSection     = "vectors"
	vectorWordsSection = "vector words"
)

func gramsSection(n int) string { return fmt.Sprintf("%d-grams", n) }

// The columns of an order's table. The top order has no backoffs.
const (
	probabilityColumn = iota
	backoffColumn
)

// Model is a language model. It never changes, so any number of goroutines may use it.
// The zero Model knows no word, and gives each a log10 probability of −99.
type Model struct {
	data []byte

	words               *section.Strings
	unknown, start, end Word
	// orders[n−1] holds the n-grams.
	orders []storedOrder
	// hasSuffixes is set if an n-gram that is absent has no longer one that ends in it.
	hasSuffixes bool
	dense       bool

	spelling spelling
	verbatim bool

	vectors *vectors // nil without LSA
	mix     float64
}

var zeroModel Model

// orZero lets a nil Model act as the zero one.
func (m *Model) orZero() *Model {
	if m == nil {
		return &zeroModel
	}
	return m
}

type storedOrder struct {
	*section.Table
	keySpace // for unigrams, it has no contexts
}

// Load opens a model file that is mapped, embedded or otherwise in memory. It checks the checksum, and decodes and
// copies nothing, so data must not change while the model is in use.
func Load(data []byte) (*Model, error) {
	f, err := modelfile.Parse(data)
	if err != nil {
		return nil, err
	}
	if f.Kind != kind {
		return nil, fmt.Errorf("the model is a %q, not a language model", f.Kind)
	}
	m, err := open(f)
	if err != nil {
		return nil, err
	}
	m.data = data
	return m, nil
}

func malformed(fault string) error { return errors.New("the model is malformed: " + fault) }

func open(f *modelfile.File) (m *Model, err error) {
	m = &Model{
		hasSuffixes: f.Attributes[suffixesAttribute] == allSuffixes,
		dense:       f.Attributes[bitsAttribute] == denseBits,
		spelling:    loadSpelling(f.Attributes),
	}
	m.words, err = modelfile.Get[*section.Strings](f, wordsSection)
	if err != nil {
		return nil, err
	}
	if err := m.openOrders(f); err != nil {
		return nil, err
	}
	for text, word := range map[string]*Word{unknownText: &m.unknown, startText: &m.start, endText: &m.end} {
		var found bool
		*word, found = m.find(text)
		if !found {
			return nil, malformed("it lacks one of <s>, </s> and <unk>")
		}
	}
	if f.Sections[vectorsSection] == nil {
		return m, nil
	}
	m.mix, err = strconv.ParseFloat(f.Attributes[mixAttribute], 64)
	if err != nil || !(m.mix >= 0 && m.mix <= maxMix) {
		return nil, malformed("its mix is out of range")
	}
	m.vectors, err = openVectors(f)
	return m, err
}

func (m *Model) openOrders(f *modelfile.File) error {
	order, err := strconv.Atoi(f.Attributes[orderAttribute])
	if err != nil || order < 1 || order > MaxOrder {
		return malformed("its order is out of range")
	}
	space := keySpace{words: uint64(m.words.Len())}
	for n := 1; n <= order; n++ {
		table, err := modelfile.Get[*section.Table](f, gramsSection(n))
		if err != nil {
			return err
		}
		columns := table.Shape()[1]
		if columns <= probabilityColumn || n < order && columns <= backoffColumn || table.FalseMatch() > 0 {
			return malformed("a table of n-grams lacks a column, or is hashed")
		}
		m.orders = append(m.orders, storedOrder{table, space})
		space.contexts = uint64(table.Rows())
	}
	if m.orders[0].Rows() != m.words.Len() {
		return malformed("it has another number of words than of unigrams")
	}
	return nil
}

// MarshalBinary returns the model file.
func (m *Model) MarshalBinary() ([]byte, error) {
	if m.orZero().data == nil {
		return nil, modelfile.ErrZero
	}
	return bytes.Clone(m.data), nil
}

// Order is the most words in an n-gram.
func (m *Model) Order() int { return len(m.orZero().orders) }

// Counts returns the number of n-grams of each order. The first is the size of the vocabulary.
func (m *Model) Counts() []int {
	counts := make([]int, m.Order())
	for i := range counts {
		counts[i] = m.orders[i].Rows()
	}
	return counts
}

// Mix is the weight of LSA's score beside the log10 probability, or 0 for a model without word vectors.
func (m *Model) Mix() float64 { return m.orZero().mix }
