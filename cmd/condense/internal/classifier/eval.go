package classifier

import (
	"context"
	"errors"
	"io"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/kind"
	"github.com/condense-go/condense/cmd/condense/internal/show"
	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/linear"
)

type accuracy struct {
	Accuracy float64 `json:"accuracy"` // from 0 to 1
	Correct  int     `json:"correct"`
	Examples int     `json:"examples"`
}

func newAccuracy(correct, examples int) accuracy {
	return accuracy{Accuracy: float64(correct) / float64(examples), Correct: correct, Examples: examples}
}

func (a accuracy) String() string { return kind.Share(a.Correct, a.Examples) }

// tally counts a model's right answers, and the labels that it could not have given.
type tally struct {
	correct, examples, unknown int
	firstUnknown               corpus.Example
}

func count(r io.Reader, model *linear.Model) (t tally, err error) {
	known := map[string]bool{}
	for _, label := range model.Labels() {
		known[label] = true
	}
	reader := corpus.NewReader(r, model.Format())
	reader.RequireLabels = true
	err = eachExample(reader, func(example corpus.Example) error {
		t.examples++
		if model.Predict(example) == example.Label {
			t.correct++
		} else if !known[example.Label] {
			if t.unknown == 0 {
				t.firstUnknown = example
			}
			t.unknown++
		}
		return nil
	})
	if err == nil && t.examples == 0 {
		err = errors.New("there are no examples")
	}
	return t, err
}

func evaluate(ctx context.Context, c *console.Console, job kind.Job) error {
	model, err := linear.Load(job.Model.Data)
	if err != nil {
		return job.Model.Wrap(err)
	}
	counts, err := console.Read(ctx, c, job.Input, func(r io.Reader) (tally, error) { return count(r, model) })
	if err != nil {
		return err
	}
	if counts.unknown > 0 {
		c.Notef("labels that the model lacks count as wrong: %s of them, the first %q on line %d",
			show.Count(counts.unknown), counts.firstUnknown.Label, counts.firstUnknown.Line)
	}
	report := struct {
		accuracy
		kind.Size
	}{newAccuracy(counts.correct, counts.examples), kind.SizeOf(job.Model.Info)}
	if job.JSON {
		return c.PrintJSON(report)
	}
	t := show.NewTable()
	t.Add("accuracy", report.accuracy)
	report.AddRows(t)
	c.PrintTable(t)
	return nil
}
