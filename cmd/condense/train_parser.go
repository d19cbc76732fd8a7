package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/condense-go/condense/models"
	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/parser"
)

type parserCommand struct {
	Train          string   `arg:"" help:"A treebank in CoNLL-U, or - for standard input."`
	Output         string   `single:"" short:"o" required:"" placeholder:"MODEL" help:"Write the model here."`
	Dev            string   `single:"" placeholder:"FILE" help:"Score the model on this treebank. It does not affect the model."`
	FeatureColumns []string `placeholder:"NAME" help:"Take features only from these of form, lemma, upos, xpos and feats (default: all that are filled)."`
	Epochs         *int     `placeholder:"N" help:"Passes of the dense training (default: 6)."`
	condenseFlags
	JSON bool `help:"Print JSON."`
}

func (*parserCommand) Help() string {
	return `Updates are passive-aggressive, with steps of at most 1/X for --l2 X (default: 100). With --l1, the dense model is learned by regularised dual averaging.

Examples:

	condense train parser train.conllu --dev dev.conllu -o parser.model
	condense train parser train.conllu -o small.model --zeta 1
	condense train parser train.conllu -o upos.model --feature-columns form,upos`
}

type parserReport struct {
	Sentences int          `json:"sentences"`
	Model     *models.Info `json:"model"`
	Seconds   float64      `json:"seconds"`
	Dev       *attachment  `json:"dev,omitempty"`
}

func (cmd *parserCommand) settings() (parser.Settings, error) {
	loop, err := cmd.solverSettings()
	s := parser.Settings{Columns: cmd.FeatureColumns, L1: cmd.L1, L2: valueOf(cmd.L2), Epochs: valueOf(cmd.Epochs), Dense: cmd.Dense, Solver: loop}
	switch {
	case err != nil:
		return s, err
	case cmd.Output == "":
		return s, errors.New("-o needs a file")
	case cmd.Epochs != nil && *cmd.Epochs < 1:
		return s, errors.New("--epochs must be at least 1")
	}
	return s, s.Validate()
}

func (cmd *parserCommand) Run(ctx context.Context, c *console) error {
	settings, err := cmd.settings()
	if err != nil {
		return usageError{err}
	}
	out, err := c.addModelOutput(cmd.Output, cmd.Train, cmd.Dev)
	if err != nil {
		return err
	}
	trees, err := c.readTreebank(ctx, cmd.Train)
	if err != nil {
		return err
	}
	var dev []*corpus.Tree
	if cmd.Dev != "" {
		if dev, err = c.readTreebank(ctx, cmd.Dev); err != nil {
			return err
		}
	}
	report := parserReport{Sentences: len(trees)}
	for _, t := range trees {
		if len(t.Words) > parser.MaxWords {
			c.notef("%v", inFile(cmd.Train, fmt.Errorf("line %d: leaving out a sentence of over %d words", t.Words[0].Line, parser.MaxWords)))
			report.Sentences--
		}
	}
	start := time.Now()
	model, err := trainShowingProgress(c, &settings.Solver, func() (*parser.Model, error) { return parser.Train(ctx, trees, settings) })
	if err != nil {
		return inFile(cmd.Train, err)
	}
	report.Seconds = time.Since(start).Seconds()
	if dev != nil {
		var score corpus.TreeScore
		run := newParserRun(c, model, cmd.Dev)
		for _, t := range dev {
			if err := ctx.Err(); err != nil {
				return err
			}
			score.Add(t.Words, run.parse(t.Words))
		}
		run.finish()
		report.Dev = new(newAttachment(score))
	}
	if report.Model, err = c.writeModel(ctx, out, model); err != nil {
		return err
	}
	return cmd.print(c, report)
}

func (c *console) readTreebank(ctx context.Context, path string) (trees []*corpus.Tree, err error) {
	err = c.readStream(ctx, path, func(r io.Reader) error {
		trees, err = corpus.ReadTreebank(r)
		return err
	})
	return trees, err
}

func (cmd *parserCommand) print(c *console, report parserReport) error {
	if cmd.JSON {
		return c.printJSON(report)
	}
	t := newTable()
	t.add("sentences", formatCount(report.Sentences))
	addModelRows(t, report.Model)
	t.add("columns", report.Model.Attributes["columns"])
	t.add("time", formatDuration(time.Duration(report.Seconds*float64(time.Second))))
	if report.Dev != nil {
		report.Dev.addRows(t, "dev ")
	}
	c.printTable(t)
	return nil
}
