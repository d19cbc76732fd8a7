package grammar

import (
	"context"
	"fmt"
	"io"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/kind"
	"github.com/condense-go/condense/cmd/condense/internal/show"
)

type evalFlags struct {
	parseFlags
	Parsed string `group:"Grammars" single:"" placeholder:"FILE" help:"Score these trees, and not the model's."`
}

type evalReport struct {
	*scores
	Bytes int `json:"bytes,omitempty"`
}

func (f *evalFlags) run(ctx context.Context, c *console.Console, job kind.Job) (err error) {
	var report evalReport
	if f.Parsed == "" {
		report.Bytes = job.Model.Bytes
		report.scores, err = f.scoreModel(ctx, c, job)
	} else {
		report.scores, err = f.scoreParsed(ctx, c, job)
	}
	if err != nil {
		return err
	}
	if job.JSON {
		return c.PrintJSON(report)
	}
	c.PrintTable(report.table("trees"))
	c.Printf("\n")
	t := show.NewTable()
	if f.Retag || f.Parsed != "" {
		t.Add("right tags", percent(report.Tags))
	}
	if report.Bytes > 0 {
		t.Add("bytes", show.Count(report.Bytes))
	}
	c.PrintTable(t)
	return nil
}

func (f *evalFlags) scoreModel(ctx context.Context, c *console.Console, job kind.Job) (*scores, error) {
	model, err := f.load(job)
	if err != nil {
		return nil, err
	}
	return console.Read(ctx, c, job.Input, func(r io.Reader) (*scores, error) {
		defer c.StartMeter("parsing").Stop()
		return f.score(ctx, c, model, job.Input, func(visit func(sentence) error) error { return eachTree(r, visit) })
	})
}

func (f *evalFlags) scoreParsed(ctx context.Context, c *console.Console, job kind.Job) (*scores, error) {
	if f.parseFlags != (parseFlags{}) {
		return nil, console.Usagef("--parsed parses nothing, so it takes no --retag or --threads")
	}
	if console.StdinTwice(job.Model.Path, job.Input, f.Parsed) {
		return nil, kind.ErrStdinTwice
	}
	right, err := console.Read(ctx, c, job.Input, readTrees)
	if err != nil {
		return nil, err
	}
	return console.Read(ctx, c, f.Parsed, func(r io.Reader) (*scores, error) {
		parsed, err := readTrees(r)
		if err != nil {
			return nil, err
		}
		var s scorer
		for i := range min(len(right), len(parsed)) {
			if err := s.add(right[i].right, parsed[i].right); err != nil {
				return nil, fmt.Errorf("line %d, for the right tree of line %d: %w", parsed[i].line, right[i].line, err)
			}
		}
		if len(parsed) != len(right) {
			return nil, fmt.Errorf("it has %d trees, and there are %d right ones", len(parsed), len(right))
		}
		return s.scores()
	})
}
