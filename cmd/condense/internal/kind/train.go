package kind

import (
	"context"
	"encoding"
	"errors"
	"io"
	"time"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/internal/format"
	"github.com/condense-go/condense/internal/wholefile"
	"github.com/condense-go/condense/models"
)

// Training is the steps in which one kind's "condense train" differs from another's.
type Training[M encoding.BinaryMarshaler] struct {
	// Output is the path of the model. If it is empty, only Read runs.
	Output string
	// Inputs are the paths that Read opens, the training data first. Some may be empty.
	Inputs []string

	// Read loads the data.
	Read func() error
	// Fit trains. It may show its progress.
	Fit func(meter *console.Meter) (M, error)
	// Score tries the model on any dev data, before it is saved.
	Score func(model M) error
}

// Trained is the part of a training's report that all kinds share.
type Trained struct {
	Model   *models.Info `json:"model,omitempty"`
	Seconds float64      `json:"seconds,omitempty"`
}

// Run decides where the model goes, before any long work, and then reads, fits, scores and saves.
func (t Training[M]) Run(ctx context.Context, c *console.Console) (Trained, error) {
	out, err := addModelOutput(c, t.Output, t.Inputs)
	if err != nil {
		return Trained{}, err
	}
	if err := t.Read(); err != nil || out == nil {
		return Trained{}, err
	}
	start, meter := time.Now(), c.StartMeter("training the dense model")
	model, err := t.Fit(meter)
	meter.Stop()
	if err != nil {
		return Trained{}, console.InFile(t.Inputs[0], err)
	}
	seconds := time.Since(start).Seconds()
	if err := t.Score(model); err != nil {
		return Trained{}, err
	}
	info, err := save(ctx, c, out, model)
	return Trained{Model: info, Seconds: seconds}, err
}

// addModelOutput returns nil for no path.
func addModelOutput(c *console.Console, path string, inputs []string) (*wholefile.Output, error) {
	switch {
	case path == "-":
		return nil, console.Usagef("-o needs a file: the report goes to standard output, unless -o is /dev/stdout")
	case console.StdinTwice(inputs...):
		return nil, ErrStdinTwice
	}
	if err := c.AddInputs(inputs...); err != nil {
		return nil, err
	}
	out, err := c.AddOptionalOutput(path)
	if _, ok := errors.AsType[wholefile.OverwriteError](err); ok {
		return nil, console.UsageError{Err: err}
	}
	if err == nil {
		c.NoteExtension(path, format.Model)
	}
	return out, err
}

func save(ctx context.Context, c *console.Console, out *wholefile.Output, model encoding.BinaryMarshaler) (
	*models.Info, error,
) {
	data, err := model.MarshalBinary()
	if err != nil {
		return nil, err
	}
	info, err := models.Inspect(data)
	if err != nil {
		return nil, err
	}
	err = c.Write(out, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
	if err != nil {
		return nil, err
	}
	return ForJSON(info), c.Commit(ctx)
}

// ErrNoOutput is the mistake of an empty -o.
var ErrNoOutput = errors.New("-o needs a file")
