package lm

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/kind"
	"github.com/condense-go/condense/cmd/condense/internal/show"
	"github.com/condense-go/condense/models/lm"
)

type evalFlags struct {
	Answers string `group:"Language models" single:"" placeholder:"FILE" help:"The answers, if the input is questions."`
	splitFlags
}

func (f *evalFlags) run(ctx context.Context, c *console.Console, job kind.Job) error {
	if console.StdinTwice(job.Model.Path, job.Input, f.Answers) {
		return kind.ErrStdinTwice
	}
	model, err := f.load(job.Model)
	if err != nil {
		return err
	}
	if f.Answers != "" {
		return scoreQuestions(ctx, c, job, model, f.Answers)
	}
	meter := c.StartMeter("scoring")
	p, err := console.Read(ctx, c, job.Input, func(r io.Reader) (lm.Perplexity, error) {
		return model.Evaluate(ctx, r)
	})
	meter.Stop()
	switch {
	case errors.Is(err, lm.ErrQuestions):
		return scoreQuestions(ctx, c, job, model, answersBeside(job.Input))
	case err != nil:
		return err
	case p.Respelt > 0:
		c.Notef("the case or punctuation of %s of the lines was changed to that of the training text; "+
			"--verbatim scores them as they are", show.Count(p.Respelt))
	}
	return printPerplexity(c, job, p)
}

func printPerplexity(c *console.Console, job kind.Job, p lm.Perplexity) error {
	if job.JSON {
		return c.PrintJSON(struct {
			lm.Perplexity
			Bytes int `json:"bytes"`
		}{p, job.Model.Bytes})
	}
	t := show.NewTable()
	t.Add("perplexity", fmt.Sprintf("%.6g", p.Perplexity))
	t.Add("without unknown words", fmt.Sprintf("%.6g", p.WithoutUnknown))
	if p.Renormalized > 0 {
		t.Add("renormalized", fmt.Sprintf("%.6g", p.Renormalized))
	}
	t.Add("sentences", show.Count(p.Sentences))
	t.Add("tokens", show.Count(p.Tokens))
	t.Add("unknown", show.Count(p.Unknown))
	t.Add("bytes", show.Count(job.Model.Bytes))
	c.PrintTable(t)
	return nil
}

func scoreQuestions(ctx context.Context, c *console.Console, job kind.Job, model *lm.Model, answers string) error {
	questions, err := readQuestions(ctx, c, job.Input, answers, "--answers")
	if err != nil {
		return err
	}
	score, err := answerAll(ctx, model, questions)
	if err != nil {
		return err
	}
	if job.JSON {
		return c.PrintJSON(struct {
			accuracy
			Bytes int `json:"bytes"`
		}{*score, job.Model.Bytes})
	}
	t := show.NewTable()
	t.Add("accuracy", score)
	t.Add("bytes", show.Count(job.Model.Bytes))
	c.PrintTable(t)
	return nil
}
