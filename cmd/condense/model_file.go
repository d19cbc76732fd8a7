package main

import (
	"bytes"
	"context"
	"encoding"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"

	"github.com/condense-go/condense/models"
)

// The values of models.Info.Kind.
const (
	classifierKind = "classifier"
	taggerKind     = "tagger"
	parserKind     = "parser"
)

// modelFile is a checked model file of any kind.
type modelFile struct {
	*models.Info
	path string
	data []byte
}

func (c *console) loadModel(ctx context.Context, path string) (*modelFile, error) {
	file := &modelFile{path: path}
	return file, c.readStream(ctx, path, func(r io.Reader) (err error) {
		if file.data, err = readModel(r); err == nil {
			file.Info, err = models.Inspect(file.data)
		}
		return err
	})
}

// refuseOthers takes each kind's struct of flags, and fails if a flag of
// another kind than the model's is set.
func (f *modelFile) refuseOthers(flags map[string]any) error {
	for _, kind := range slices.Sorted(maps.Keys(flags)) {
		if kind != f.Kind && !reflect.ValueOf(flags[kind]).IsZero() {
			return usageError{fmt.Errorf("the model is a %s, so it takes none of the flags that --help lists for %ss", f.Kind, kind)}
		}
	}
	return nil
}

// modelHeadSize is how much of a file models.IsModel needs.
const modelHeadSize = 8

// readModel reads a model file, but only the start of any other file, which
// is enough for a parser to refuse it.
func readModel(r io.Reader) ([]byte, error) {
	head, err := io.ReadAll(io.LimitReader(r, modelHeadSize))
	if err != nil || !models.IsModel(head) {
		return head, err
	}
	return io.ReadAll(io.MultiReader(bytes.NewReader(head), r))
}

func (c *console) writeModel(ctx context.Context, o *output, model encoding.BinaryMarshaler) (*models.Info, error) {
	data, err := model.MarshalBinary()
	if err != nil {
		return nil, err
	}
	info, err := models.Inspect(data)
	if err != nil {
		return nil, err
	}
	err = c.write(o, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
	if err != nil {
		return nil, err
	}
	return forJSON(info), c.commit(ctx)
}

// forJSON returns info with labels that stay distinct in JSON. A table spells them the same way.
func forJSON(info *models.Info) *models.Info {
	spelt, spelling := *info, jsonNames(info.Labels)
	spelt.Labels = slices.Clone(info.Labels)
	for i, label := range info.Labels {
		spelt.Labels[i] = spelling[label]
	}
	return &spelt
}

// modelSize is the part of a report that every kind of model shares.
type modelSize struct {
	NonZero       int `json:"nzf"`
	Distinct      int `json:"dof"`
	Unconstrained int `json:"unconstrained"`
	Bytes         int `json:"bytes"`
}

func sizeOf(info *models.Info) modelSize {
	return modelSize{info.NonZero, info.Distinct, countUnconstrained(info), info.Bytes}
}
