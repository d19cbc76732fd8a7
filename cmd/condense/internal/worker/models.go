package worker

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/condense-go/condense/cmd/condense/internal/kind"
	"github.com/condense-go/condense/models"
	"github.com/condense-go/condense/models/corpus"
)

// modelRequest names a model by a number of the caller's choice.
type modelRequest struct {
	ModelID int64 `json:"model"`
	// Forget lists models that will not be asked again.
	Forget []int64 `json:"forget"`

	kind.Query
	// WithModel means that the first part is the model, which this worker may lack.
	WithModel bool `json:"with_model"`
	// IsMatrix means that the parts are compressed sparse rows: their bounds, indices and values.
	IsMatrix bool `json:"matrix"`
}

// readModel takes a path, and replies with the file. The caller keeps that, to outlive this worker.
func (c *call) readModel() (*models.Info, error) {
	path := string(c.part())
	file, err := readPath(path, func(r io.Reader) (*kind.File, error) { return kind.ReadFile(path, r) })
	if err != nil {
		return nil, err
	}
	if err := c.keep(file); err != nil {
		return nil, file.Wrap(err)
	}
	return kind.ForJSON(file.Info), c.memory.put(file.Data)
}

// loadModel takes a model's bytes.
func (c *call) loadModel() (*models.Info, error) {
	file, err := kind.ReadFile("", bytes.NewReader(c.part()))
	if err != nil {
		return nil, err
	}
	return kind.ForJSON(file.Info), c.keep(file)
}

func (c *call) keep(file *kind.File) error {
	k, err := kind.Find(c.kinds, file)
	if err != nil {
		return errors.Unwrap(err) // without the path
	}
	predictor, err := k.Serve(file)
	if err == nil {
		c.models[c.ModelID] = predictor
	}
	return err
}

type prediction struct {
	// Unloaded asks the caller to try again with the model.
	Unloaded bool `json:"unloaded,omitempty"`
	Answers  any  `json:"answers"`
}

func (c *call) predict(ctx context.Context) (*prediction, error) {
	if c.WithModel {
		if _, err := c.loadModel(); err != nil {
			return nil, err
		}
	}
	predictor := c.models[c.ModelID]
	if predictor == nil {
		return &prediction{Unloaded: true}, nil
	}
	query := c.Query
	if c.IsMatrix {
		rows, err := sparseRows(view[int64](c.part()), view[int64](c.part()), view[float64](c.part()))
		if err != nil {
			return nil, err
		}
		query.Rows = rows
	}
	answers, err := predictor(ctx, &query)
	if err != nil {
		return nil, err
	}
	c.warnings = query.Warnings
	if array, ok := answers.([]float64); ok {
		return &prediction{}, c.putFloats(array...)
	}
	return &prediction{Answers: answers}, nil
}

func sparseRows(bounds, indices []int64, values []float64) ([][]corpus.Feature, error) {
	rows := [][]corpus.Feature{}
	features := make([]corpus.Feature, min(len(indices), len(values)))
	for row := range len(bounds) - 1 {
		start, end := bounds[row], bounds[row+1]
		if start < 0 || end < start || end > int64(len(features)) {
			return nil, fmt.Errorf("row %d: its bounds are damaged", row)
		}
		for i := start; i < end; i++ {
			if indices[i] < 0 || indices[i] > math.MaxUint32 {
				return nil, fmt.Errorf("row %d: %d is no index of a feature", row, indices[i])
			}
			if math.IsNaN(values[i]) || math.IsInf(values[i], 0) {
				return nil, fmt.Errorf("row %d: feature %d is not finite", row, indices[i])
			}
			features[i] = corpus.Feature{Index: uint32(indices[i]), Value: values[i]}
		}
		rows = append(rows, features[start:end])
	}
	return rows, nil
}
