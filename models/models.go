// Package models describes a model file of any kind. The packages below it
// train and run the models.
package models

import (
	"bytes"
	"maps"
	"slices"

	"github.com/condense-go/condense/models/internal/modelfile"
	"github.com/condense-go/condense/models/internal/section"
)

// Info describes a model file.
type Info struct {
	// Kind is "classifier", "tagger", "parser" or "lm", for a model of package
	// linear, crf, parser or lm.
	Kind   string   `json:"kind"`
	Labels []string `json:"labels"`
	// Attributes holds the model's settings, and how it was trained.
	Attributes map[string]string `json:"attributes"`
	// Dense is set if the weights are not condensed.
	Dense bool `json:"dense"`
	// Features counts the features that have a weight other than zero.
	Features int `json:"features"`
	// NonZero, the paper's #nzF, counts those weights, and Distinct, its #DoF,
	// their different values. Neither counts unconstrained weights.
	NonZero  int `json:"nzf"`
	Distinct int `json:"dof"`
	// Levels lists those values in ascending order, and Counts how many
	// weights have each. Both are empty for a dense model.
	Levels []float64 `json:"levels"`
	Counts []int     `json:"counts"`
	// Unconstrained holds, by name, the weights kept exactly, such as "bias".
	Unconstrained map[string][]float64 `json:"unconstrained"`
	// FalseMatch is the chance that a feature that the model lacks is taken
	// for one that it has.
	FalseMatch float64 `json:"false_match"`
	Bytes      int     `json:"bytes"`
	// Sections lists, by name, the parts of a file of format version 2. The
	// fields from Dense to FalseMatch are then empty.
	Sections []Section `json:"sections,omitempty"`
}

// Section describes a part of a model file.
type Section struct {
	Name string `json:"name"`
	// Type is "table", "packed", "floats" or "strings".
	Type string `json:"type"`
	// Shape is the rows and columns of a table, the dimensions of a tensor, or
	// the number of strings.
	Shape []int `json:"shape"`
	Bytes int   `json:"bytes"`
	// FalseMatch is the chance that a hashed table finds a key that it lacks.
	FalseMatch float64 `json:"false_match,omitempty"`
}

// IsModel reports whether a file that starts with head is a model file.
// Eight bytes are enough.
func IsModel(head []byte) bool { return bytes.HasPrefix(head, []byte(modelfile.Magic)) }

// Inspect checks a model file and counts what it holds.
func Inspect(data []byte) (*Info, error) {
	f, err := modelfile.Parse(data)
	if err != nil {
		return nil, err
	}
	info := &Info{
		Kind: f.Kind, Labels: f.Labels, Attributes: f.Attributes, Unconstrained: f.Unconstrained,
		Dense: f.Table.Dense(), Features: f.Table.Rows(), FalseMatch: f.Table.FalseMatch(),
		Levels: []float64{}, Counts: []int{}, Bytes: len(data),
	}
	for _, name := range slices.Sorted(maps.Keys(f.Sections)) {
		info.Sections = append(info.Sections, describe(name, f.Sections[name]))
	}
	counts := map[float64]int{}
	for row := range f.Table.Rows() {
		for _, e := range f.Table.Row(row) {
			counts[e.Weight]++
			info.NonZero++
		}
	}
	info.Distinct = len(counts)
	if !info.Dense {
		for _, level := range slices.Sorted(maps.Keys(counts)) {
			info.Levels, info.Counts = append(info.Levels, level), append(info.Counts, counts[level])
		}
	}
	return info, nil
}

func describe(name string, s section.Section) Section {
	d := Section{Name: name, Type: s.Type().String(), Shape: append([]int{}, s.Shape()...), Bytes: len(s.Bytes())}
	if table, ok := s.(*section.Table); ok {
		d.FalseMatch = table.FalseMatch()
	}
	return d
}
