package grammar

import (
	"context"
	"errors"
	"fmt"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/flags"
	"github.com/condense-go/condense/cmd/condense/internal/kind"
	"github.com/condense-go/condense/cmd/condense/internal/show"
	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/grammar"
)

type trainCommand struct {
	Trees  []string `arg:"" help:"Files of bracketed trees, plain or gzipped. - is standard input."`
	Output string   `single:"" short:"o" required:"" placeholder:"MODEL" help:"Write the model here."`
	Dev    string   `single:"" placeholder:"FILE" help:"Score the model on these trees. They do not affect it."`

	States     *int   `placeholder:"N" help:"The most hidden states of a symbol (default: 16). 1 is the plain PCFG."`
	Method     string `enum:"spectral,em" default:"spectral" help:"spectral, or em, which is slower."`
	Iterations *int   `placeholder:"N" help:"Those of EM (default: 30)."`
	Bits       *int   `placeholder:"N" help:"The bits of each value of a tensor, from 1 to 8 (default: 5)."`
	Dense      bool   `help:"Keep the grammar's floats."`
	NoTagger   bool   `help:"Train no tagger, which takes most of the time. Then words to parse need their tags."`

	Threads int  `placeholder:"N" help:"The most threads to use (default: all). The model is the same."`
	JSON    bool `help:"Print JSON."`
}

func (*trainCommand) Help() string {
	return `The grammar is a PCFG whose symbols have hidden states. Function tags, traces and empty elements
are dropped. The file also holds a tagger, for "condense predict --text".

Examples:

	condense train grammar train.trees.gz --dev dev.trees.gz -o grammar.model
	condense train grammar treebank/*.mrg -o quick.model --no-tagger
	condense train grammar train.trees -o em.model --method em --states 8`
}

type trainReport struct {
	Trees int `json:"trees"`
	kind.Trained
	Dev *scores `json:"dev,omitempty"`
}

func (cmd *trainCommand) settings() (grammar.Settings, error) {
	s := grammar.Settings{
		Method: grammar.Method(cmd.Method), States: flags.ValueOf(cmd.States),
		Iterations: flags.ValueOf(cmd.Iterations), Bits: flags.ValueOf(cmd.Bits),
		Dense: cmd.Dense, NoTagger: cmd.NoTagger, Threads: cmd.Threads,
	}
	switch {
	case cmd.Output == "":
		return s, kind.ErrNoOutput
	case cmd.States != nil && s.States == 0:
		return s, fmt.Errorf("--states must be from 1 to %d", grammar.MaxStates)
	case cmd.Bits != nil && s.Bits == 0:
		return s, errors.New("--bits must be from 1 to 8; --dense keeps floats")
	case cmd.Iterations != nil && s.Iterations == 0:
		return s, errors.New("--iterations must be at least 1")
	}
	return s, s.Validate()
}

func (cmd *trainCommand) Run(ctx context.Context, c *console.Console) error {
	settings, err := cmd.settings()
	if err != nil {
		return console.UsageError{Err: err}
	}
	var report trainReport
	var trees []corpus.Phrase
	var dev []sentence
	report.Trained, err = kind.Training[*grammar.Model]{
		Output: cmd.Output, Inputs: append(cmd.Trees, cmd.Dev),
		Read: func() (err error) {
			trees, err = cmd.read(ctx, c)
			report.Trees = len(trees)
			if err == nil && cmd.Dev != "" {
				dev, err = console.Read(ctx, c, cmd.Dev, readTrees)
			}
			return err
		},
		Fit: func(meter *console.Meter) (*grammar.Model, error) {
			settings.Progress = meter.Label
			settings.Note = func(note string) { c.Notef("%s", note) }
			return grammar.Train(ctx, trees, settings)
		},
		Score: func(model *grammar.Model) (err error) {
			if cmd.Dev != "" {
				report.Dev, err = cmd.scoreDev(ctx, c, model, dev)
			}
			return err
		},
	}.Run(ctx, c)
	if err != nil {
		return err
	}
	return cmd.print(c, report)
}

func (cmd *trainCommand) read(ctx context.Context, c *console.Console) (trees []corpus.Phrase, err error) {
	for _, path := range cmd.Trees {
		sentences, err := console.Read(ctx, c, path, readTrees)
		if err != nil {
			return nil, err
		}
		for _, s := range sentences {
			trees = append(trees, s.right)
		}
	}
	return trees, nil
}

func (cmd *trainCommand) scoreDev(ctx context.Context, c *console.Console, model *grammar.Model, dev []sentence) (
	*scores, error,
) {
	defer c.StartMeter("parsing").Stop()
	s, err := parseFlags{Threads: cmd.Threads}.score(ctx, c, model, cmd.Dev, func(visit func(sentence) error) error {
		for _, s := range dev {
			if err := visit(s); err != nil {
				return err
			}
		}
		return nil
	})
	return s, console.InFile(cmd.Dev, err)
}

func (cmd *trainCommand) print(c *console.Console, report trainReport) error {
	if cmd.JSON {
		return c.PrintJSON(report)
	}
	t := show.NewTable()
	t.Add("trees", show.Count(report.Trees))
	for _, name := range []string{"method", "states", "bits"} {
		t.Add(name, report.Model.Attributes[name])
	}
	t.Add("bytes", show.Count(report.Model.Bytes))
	t.Add("time", show.Seconds(report.Seconds))
	c.PrintTable(t)
	if report.Dev != nil {
		c.Printf("\n")
		c.PrintTable(report.Dev.table("dev"))
	}
	return nil
}
