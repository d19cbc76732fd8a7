package grammar

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/condense-go/condense/models/internal/modelfile"
	"github.com/condense-go/condense/models/internal/section"
)

func malformed(fault string) error { return errors.New("the model is malformed: " + fault) }

// loadGrammar decodes the sections of a file, and checks all that parsing relies on.
func loadGrammar(file *modelfile.File) (*grammar, error) {
	g := &grammar{}
	for _, load := range []func(*modelfile.File) error{g.loadSymbols, g.loadRules, g.loadEmissions, g.loadValues} {
		if err := load(file); err != nil {
			return nil, err
		}
	}
	return g, nil
}

// loadTable returns a table whose keys ascend below a limit, and whose first columns have no negative value.
func loadTable(file *modelfile.File, name string, columns int, limit uint64) (*section.Table, error) {
	table, err := modelfile.Get[*section.Table](file, name)
	if err != nil {
		return nil, err
	}
	sound, least := table.Shape()[1] >= columns, uint64(0)
	for row, key := range table.Keys() {
		sound = sound && least <= key && key < limit
		least = key + 1
		for column := range columns {
			sound = sound && table.Value(row, column) >= 0 && table.Value(row, column) <= math.MaxFloat32
		}
	}
	if !sound {
		return nil, malformed("its table of " + name + " lacks a column, or has a key or value out of range")
	}
	return table, nil
}

func (g *grammar) loadSymbols(file *modelfile.File) error {
	labels, err := modelfile.Get[*section.Strings](file, labelsSection)
	if err != nil {
		return err
	}
	table, err := loadTable(file, symbolsSection, symbolColumns, min(uint64(labels.Len()), maxSymbols))
	if err != nil {
		return err
	}
	for row := range table.Rows() {
		s := symbol{states: int(min(table.Value(row, statesColumn), MaxStates+1))}
		s.labels = strings.FieldsFunc(string(labels.At(row)), func(c rune) bool { return c == ' ' })
		s.root.weight = table.Value(row, rootColumn)
		s.unseen.weight = table.Value(row, unseenColumn)
		if s.unseen.weight == 0 {
			g.firstPreterminal = int32(row + 1)
		}
		g.symbols = append(g.symbols, s)
	}
	lacksTag := func(s symbol) bool { return len(s.labels) == 0 }
	badStates := func(s symbol) bool { return s.states < 1 || s.states > MaxStates }
	if slices.ContainsFunc(g.symbols, badStates) || slices.ContainsFunc(g.symbols[g.firstPreterminal:], lacksTag) {
		return malformed("a symbol has no tag, or states out of range")
	}
	if int(g.firstPreterminal) == len(g.symbols) {
		return malformed("it has no preterminals")
	}
	return nil
}

func (g *grammar) loadRules(file *modelfile.File) error {
	n := uint64(len(g.symbols))
	table, err := loadTable(file, rulesSection, ruleColumns, uint64(g.firstPreterminal)*n*n)
	if err != nil {
		return err
	}
	for row, key := range table.Keys() {
		r := rule{parent: int32(key / n / n), left: int32(key / n % n), right: int32(key % n)}
		r.weight = table.Value(row, weightColumn)
		r.compact = table.Value(row, compactColumn) != 0
		g.rules = append(g.rules, r)
	}
	return nil
}

func (g *grammar) loadEmissions(file *modelfile.File) error {
	words, err := modelfile.Get[*section.Strings](file, wordsSection)
	if err != nil {
		return err
	}
	n := uint64(len(g.symbols))
	table, err := loadTable(file, emissionsSection, weightColumn+1, uint64(words.Len())*n)
	if err != nil {
		return err
	}
	for i := range words.Len() {
		g.words = append(g.words, string(words.At(i)))
	}
	for row, key := range table.Keys() {
		e := emission{word: int32(key / n), symbol: int32(key % n)}
		e.weight = table.Value(row, weightColumn)
		g.emissions = append(g.emissions, e)
	}
	return nil
}

func (g *grammar) loadValues(file *modelfile.File) error {
	var vectorCount, tensorCount int64
	g.eachValues(
		func(_ *[]float32, size int) { vectorCount += int64(size) },
		func(_ *[]float32, size int) { tensorCount += int64(size) },
	)
	vectors, err := decodeValues(file.Sections[vectorsSection], vectorCount)
	if err != nil {
		return err
	}
	tensors, err := decodeValues(file.Sections[tensorsSection], tensorCount)
	if err != nil {
		return err
	}
	g.eachValues(handOut(vectors), handOut(tensors))
	return nil
}

// handOut returns what gives each parameter the next of some values.
func handOut(rest []float32) func(*[]float32, int) {
	return func(values *[]float32, size int) {
		*values = rest[:size:size]
		rest = rest[size:]
	}
}

// decodeValues undoes storeValues.
func decodeValues(stored section.Section, count int64) ([]float32, error) {
	if stored == nil || len(stored.Shape()) != 1 || int64(stored.Shape()[0]) != count {
		return nil, malformed("its vectors or tensors do not fit its rules and words")
	}
	values := make([]float32, count)
	switch stored := stored.(type) {
	case *section.Floats:
		for i := range values {
			values[i] = float32(stored.At(i))
		}
	case *section.Packed:
		if err := stored.Decode(values); err != nil {
			return nil, err
		}
	default:
		return nil, malformed("its vectors or tensors are neither floats nor packed")
	}
	return values, nil
}
