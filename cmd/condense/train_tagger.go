package main

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/condense-go/condense/models"
	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/crf"
)

type taggerCommand struct {
	Train  string `arg:"" help:"Tagged sentences, or - for standard input."`
	Output string `single:"" short:"o" required:"" placeholder:"MODEL" help:"Write the model here."`
	Dev    string `single:"" placeholder:"FILE" help:"Score the model on these sentences. They do not affect it."`
	columnFlags
	condenseFlags
	Start   string `single:"" placeholder:"MODEL" help:"Condense this dense model of the same data, and train none first."`
	Threads int    `placeholder:"N" help:"Use N cores (default: all). The model is the same."`
	JSON    bool   `help:"Print JSON."`
}

func (*taggerCommand) Help() string {
	return `Each line holds a token and its tag, in columns split by tabs or spaces, and an empty line ends a sentence. From CoNLL-U the tagger learns UPOS. Giving --l1 or --l2 turns off the default of the other.

Examples:

	condense train tagger train.tsv --dev devel.tsv -o ner.model
	condense train tagger train.iob2 --token-column 2 --tag-column 3 -o ner.model --zeta 1
	condense train tagger eng.train --feature-columns 2,3 -o ner.model
	condense train tagger train.conllu -o upos.model`
}

// columnFlags say where a tagger finds its input.
type columnFlags struct {
	TokenColumn    *int  `single:"" placeholder:"N" help:"The column of the tokens, from 1 (default: the model's; else 1, or FORM)."`
	TagColumn      *int  `single:"" placeholder:"N" help:"The column of the tags (default: the model's; else the last, or UPOS)."`
	FeatureColumns []int `placeholder:"N" help:"Other columns that the tagger may see (default: the model's; else none)."`
}

func (f columnFlags) columns() (corpus.Columns, error) {
	below := func(column int) bool { return column < 1 }
	if f.TokenColumn != nil && below(*f.TokenColumn) || f.TagColumn != nil && below(*f.TagColumn) || slices.ContainsFunc(f.FeatureColumns, below) {
		return corpus.Columns{}, usageError{errors.New("columns count from 1")}
	}
	return corpus.Columns{Token: valueOf(f.TokenColumn), Tag: valueOf(f.TagColumn), Features: f.FeatureColumns}, nil
}

type taggerReport struct {
	Sentences int          `json:"sentences"`
	Tokens    int          `json:"tokens"`
	Model     *models.Info `json:"model"`
	Seconds   float64      `json:"seconds"`
	Dev       *tagScores   `json:"dev,omitempty"`
}

func (cmd *taggerCommand) settings() (s crf.Settings, err error) {
	s = crf.Settings{L1: cmd.L1, L2: valueOf(cmd.L2), Dense: cmd.Dense, Threads: cmd.Threads}
	if s.Columns, err = cmd.columns(); err != nil {
		return s, err
	}
	s.Solver, err = cmd.solverSettings()
	switch {
	case err != nil:
		return s, err
	case cmd.Output == "":
		return s, errors.New("-o needs a file")
	case cmd.Dense && cmd.Start != "":
		return s, errors.New("--dense does not condense, so it takes no --start")
	}
	return s, s.Validate()
}

func (cmd *taggerCommand) Run(ctx context.Context, c *console) error {
	s, err := cmd.settings()
	if err != nil {
		return usageError{err}
	}
	out, err := c.addModelOutput(cmd.Output, cmd.Train, cmd.Dev, cmd.Start)
	if err != nil {
		return err
	}
	if s.Start, err = cmd.loadStart(ctx, c); err != nil {
		return err
	}
	sentences, shape, err := c.readTagged(ctx, cmd.Train, s.Columns)
	if err != nil {
		return err
	}
	var dev []corpus.Tagged
	if cmd.Dev != "" {
		if dev, _, err = c.readTagged(ctx, cmd.Dev, s.Columns); err != nil {
			return err
		}
	}
	s.CoNLLU = shape.CoNLLU
	warnOfStrayTags(c, sentences)
	start := time.Now()
	model, err := trainShowingProgress(c, &s.Solver, func() (*crf.Model, error) { return crf.Train(ctx, sentences, s) })
	if err != nil {
		return inFile(cmd.Train, err)
	}
	report := taggerReport{Sentences: len(sentences), Seconds: time.Since(start).Seconds()}
	for _, sentence := range sentences {
		report.Tokens += len(sentence.Tokens)
	}
	if dev != nil {
		if report.Dev, err = scoreTagger(ctx, c, model, dev); err != nil {
			return inFile(cmd.Dev, err)
		}
	}
	if report.Model, err = c.writeModel(ctx, out, model); err != nil {
		return err
	}
	return cmd.print(c, report)
}

func (cmd *taggerCommand) loadStart(ctx context.Context, c *console) (*crf.Model, error) {
	if cmd.Start == "" {
		return nil, nil
	}
	file, err := c.loadModel(ctx, cmd.Start)
	if err != nil {
		return nil, err
	}
	if !file.Dense {
		return nil, inFile(cmd.Start, errors.New("--start needs a model trained with --dense"))
	}
	model, err := crf.Load(file.data)
	return model, inFile(cmd.Start, err)
}

func (c *console) readTagged(ctx context.Context, path string, columns corpus.Columns) (sentences []corpus.Tagged, shape corpus.Shape, err error) {
	err = c.readStream(ctx, path, func(r io.Reader) error {
		reader := corpus.NewColumnReader(r)
		if shape, err = reader.Shape(); err != nil {
			return err
		}
		reader.Columns = columns
		sentences, err = readWithTags(reader)
		return err
	})
	return sentences, shape, err
}

func readWithTags(reader *corpus.ColumnReader) ([]corpus.Tagged, error) {
	reader.RequireTags = true
	sentences, err := reader.ReadAll()
	if err == nil && len(sentences) == 0 {
		err = errors.New("there are no sentences")
	}
	return sentences, err
}

// warnOfStrayTags says so when a few plain tags stand among those of entities.
func warnOfStrayTags(c *console, sentences []corpus.Tagged) {
	var tokens, strays, line int
	var first string
	for _, s := range sentences {
		tokens += len(s.Tags)
		for t, tag := range s.Tags {
			if !corpus.IsEntityTag(tag) {
				if strays++; strays == 1 {
					first, line = tag, s.Lines[t]
				}
			}
		}
	}
	if strays > 0 && 2*strays < tokens {
		c.notef("tags that are not like O or B-PER mark no entity: %s of them, the first %q on line %d", formatCount(strays), first, line)
	}
}

func (cmd *taggerCommand) print(c *console, report taggerReport) error {
	if cmd.JSON {
		return c.printJSON(report)
	}
	t := newTable()
	t.add("sentences", formatCount(report.Sentences))
	t.add("tokens", formatCount(report.Tokens))
	addModelRows(t, report.Model)
	t.add("time", formatSeconds(report.Seconds))
	if report.Dev != nil {
		report.Dev.addRows(t, "dev ")
	}
	c.printTable(t)
	return nil
}
