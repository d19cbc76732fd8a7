package classifier

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/kind"
	"github.com/condense-go/condense/cmd/condense/internal/show"
	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/linear"
)

type predictFlags struct {
	Probabilities bool `group:"Classifiers" short:"p" help:"Print each label and its probability, likeliest first."`
}

type prediction struct {
	Line          int                `json:"line"`
	Label         string             `json:"label"`
	Probabilities map[string]float64 `json:"probabilities,omitempty"`
}

func (f *predictFlags) run(ctx context.Context, c *console.Console, job kind.Job) error {
	model, err := linear.Load(job.Model.Data)
	if err != nil {
		return job.Model.Wrap(err)
	}
	answer := textAnswers(c, model, f.Probabilities)
	if job.JSON {
		answer = jsonAnswers(c, model, f.Probabilities)
	}
	return job.Answer(ctx, c, func(input *kind.Questions) error {
		reader := corpus.NewReader(input, model.Format())
		reader.Eager = true
		for {
			switch err := eachExample(reader, answer); {
			case err != corpus.ErrBlank:
				return err
			case job.JSON:
				input.AnswerBlank()
			default:
				c.Printf("\n")
			}
		}
	})
}

func eachExample(reader *corpus.Reader, f func(corpus.Example) error) error {
	for {
		example, err := reader.Read()
		if err == io.EOF {
			return nil
		}
		if err == nil {
			err = f(example)
		}
		if err != nil {
			return err
		}
	}
}

// textAnswers prints labels as a training file spells them.
func textAnswers(c *console.Console, model *linear.Model, withProbabilities bool) func(corpus.Example) error {
	labels, spelling := model.Labels(), map[string]string{}
	for _, label := range labels {
		spelling[label] = show.PlainLabel(label)
		if model.Format() == corpus.Text {
			spelling[label] = "__label__" + spelling[label]
		}
	}
	var out []byte
	return func(example corpus.Example) error {
		out = out[:0]
		predicted := model.Predict(example)
		if withProbabilities {
			p := model.Probabilities(example)
			for _, class := range likeliestFirst(p, slices.Index(labels, predicted)) {
				out = append(append(out, spelling[labels[class]]...), ' ')
				out = append(strconv.AppendFloat(out, p[class], 'f', 6, 64), ' ')
			}
			out = out[:len(out)-1]
		} else {
			out = append(out, spelling[predicted]...)
		}
		out = append(out, '\n')
		_, err := c.Stdout.Write(out)
		return err
	}
}

// likeliestFirst orders the classes. The predicted one leads, even if rounding ties it.
func likeliestFirst(p []float64, predicted int) []int {
	order := []int{predicted}
	for class := range p {
		if class != predicted {
			order = append(order, class)
		}
	}
	slices.SortStableFunc(order[1:], func(a, b int) int { return cmp.Compare(p[b], p[a]) })
	return order
}

func jsonAnswers(c *console.Console, model *linear.Model, withProbabilities bool) func(corpus.Example) error {
	encoder, labels := c.JSONLines(), model.Labels()
	spelling := show.JSONNames(labels)
	return func(example corpus.Example) error {
		answer := prediction{Line: example.Line, Label: spelling[model.Predict(example)]}
		if withProbabilities {
			answer.Probabilities = map[string]float64{}
			for class, p := range model.Probabilities(example) {
				answer.Probabilities[spelling[labels[class]]] = p
			}
		}
		return encoder.Encode(answer)
	}
}
