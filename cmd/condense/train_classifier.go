package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/condense-go/condense/models"
	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/linear"
	"github.com/condense-go/condense/solver"
)

type classifierCommand struct {
	Train  string `arg:"" help:"Labelled examples, or - for standard input."`
	Output string `single:"" short:"o" placeholder:"MODEL" help:"Write the model here. Only --folds can do without."`
	Model  string `enum:",nbsvm,logistic,svm,nb" default:"" placeholder:"NAME" help:"nbsvm, logistic, svm or nb, which is naive Bayes (default: nbsvm for text, else logistic)."`
	Dev    string `single:"" placeholder:"FILE" help:"Score the model on these examples. They do not affect it."`
	Folds  *int   `placeholder:"N" help:"Estimate the accuracy by N-fold cross-validation."`
	condenseFlags
	JSON bool `help:"Print JSON."`
}

func (*classifierCommand) Help() string {
	return `Each line is an example in fastText's format or in LIBSVM's:

	__label__spam cheap pills for you
	+1 3:1 11:0.5 14:1

Examples:

	condense train classifier reviews.txt -o reviews.model
	condense train classifier reviews.txt --folds 10 --zeta 1
	condense train classifier a9a -o a9a.model --model svm --l1 1 --dev a9a.t
	condense train classifier a9a -o a9a.model --method paper --levels 0.25,0.5,1 --rho 100`
}

type trainReport struct {
	Examples int          `json:"examples"`
	Model    *models.Info `json:"model,omitempty"`
	Seconds  float64      `json:"seconds,omitempty"`
	Dev      *accuracy    `json:"dev,omitempty"`
	// CrossValidation pools the folds.
	CrossValidation *accuracy  `json:"cross_validation,omitempty"`
	Folds           []accuracy `json:"folds,omitempty"`
}

func (cmd *classifierCommand) settings() (linear.Settings, error) {
	loop, err := cmd.solverSettings()
	s := linear.Settings{Algorithm: linear.Algorithm(cmd.Model), L1: cmd.L1, L2: valueOf(cmd.L2), Dense: cmd.Dense, Solver: loop}
	switch {
	case err != nil:
		return s, err
	case cmd.Output == "" && cmd.Folds == nil:
		return s, errors.New("give -o MODEL to save the model, or --folds N to cross-validate")
	case cmd.Output == "" && cmd.Dev != "":
		return s, errors.New("--dev scores the saved model, so it needs -o MODEL")
	case cmd.Folds != nil && *cmd.Folds < 2:
		return s, errors.New("--folds must be at least 2")
	}
	return s, s.Validate()
}

func (cmd *classifierCommand) Run(ctx context.Context, c *console) error {
	settings, err := cmd.settings()
	if err != nil {
		return usageError{err}
	}
	out, err := c.addModelOutput(cmd.Output, cmd.Train, cmd.Dev)
	if err != nil {
		return err
	}
	data, dev, err := cmd.read(ctx, c)
	if err != nil {
		return err
	}
	if !cmd.Dense {
		warnOfScales(c, data)
	}
	report := trainReport{Examples: len(data.Examples)}
	if cmd.Folds != nil {
		if err := crossValidate(ctx, c, &report, data, settings, *cmd.Folds); err != nil {
			return inFile(cmd.Train, err)
		}
	}
	if cmd.Output != "" {
		start := time.Now()
		model, err := trainShowingProgress(c, &settings.Solver, func() (*linear.Model, error) { return linear.Train(ctx, data, settings) })
		if err != nil {
			return inFile(cmd.Train, err)
		}
		report.Seconds = time.Since(start).Seconds()
		if dev != nil {
			report.Dev = new(newAccuracy(model.Correct(dev.Examples), len(dev.Examples)))
		}
		if report.Model, err = c.writeModel(ctx, out, model); err != nil {
			return err
		}
	}
	return cmd.print(c, report)
}

func (cmd *classifierCommand) read(ctx context.Context, c *console) (data, dev *corpus.Dataset, err error) {
	if data, err = c.readDataset(ctx, cmd.Train); err != nil || cmd.Dev == "" {
		return data, nil, err
	}
	if dev, err = c.readDataset(ctx, cmd.Dev); err == nil && dev.Format != data.Format {
		err = inFile(cmd.Dev, fmt.Errorf("its format is %s, but that of the training examples is %s", dev.Format, data.Format))
	}
	return data, dev, err
}

// warnOfScales says so when the features are in very different units.
func warnOfScales(c *console, data *corpus.Dataset) {
	const sample, tolerated = 5000, 100
	largest := map[uint32]float64{}
	for i := 0; i < len(data.Examples); i += len(data.Examples)/sample + 1 {
		for _, f := range data.Examples[i].Features {
			if size := math.Abs(f.Value); size > largest[f.Index] {
				largest[f.Index] = size
			}
		}
	}
	sizes := slices.Sorted(maps.Values(largest))
	if len(sizes) == 0 {
		return
	}
	// Among many features, a few odd ones matter little.
	low, high := sizes[len(sizes)/10], sizes[len(sizes)-1-len(sizes)/10]
	if high > tolerated*low {
		c.notef("some features reach %.3g and others only %.3g, but all share the same few levels:\nscale them to one range, or compare with --dense", high, low)
	}
}

func crossValidate(ctx context.Context, c *console, report *trainReport, data *corpus.Dataset, s linear.Settings, folds int) error {
	if folds > len(data.Examples) {
		return fmt.Errorf("%d examples are too few for %d folds", len(data.Examples), folds)
	}
	bar := c.startProgress("cross-validating", int64(folds))
	defer bar.done()
	correct := 0
	for fold := range folds {
		s.Solver.Progress = func(i solver.Iteration) {
			bar.describe(fmt.Sprintf("fold %d, condensing %d/%d", fold+1, i.Number, i.Limit))
		}
		rest, part := data.Split(fold, folds)
		model, err := linear.Train(ctx, rest, s)
		if err != nil {
			return fmt.Errorf("training without fold %d: %w", fold+1, err)
		}
		report.Folds = append(report.Folds, newAccuracy(model.Correct(part.Examples), len(part.Examples)))
		correct += report.Folds[fold].Correct
		bar.add(1)
	}
	report.CrossValidation = new(newAccuracy(correct, len(data.Examples)))
	return nil
}

func (cmd *classifierCommand) print(c *console, report trainReport) error {
	if cmd.JSON {
		return c.printJSON(report)
	}
	t := newTable()
	t.add("examples", formatCount(report.Examples))
	if report.Model != nil {
		addModelRows(t, report.Model)
		t.add("time", formatDuration(time.Duration(report.Seconds*float64(time.Second))))
	}
	if report.Dev != nil {
		t.add("dev accuracy", report.Dev)
	}
	if report.CrossValidation != nil {
		t.add(fmt.Sprintf("%d-fold accuracy", len(report.Folds)), report.CrossValidation)
	}
	c.printTable(t)
	return nil
}
