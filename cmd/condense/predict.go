package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/condense-go/condense/models"
	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/linear"
)

type predictCommand struct {
	Model         string `arg:"" help:"A model from condense train."`
	File          string `arg:"" optional:"" default:"-" help:"Lines with or without labels; by default, standard input."`
	Probabilities bool   `short:"p" help:"Print every label with its probability, the likeliest first."`
	JSON          bool   `help:"Print one JSON object a line."`
}

func (*predictCommand) Help() string {
	return `Line N of the output answers line N of the input, so an empty line between examples gets an empty line.

Examples:

	condense predict reviews.model new.txt
	echo 'a warm and funny film' | condense predict reviews.model --probabilities`
}

type prediction struct {
	Line          int                `json:"line"`
	Label         string             `json:"label"`
	Probabilities map[string]float64 `json:"probabilities,omitempty"`
}

func (cmd *predictCommand) Run(ctx context.Context, c *console) error {
	if cmd.Model == "-" && cmd.File == "-" {
		return errStdinTwice
	}
	model, _, err := c.loadClassifier(ctx, cmd.Model)
	if err != nil {
		return err
	}
	answer := textAnswers(c, model, cmd.Probabilities)
	if cmd.JSON {
		answer = jsonAnswers(c, model, cmd.Probabilities)
	}
	return c.readStream(ctx, cmd.File, func(r io.Reader) error {
		// Flushing before each read lets a program ask one line at a time.
		flushing := readerFunc(func(p []byte) (int, error) {
			if err := c.flush(); err != nil {
				return 0, err
			}
			return r.Read(p)
		})
		return eachExample(corpus.NewReader(flushing, model.Format()), answer)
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
		if spelling[label] = label; strings.ContainsFunc(label, unicode.IsControl) {
			spelling[label] = printable(label)
		}
		if model.Format() == corpus.Text {
			spelling[label] = "__label__" + spelling[label]
		}
	}
	var out []byte
	line := 1
	return func(example corpus.Example) error {
		for out = out[:0]; line < example.Line; line++ {
			out = append(out, '\n')
		}
		line++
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
	encoder, labels := json.NewEncoder(c.stdout), model.Labels()
	encoder.SetEscapeHTML(false)
	return func(example corpus.Example) error {
		answer := prediction{Line: example.Line, Label: model.Predict(example), Probabilities: map[string]float64{}}
		if withProbabilities {
			for class, p := range model.Probabilities(example) {
				answer.Probabilities[labels[class]] = p
			}
		}
		return encoder.Encode(answer)
	}
}

// loadClassifier returns a model and the bytes of its file.
func (c *console) loadClassifier(ctx context.Context, path string) (model *linear.Model, data []byte, err error) {
	err = c.readStream(ctx, path, func(r io.Reader) error {
		if data, err = readModel(r); err == nil {
			model, err = linear.Load(data)
		}
		return err
	})
	return model, data, err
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
