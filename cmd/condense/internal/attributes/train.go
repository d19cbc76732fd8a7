package attributes

import (
	"context"
	"slices"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/kind"
	"github.com/condense-go/condense/cmd/condense/internal/show"
	"github.com/condense-go/condense/models/attributes"
)

type trainCommand struct {
	Listings []string `arg:"" help:"JSON lines or tables, plain or gzipped. - is standard input."`
	Names    []string `required:"" sep:"none" placeholder:"LABELS" help:"A table of names and their attributes."`
	Output   string   `single:"" short:"o" required:"" placeholder:"MODEL" help:"Write the model here."`
	Threads  int      `placeholder:"N" help:"The most threads to use (default: all). The model is the same."`
	JSON     bool     `help:"Print JSON."`

	inputFlags `group:"Input"`
}

func (*trainCommand) Help() string {
	return `The labels have the columns name and attribute. Give --names once for all the listings, or once for
each file of them. With several categories, each is also scored by a model that never saw it.

Examples:

	condense train synonyms listings.jsonl --names names.tsv -o synonyms.model
	condense train synonyms tv.jsonl radio.jsonl --names tv.tsv --names radio.tsv -o synonyms.model`
}

type trainReport struct {
	kind.Trained
	HeldOut []categoryScore `json:"held_out,omitempty"`
}

func (cmd *trainCommand) Run(ctx context.Context, c *console.Console) (err error) {
	switch {
	case cmd.Output == "":
		return console.UsageError{Err: kind.ErrNoOutput}
	case cmd.Threads < 0:
		return console.Usagef("--threads cannot be negative")
	case len(cmd.Names) != 1 && len(cmd.Names) != len(cmd.Listings):
		return console.Usagef("give --names once, or once for each file of listings")
	}
	var report trainReport
	var examples *attributes.Examples
	report.Trained, err = kind.Training[*attributes.Model]{
		Output: cmd.Output, Inputs: slices.Concat(cmd.Names, cmd.Listings),
		Read: func() (err error) {
			examples, err = cmd.readExamples(ctx, c, cmd.Listings, cmd.Names, cmd.Threads)
			return err
		},
		Fit: func(*console.Meter) (*attributes.Model, error) { return examples.Train(ctx) },
		Score: func(*attributes.Model) error {
			scores, err := examples.CrossValidate(ctx)
			report.HeldOut = categoryScores(scores)
			if err != nil && ctx.Err() == nil { // the rest may be too few to train on, though all are enough
				c.Notef("no category was held out, since without it: %v", err)
				return nil
			}
			return err
		},
	}.Run(ctx, c)
	if err != nil {
		return err
	}
	if cmd.JSON {
		return c.PrintJSON(report)
	}
	t := show.NewTable()
	t.Add("threshold", report.Model.Attributes["threshold"])
	t.Add("bytes", show.Count(report.Model.Bytes))
	t.Add("time", show.Seconds(report.Seconds))
	c.PrintTable(t)
	if len(report.HeldOut) > 0 {
		c.Printf("\n")
		c.PrintTable(scoreTable("held out", report.HeldOut))
	}
	return nil
}
