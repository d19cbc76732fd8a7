package main

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"

	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/linear"
)

type classifierPredictFlags struct {
	Probabilities bool `short:"p" help:"Print every label with its probability, the likeliest first."`
}

type prediction struct {
	Line          int                `json:"line"`
	Label         string             `json:"label"`
	Probabilities map[string]float64 `json:"probabilities,omitempty"`
}

func (cmd *predictCommand) runClassifier(ctx context.Context, c *console, file *modelFile) error {
	model, err := linear.Load(file.data)
	if err != nil {
		return inFile(file.path, err)
	}
	answer := textAnswers(c, model, cmd.Probabilities)
	if cmd.JSON {
		answer = jsonAnswers(c, model, cmd.Probabilities)
	}
	return c.readAnswering(ctx, cmd.File, func(input *answering) error {
		reader := corpus.NewReader(input, model.Format())
		reader.Eager = true
		for {
			switch err := eachExample(reader, answer); {
			case err != corpus.ErrBlank:
				return err
			case cmd.JSON:
				input.answerBlank()
			default:
				c.printf("\n")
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
func textAnswers(c *console, model *linear.Model, withProbabilities bool) func(corpus.Example) error {
	labels, spelling := model.Labels(), map[string]string{}
	for _, label := range labels {
		spelling[label] = plainLabel(label)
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
		_, err := c.stdout.Write(out)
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

func jsonAnswers(c *console, model *linear.Model, withProbabilities bool) func(corpus.Example) error {
	encoder, labels := c.jsonLines(), model.Labels()
	spelling := jsonNames(labels)
	return func(example corpus.Example) error {
		answer := prediction{Line: example.Line, Label: spelling[model.Predict(example)], Probabilities: map[string]float64{}}
		if withProbabilities {
			for class, p := range model.Probabilities(example) {
				answer.Probabilities[spelling[labels[class]]] = p
			}
		}
		return encoder.Encode(answer)
	}
}
