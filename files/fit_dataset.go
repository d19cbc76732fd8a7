package files

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/condense-go/condense/internal/dtype"
	"github.com/condense-go/condense/internal/input"
	"github.com/condense-go/condense/internal/numbers"
	"github.com/condense-go/condense/internal/remedy"
	"github.com/condense-go/condense/quant"
)

// dataset is the arrays that one fit pools.
type dataset struct {
	parts []datasetPart
	// hasNoData says that some values may be read as NaN, which the 16-bit types are not.
	hasNoData bool
}

// datasetPart is an array of values and, in a weighted fit, that of their weights.
type datasetPart struct {
	values, weights *input.Array
	file            source // of the values
}

func newDataset(ctx context.Context, files []*File, s *FitSettings) (*dataset, error) {
	d := &dataset{hasNoData: len(s.Missing) > 0}
	for i, f := range files {
		file, err := f.resolve(ctx, s.Table)
		if err != nil {
			return nil, err
		}
		weightsFile := file.File
		if len(s.Weights) > 0 && s.Weights[i] != f {
			weightsFile, err = s.Weights[i].expandedArrays(ctx, s.Table.Encoding)
			if err != nil {
				return nil, err
			}
		}
		for j := range max(len(s.Tensors), 1) {
			part, err := newPart(file, weightsFile, s, j)
			if err != nil {
				return nil, err
			}
			d.parts = append(d.parts, part)
		}
	}
	return d, nil
}

// newPart finds the j-th tensor that the settings choose, and its weights.
func newPart(file source, weightsFile *input.File, s *FitSettings, j int) (part datasetPart, err error) {
	part.file = file
	part.values, err = file.Select(nameAt(s.Tensors, j))
	if err == nil && len(s.Weights)+len(s.WeightsTensors) > 0 {
		part.weights, err = selectWeights(weightsFile, nameAt(s.WeightsTensors, j), part.values)
	}
	if err != nil {
		return part, err
	}
	if len(s.Missing) > 0 {
		var notFinite error
		if !s.Quantizer.SkipNonFinite {
			notFinite = remedy.SkipNonFinite.Mark(fmt.Errorf("the %w", quant.ErrNotFinite))
		}
		part.values = part.values.WithNoData(numbers.NewNoData(s.Missing), notFinite)
	}
	return part, part.check()
}

func nameAt(names []string, i int) string {
	if len(names) == 0 {
		return ""
	}
	return names[i]
}

// selectWeights finds the tensor called name. With no name, it is the file's
// only one, or else the namesake of the values in another file.
func selectWeights(file *input.File, name string, values *input.Array) (*input.Array, error) {
	if name == "" && len(file.Arrays()) > 1 {
		if namesake, err := file.Select(values.Name); err == nil && namesake != values {
			return namesake, nil
		}
	}
	weights, err := file.Select(name)
	if err != nil {
		err = remedy.Swap(err, remedy.ChooseTensor, remedy.ChooseWeightsTensor)
		err = remedy.Swap(err, remedy.OmitTensor, remedy.OmitWeightsTensor)
		return nil, fmt.Errorf("weights: %w", err)
	}
	return weights, nil
}

// check refuses at once what the headers show to be unreadable or unmatched.
func (p datasetPart) check() error {
	if err := p.values.Check(); err != nil || p.weights == nil {
		return err
	}
	if err := p.weights.Check(); err != nil {
		return err
	}
	if values, weights := p.values.Len(), p.weights.Len(); values >= 0 && weights >= 0 && values != weights {
		return p.countError(values, weights)
	}
	// A flat list fits any shape, but a transposed matrix would pair up wrongly.
	values, weights := longAxes(p.values.Shape), longAxes(p.weights.Shape)
	if len(values) > 1 && len(weights) > 1 && !slices.Equal(values, weights) {
		return fmt.Errorf("%s has shape %v, but its weights, %s, have shape %v",
			p.values, p.values.Shape, p.weights, p.weights.Shape)
	}
	return nil
}

func (p datasetPart) countError(values, weights int64) error {
	return fmt.Errorf("each value needs one weight, but there are %d in %s and %d in %s",
		values, p.values, weights, p.weights)
}

func longAxes(shape []int64) []int64 {
	return slices.DeleteFunc(slices.Clone(shape), func(n int64) bool { return n == 1 })
}

// warnOfHeadings tells of the lines of text that were not read as values.
func (d *dataset) warnOfHeadings(warn func(error)) {
	for _, part := range d.parts {
		for _, a := range []*input.Array{part.values, part.weights} {
			if a != nil && len(a.Headings) > 0 {
				warn(headingsNote(a))
			}
		}
	}
}

func headingsNote(a *input.Array) error {
	first, last := a.Headings[0], a.Headings[len(a.Headings)-1]
	if len(a.Headings) == 1 {
		return fmt.Errorf("%s: skipped line %d as a heading: %.60q", a, first.Line, first.Text)
	}
	return fmt.Errorf("%s: skipped %d lines as headings, from line %d, %.60q, to line %d, %.60q",
		a, len(a.Headings), first.Line, first.Text, last.Line, last.Text)
}

func (d *dataset) weighted() bool { return d.parts[0].weights != nil }

// canJump reports whether the values, and their weights in the same order, can be read at any place.
func (d *dataset) canJump() bool {
	for _, part := range d.parts {
		if !part.canJump() {
			return false
		}
	}
	return true
}

func (p datasetPart) canJump() bool {
	v, w := p.values, p.weights
	return v.Data != nil && (w == nil || w.Data != nil && !v.ColumnMajor && !w.ColumnMajor)
}

// length counts the values that headers declare, and says whether that is all.
func (d *dataset) length() (n int64, known bool) {
	known = true
	for _, part := range d.parts {
		n += max(part.values.Len(), 0)
		known = known && part.values.Len() >= 0
	}
	return n, known
}

// storedTypes names the types that the files hold.
func (d *dataset) storedTypes() string {
	var names []string
	for _, part := range d.parts {
		if name := part.values.Type.String(); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, " and ")
}

// valueType is the narrowest float type that holds every array exactly.
func (d *dataset) valueType() dtype.Type {
	first := d.parts[0].values.Type
	same, narrow := true, true
	for _, part := range d.parts {
		same = same && part.values.Type == first
		narrow = narrow && part.values.Type.FitsFloat32()
	}
	switch {
	case same && !d.hasNoData && (first == dtype.Float16 || first == dtype.BFloat16):
		return first
	case narrow:
		return dtype.Float32
	}
	return dtype.Float64
}

// String names the data for messages.
func (d *dataset) String() string {
	if len(d.parts) == 1 {
		return d.parts[0].values.String()
	}
	return fmt.Sprintf("%s and %d more", d.parts[0].values, len(d.parts)-1)
}
