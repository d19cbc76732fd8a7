package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/condense-go/condense/internal/dtype"
	"github.com/condense-go/condense/internal/input"
)

// dataset is the arrays that one fit pools.
type dataset struct {
	parts []datasetPart
	files []*input.File
}

// datasetPart is an array of values and, in a weighted fit, that of their weights.
type datasetPart struct {
	values, weights *input.Array
	file            *input.File // of the values
}

func (cmd *fitCommand) openDataset(ctx context.Context, c *console) (*dataset, error) {
	d := &dataset{}
	for i := range cmd.Files {
		if err := cmd.addFile(ctx, c, d, i); err != nil {
			d.close()
			return nil, err
		}
	}
	return d, nil
}

// addFile adds the chosen tensors of the i-th file.
func (cmd *fitCommand) addFile(ctx context.Context, c *console, d *dataset, i int) error {
	file, err := c.openWith(ctx, input.OpenAnyText, cmd.Files[i])
	if err != nil {
		return err
	}
	d.files = append(d.files, file)
	weightsFile := file
	if len(cmd.Weights) > 0 && filepath.Clean(cmd.Weights[i]) != filepath.Clean(cmd.Files[i]) {
		if weightsFile, err = c.open(ctx, cmd.Weights[i]); err != nil {
			return err
		}
		d.files = append(d.files, weightsFile)
	}

	for j := range max(len(cmd.Tensor), 1) {
		part := datasetPart{file: file}
		if part.values, err = file.Select(nameAt(cmd.Tensor, j)); err != nil {
			return err
		}
		if len(cmd.Weights)+len(cmd.WeightsTensor) > 0 {
			if part.weights, err = selectWeights(weightsFile, nameAt(cmd.WeightsTensor, j), part.values); err != nil {
				return err
			}
		}
		if err := part.check(); err != nil {
			return err
		}
		d.parts = append(d.parts, part)
	}
	return nil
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
		return nil, fmt.Errorf("weights: %s", strings.ReplaceAll(err.Error(), " --tensor", " --weights-tensor"))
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
	if values, weights := longAxes(p.values.Shape), longAxes(p.weights.Shape); len(values) > 1 && len(weights) > 1 && !slices.Equal(values, weights) {
		return fmt.Errorf("%s has shape %v, but its weights, %s, have shape %v", p.values, p.values.Shape, p.weights, p.weights.Shape)
	}
	return nil
}

func (p datasetPart) countError(values, weights int64) error {
	return fmt.Errorf("each value needs one weight, but there are %d in %s and %d in %s", values, p.values, weights, p.weights)
}

func longAxes(shape []int64) []int64 {
	return slices.DeleteFunc(slices.Clone(shape), func(n int64) bool { return n == 1 })
}

// noteHeadings tells the user of the lines of text that were not read as values.
func (d *dataset) noteHeadings(c *console) {
	for _, part := range d.parts {
		noteArrayHeadings(c, part.values)
		if part.weights != nil {
			noteArrayHeadings(c, part.weights)
		}
	}
}

func noteArrayHeadings(c *console, a *input.Array) {
	if n := len(a.Headings); n == 1 {
		c.notef("%s: skipped line %d as a heading: %.60q", a, a.Headings[0].Line, a.Headings[0].Text)
	} else if n > 1 {
		first, last := a.Headings[0], a.Headings[n-1]
		c.notef("%s: skipped %d lines as headings, from line %d, %.60q, to line %d, %.60q", a, n, first.Line, first.Text, last.Line, last.Text)
	}
}

func (d *dataset) weighted() bool { return d.parts[0].weights != nil }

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
	case same && (first == dtype.Float16 || first == dtype.BFloat16):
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

func (d *dataset) close() {
	for _, file := range d.files {
		_ = file.Close() // only read
	}
}
