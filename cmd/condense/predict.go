package main

import (
	"context"
	"io"
)

type predictCommand struct {
	Model                  string `arg:"" help:"A model from condense train."`
	File                   string `arg:"" optional:"" default:"-" help:"Lines with or without labels; by default, standard input."`
	JSON                   bool   `help:"Print one JSON object for each example or sentence."`
	classifierPredictFlags `group:"Classifiers"`
	taggerPredictFlags     `group:"Taggers"`
	parserPredictFlags     `group:"Parsers"`
}

func (*predictCommand) Help() string {
	return `With a classifier, line N of the output answers line N of the input, at once, so an empty line gets an empty line.

A tagger writes its input back with the tag as a new last column, or with UPOS filled in. A parser fills in HEAD and DEPREL. Neither needs the gold columns.

Examples:

	condense predict reviews.model new.txt
	echo 'a warm and funny film' | condense predict reviews.model --probabilities
	condense predict ner.model tokens.tsv
	echo 'Aspirin can cause asthma.' | condense predict ner.model --text --json
	condense predict upos.model --text raw.txt | condense predict parser.model`
}

func (cmd *predictCommand) Run(ctx context.Context, c *console) error {
	if cmd.Model == "-" && cmd.File == "-" {
		return errStdinTwice
	}
	model, err := c.loadModel(ctx, cmd.Model)
	if err != nil {
		return err
	}
	err = model.refuseOthers(map[string]any{
		classifierKind: cmd.classifierPredictFlags, taggerKind: cmd.taggerPredictFlags, parserKind: cmd.parserPredictFlags,
	})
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

// answering is the input of predict. It flushes the output before each read, so that a
// program can ask one question at a time.
type answering struct {
	console *console
	input   io.Reader
	// mayWait is set if the input is no regular file, so that whoever writes it may wait for each answer.
	mayWait bool
}

func (a *answering) Read(p []byte) (int, error) {
	if err := a.console.flush(); err != nil {
		return 0, err
	}
	return a.input.Read(p)
}

// answerBlank answers an empty line in a format that has no place for one, if anyone may be waiting.
func (a *answering) answerBlank() {
	if a.mayWait {
		a.console.printf("\n")
	}
}

func (c *console) readAnswering(ctx context.Context, path string, read func(*answering) error) error {
	info := c.infoOfInput(path)
	return c.readStream(ctx, path, func(r io.Reader) error {
		return read(&answering{console: c, input: r, mayWait: info == nil || !info.Mode().IsRegular()})
	})
}
