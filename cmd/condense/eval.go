package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/linear"
)

type evalCommand struct {
	Model           string `arg:"" help:"A model from condense train."`
	File            string `arg:"" optional:"" default:"-" help:"Labelled lines; by default, standard input."`
	JSON            bool   `help:"Print JSON."`
	taggerEvalFlags `group:"Taggers"`
	parserEvalFlags `group:"Parsers"`
}

func (*evalCommand) Help() string {
	return `A classifier gets its accuracy, a tagger its entity F1 or its accuracy, and a parser UAS and LAS. COMP is the share of sentences that are wholly right. #nzF counts the weights other than zero and #DoF their distinct values, biases and transitions apart.

Examples:

	condense eval reviews.model test.txt
	condense eval a9a.model a9a.t --json
	condense eval ner.model test.tsv`
}

type accuracy struct {
	Accuracy float64 `json:"accuracy"` // from 0 to 1
	Correct  int     `json:"correct"`
	Examples int     `json:"examples"`
}

func newAccuracy(correct, examples int) accuracy {
	return accuracy{Accuracy: float64(correct) / float64(examples), Correct: correct, Examples: examples}
}

func (a accuracy) String() string {
	return fmt.Sprintf("%.2f%% (%s of %s)", 100*a.Accuracy, formatCount(a.Correct), formatCount(a.Examples))
}

type evalReport struct {
	accuracy
	modelSize
}

func (cmd *evalCommand) Run(ctx context.Context, c *console) error {
	if cmd.Model == "-" && cmd.File == "-" {
		return errStdinTwice
	}
	model, err := c.loadModel(ctx, cmd.Model)
	if err != nil {
		return err
	}
	err = model.refuseOthers(map[string]any{taggerKind: cmd.taggerEvalFlags, parserKind: cmd.parserEvalFlags})
	switch {
	case err != nil:
		return err
	case model.Kind == taggerKind:
		return cmd.runTagger(ctx, c, model)
	case model.Kind == parserKind:
		return cmd.runParser(ctx, c, model)
	}
	return cmd.runClassifier(ctx, c, model)
}

func (cmd *evalCommand) runClassifier(ctx context.Context, c *console, file *modelFile) error {
	model, err := linear.Load(file.data)
	if err != nil {
		return inFile(file.path, err)
	}
	info := file.Info
	known := map[string]bool{}
	for _, label := range info.Labels {
		known[label] = true
	}
	var correct, examples, strangers int
	var stranger corpus.Example // the first whose label the model lacks
	err = c.readStream(ctx, cmd.File, func(r io.Reader) error {
		reader := corpus.NewReader(r, model.Format())
		reader.RequireLabels = true
		return eachExample(reader, func(example corpus.Example) error {
			if examples++; model.Predict(example) == example.Label {
				correct++
			} else if !known[example.Label] {
				if strangers++; strangers == 1 {
					stranger = example
				}
			}
			return nil
		})
	})
	switch {
	case err != nil:
		return err
	case examples == 0:
		return inFile(cmd.File, errors.New("there are no examples"))
	case strangers > 0:
		c.notef("labels that the model lacks count as wrong: %s of them, the first %q on line %d", formatCount(strangers), stranger.Label, stranger.Line)
	}
	score := newAccuracy(correct, examples)
	if cmd.JSON {
		return c.printJSON(evalReport{score, sizeOf(info)})
	}
	t := newTable()
	t.add("accuracy", score)
	addSizeRows(t, info)
	c.printTable(t)
	return nil
}
