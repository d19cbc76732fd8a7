package grammar

import (
	"context"
	"strconv"
	"strings"

	"github.com/condense-go/condense/models/internal/modelfile"
	"github.com/condense-go/condense/models/internal/section"
	"github.com/condense-go/condense/quant/packed"
)

// The names in a model file. docs/model-format.md says what each holds.
const (
	kind = "grammar"

	methodAttribute = "method"
	statesAttribute = "states"
	bitsAttribute   = "bits"
	treesAttribute  = "trees"

	labelsSection    = "labels"
	symbolsSection   = "symbols"
	rulesSection     = "rules"
	wordsSection     = "words"
	emissionsSection = "emissions"
	tensorsSection   = "tensors"
	vectorsSection   = "vectors"
	taggerSection    = "tagger"
)

// The columns of the table of symbols.
const (
	statesColumn = iota
	rootColumn
	unseenColumn
	symbolColumns
)

// The columns of the table of rules. That of emissions has only the first.
const (
	weightColumn = iota
	compactColumn
	ruleColumns
)

// vectorBits is the width of the codes of vectors, which are few and each used often.
const vectorBits = 8

// eachValues visits the values of every parameter in the order of the file, with their number.
func (g *grammar) eachValues(vector, tensor func(values *[]float32, size int)) {
	for a := range g.symbols {
		s := &g.symbols[a]
		if s.root.weight > 0 {
			vector(&s.root.values, s.states)
		}
		if s.unseen.weight > 0 {
			vector(&s.unseen.values, s.states)
		}
	}
	for i := range g.rules {
		if r := &g.rules[i]; r.compact {
			vector(&r.values, g.size(r))
		} else {
			tensor(&r.values, g.size(r))
		}
	}
	for i, e := range g.emissions {
		vector(&g.emissions[i].values, g.symbols[e.symbol].states)
	}
}

// store returns the file of a grammar.
func store(ctx context.Context, g *grammar, s Settings) (*modelfile.File, error) {
	file := &modelfile.File{Kind: kind, Sections: map[string]section.Section{}}
	file.Attributes = map[string]string{
		methodAttribute: string(s.Method), statesAttribute: strconv.Itoa(s.States), bitsAttribute: strconv.Itoa(s.Bits),
	}
	if s.Dense {
		file.Attributes[bitsAttribute] = "dense"
	}
	var labels []string
	for _, symbol := range g.symbols {
		labels = append(labels, strings.Join(symbol.labels, " "))
	}
	var vectors, tensors []float32
	g.eachValues(
		func(values *[]float32, _ int) { vectors = append(vectors, *values...) },
		func(values *[]float32, _ int) { tensors = append(tensors, *values...) },
	)
	for name, build := range map[string]func() (section.Section, error){
		labelsSection:    func() (section.Section, error) { return section.NewStrings(labels) },
		wordsSection:     func() (section.Section, error) { return section.NewStrings(g.words) },
		symbolsSection:   g.symbolTable,
		rulesSection:     g.ruleTable,
		emissionsSection: g.emissionTable,
		vectorsSection:   func() (section.Section, error) { return storeValues(ctx, vectors, vectorBits, s) },
		tensorsSection:   func() (section.Section, error) { return storeValues(ctx, tensors, s.Bits, s) },
	} {
		var err error
		file.Sections[name], err = build()
		if err != nil {
			return nil, err
		}
	}
	return file, nil
}

func (g *grammar) symbolTable() (section.Section, error) {
	var keys []uint64
	var states, root, unseen section.Column
	for a, s := range g.symbols {
		keys = append(keys, uint64(a))
		states.Values = append(states.Values, float64(s.states))
		root.Values = append(root.Values, s.root.weight)
		unseen.Values = append(unseen.Values, s.unseen.weight)
	}
	return section.NewTable(keys, 0, states, root, unseen)
}

func (g *grammar) ruleTable() (section.Section, error) {
	var keys []uint64
	var weights section.Column
	compact := section.Column{Values: make([]float64, len(g.rules)), Levels: []float64{0, 1}}
	for i, r := range g.rules {
		keys = append(keys, ruleKey(r.parent, r.left, r.right, len(g.symbols)))
		weights.Values = append(weights.Values, r.weight)
		if r.compact {
			compact.Values[i] = 1
		}
	}
	return section.NewTable(keys, 0, weights, compact)
}

func (g *grammar) emissionTable() (section.Section, error) {
	var keys []uint64
	var weights section.Column
	for _, e := range g.emissions {
		keys = append(keys, emissionKey(e.word, e.symbol, len(g.symbols)))
		weights.Values = append(weights.Values, e.weight)
	}
	return section.NewTable(keys, 0, weights)
}

func storeValues(ctx context.Context, values []float32, bits int, s Settings) (section.Section, error) {
	if s.Dense || len(values) == 0 {
		return section.NewFloats(values)
	}
	shape := []int{len(values)}
	tensor, _, err := packed.Pack(values, shape, bits, packed.WithThreads(s.Threads), packed.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	return section.NewPacked(tensor)
}
