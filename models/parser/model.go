// Package parser trains and runs a condensed dependency parser.
//
// A small first-order model keeps a few possible heads for each word. Eisner's
// algorithm then finds the best projective tree among them, by features of
// arcs, siblings and grandparents, and a classifier gives each arc its
// relation. The weights of all three share one set of levels.
package parser

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/internal/modelfile"
)

// MaxWords is the longest sentence that is parsed as a whole. Parse cuts a
// longer one into pieces, and Train leaves it out.
const MaxWords = 500

const (
	kind              = "parser"
	featuresAttribute = "features"
	columnsAttribute  = "columns"
	rootAttribute     = "root"
	// maxWeight keeps every sum of weights finite in float32.
	maxWeight = 1e12
)

// Model is a trained parser. Any number of goroutines may use it at once.
// The zero Model finds no heads, and cannot be stored.
type Model struct {
	// Column 0 of the table scores trees, and column 1+i scores label i.
	file    *modelfile.File
	flat    *modelfile.Flat
	columns columnSet
	// root is the label that the root gets and no other word does, or −1.
	root       int
	workspaces sync.Pool
}

// Load reads the bytes of a model file. It does not keep them.
func Load(data []byte) (*Model, error) {
	f, err := modelfile.Parse(data)
	if err != nil {
		return nil, err
	}
	return newModel(f)
}

func newModel(f *modelfile.File) (*Model, error) {
	switch version := f.Attributes[featuresAttribute]; {
	case f.Kind != kind:
		return nil, fmt.Errorf("the model is a %q, not a parser", f.Kind)
	case version != featureVersion:
		return nil, fmt.Errorf("the parser has features of version %q, and this release knows %s: update condense", version, featureVersion)
	case len(f.Labels) == 0 || f.Table.Columns() != 1+len(f.Labels):
		return nil, errors.New("the model is malformed: its columns do not match its labels")
	}
	columns, err := parseColumns(strings.Fields(f.Attributes[columnsAttribute]))
	if err != nil {
		return nil, fmt.Errorf("the model is malformed: %w", err)
	}
	for row := range f.Table.Rows() {
		for _, e := range f.Table.Row(row) {
			if math.Abs(e.Weight) > maxWeight {
				return nil, fmt.Errorf("the model is malformed: it has a weight of %g", e.Weight)
			}
		}
	}
	m := &Model{file: f, flat: modelfile.NewFlat(f.Table), columns: columns, root: -1}
	if root, ok := f.Attributes[rootAttribute]; ok {
		m.root = slices.Index(f.Labels, root)
	}
	m.workspaces.New = func() any { return new(workspace) }
	return m, nil
}

func (m *Model) isZero() bool { return m == nil || m.file == nil }

// MarshalBinary returns the bytes of the model file. It fails only for the zero Model.
func (m *Model) MarshalBinary() ([]byte, error) {
	if m.isZero() {
		return nil, modelfile.ErrZero
	}
	return m.file.Marshal(), nil
}

// Columns names the columns that the model reads, among "form", "lemma",
// "upos", "xpos" and "feats". It parses worse where one of them is not given.
func (m *Model) Columns() []string {
	if m.isZero() {
		return nil
	}
	return m.columns.names()
}

// workspace is the memory for parsing one sentence.
type workspace struct {
	sentence sentence
	pruner   pruner
	graph    graph
	features featureList
	chart    chart
	family   family
	weights  []float32
	scores   []float32
}

// Parse returns a copy of the words with Head and Deprel filled in. It ignores
// those that they have. The result is a projective tree with one root.
//
// A sentence longer than MaxWords is parsed in equal pieces. The top word of
// each later piece then depends on that of the first.
func (m *Model) Parse(words []corpus.Word) []corpus.Word {
	parsed := slices.Clone(words)
	if m.isZero() {
		for i := range parsed {
			parsed[i].Head, parsed[i].Deprel = corpus.NoHead, ""
		}
		return parsed
	}
	w := m.workspaces.Get().(*workspace)
	defer m.workspaces.Put(w)
	root := 0
	for from, pieces := 0, (len(words)+MaxWords-1)/MaxWords; pieces > 0; pieces-- {
		piece := parsed[from:][:(len(words)-from)/pieces]
		w.sentence.set(piece, m.columns)
		heads := m.attach(w)
		w.family.set(heads)
		for i := range piece {
			if piece[i].Head = from + heads[i+1]; heads[i+1] == 0 {
				piece[i].Head = root
			}
			piece[i].Deprel = m.relation(w, heads, i+1, piece[i].Head == 0)
		}
		if from == 0 {
			root = w.family.first[0]
		}
		from += len(piece)
	}
	return parsed
}

// attach returns the best tree for the workspace's sentence.
func (m *Model) attach(w *workspace) []int {
	w.pruner.prune(&w.graph, &w.sentence, m.flat.Gather, nil)
	w.scores = w.scores[:0]
	for word := 1; word <= w.graph.n; word++ {
		w.features.set(&w.sentence, &w.graph, w.graph.to(word))
		w.weights = resized(w.weights, len(w.features.keys))
		m.flat.Gather(w.weights, w.features.keys)
		from := int32(0)
		for _, to := range w.features.ends {
			w.scores, from = append(w.scores, sum(w.weights[from:to])), to
		}
	}
	heads, _ := w.chart.decode(&w.graph, w.scores)
	return heads
}

func (m *Model) relation(w *workspace, heads []int, word int, isRoot bool) string {
	if isRoot && m.root >= 0 {
		return m.file.Labels[m.root]
	}
	w.scores = zeroed(w.scores, m.file.Table.Columns())
	w.features.keys = w.sentence.appendRelation(w.features.keys[:0], heads, &w.family, word)
	for _, key := range w.features.keys {
		if row := m.file.Table.Find(key); row >= 0 {
			for _, e := range m.file.Table.Row(row) {
				w.scores[e.Column] += float32(e.Weight)
			}
		}
	}
	return m.file.Labels[bestExcept(w.scores[1:], m.root)]
}

// bestExcept returns the index of the highest score, the first on a tie. It
// passes over one index, unless there is no other.
func bestExcept(scores []float32, except int) int {
	best := 0
	for i, score := range scores {
		if i != except && (best == except || score > scores[best]) {
			best = i
		}
	}
	return best
}
