package lm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/flags"
	"github.com/condense-go/condense/cmd/condense/internal/kind"
	"github.com/condense-go/condense/cmd/condense/internal/show"
	"github.com/condense-go/condense/models/lm"
)

type trainCommand struct {
	Text   []string `arg:"" help:"Texts with a sentence a line, or one ARPA file; plain or gzipped. - is stdin."`
	Output string   `single:"" short:"o" required:"" placeholder:"MODEL" help:"Write the model here."`

	Order *int   `placeholder:"N" help:"The most words in an n-gram, from 1 to 6 (default: 3)."`
	Prune counts `placeholder:"COUNT,..." help:"Drop n-grams seen at most so often: a count an order, as in 0,0,1."`
	Bits  *int   `placeholder:"N" help:"The bits of each probability and backoff, from 1 to 16 (default: 8)."`
	Dense bool   `help:"Keep floats."`

	LSA        int    `name:"lsa" placeholder:"DIM" help:"Add word vectors of so many dimensions, for filling gaps."`
	Dev        string `single:"" placeholder:"QUESTIONS" help:"Choose on these questions how much the vectors count."`
	DevAnswers string `single:"" placeholder:"FILE" help:"Their answers, unless they lie beside them."`

	Memory  flags.ByteSize `default:"8GB" placeholder:"SIZE" help:"The most memory to use (default: 8GB)."`
	Threads int            `placeholder:"N" help:"The most threads to use (default: all). The model is the same."`
	JSON    bool           `help:"Print JSON."`
}

func (*trainCommand) Help() string {
	return `The model is interpolated modified Kneser-Ney, as KenLM's lmplz estimates it. Words are what
stands between spaces, so split and case the text first. "condense export" writes an ARPA file.
The answers to dev.questions.txt are looked for in dev.answers.txt.

Examples:

	condense train lm novels.txt.gz -o novels.model
	condense train lm part-*.txt -o small.model --order 4 --prune 0,0,1 --bits 4
	condense train lm kenlm.arpa -o kenlm.model
	condense train lm novels.txt.gz -o gaps.model --lsa 300 --dev dev.questions.txt`
}

type trainReport struct {
	kind.Trained
	NGrams []int     `json:"ngrams"`
	Mix    *float64  `json:"mix,omitempty"`
	Dev    *accuracy `json:"dev,omitempty"`
}

func (cmd *trainCommand) settings() (lm.Settings, error) {
	s := lm.Settings{
		Order: flags.ValueOf(cmd.Order), Prune: cmd.Prune, Bits: flags.ValueOf(cmd.Bits), Dense: cmd.Dense,
		LSA: cmd.LSA, MemoryLimit: int64(cmd.Memory), Threads: cmd.Threads,
	}
	switch {
	case cmd.Output == "":
		return s, kind.ErrNoOutput
	case cmd.Order != nil && s.Order == 0:
		return s, fmt.Errorf("--order must be from 1 to %d", lm.MaxOrder)
	case cmd.Bits != nil && s.Bits == 0:
		return s, errors.New("--bits must be from 1 to 16; --dense keeps floats")
	case cmd.Dev != "" && cmd.LSA == 0:
		return s, errors.New("--dev chooses how much the word vectors count, so it needs --lsa")
	case cmd.Dev == "" && cmd.DevAnswers != "":
		return s, errors.New("--dev-answers needs --dev")
	}
	return s, s.Validate()
}

func (cmd *trainCommand) Run(ctx context.Context, c *console.Console) error {
	settings, err := cmd.settings()
	if err != nil {
		return console.UsageError{Err: err}
	}
	defer cmd.Memory.CollectWithin()()
	answers := cmp.Or(cmd.DevAnswers, answersBeside(cmd.Dev))
	var report trainReport
	var trainer *lm.Trainer
	var meter *console.Meter
	settings.Progress = func(stage string) { meter.Label(stage) }
	settings.Note = func(note string) { c.Notef("%s", note) }
	start := time.Now()
	report.Trained, err = kind.Training[*lm.Model]{
		Output: cmd.Output, Inputs: append(cmd.Text, cmd.Dev, answers),
		Read: func() (err error) {
			if cmd.Dev != "" {
				settings.Dev, err = readQuestions(ctx, c, cmd.Dev, answers, "--dev-answers")
			}
			if err != nil {
				return err
			}
			meter = c.StartMeter("reading")
			defer meter.Stop()
			trainer, err = cmd.read(ctx, c, settings)
			return err
		},
		Fit: func(fitting *console.Meter) (*lm.Model, error) {
			meter = fitting
			return trainer.Train(ctx)
		},
		Score: func(model *lm.Model) (err error) {
			report.NGrams = model.Counts()
			if cmd.LSA > 0 {
				report.Mix = new(model.Mix())
			}
			if cmd.Dev != "" {
				report.Dev, err = answerAll(ctx, model, settings.Dev)
			}
			return err
		},
	}.Run(ctx, c)
	if err != nil {
		return err
	}
	report.Seconds = time.Since(start).Seconds() // counting is part of reading
	return cmd.print(c, report)
}

func (cmd *trainCommand) read(ctx context.Context, c *console.Console, s lm.Settings) (*lm.Trainer, error) {
	trainer, err := lm.NewTrainer(s)
	for i := 0; i < len(cmd.Text) && err == nil; i++ {
		err = c.ReadStream(ctx, cmd.Text[i], func(r io.Reader) error { return trainer.Read(ctx, r) })
	}
	return trainer, err
}

func (cmd *trainCommand) print(c *console.Console, report trainReport) error {
	if cmd.JSON {
		return c.PrintJSON(report)
	}
	t := show.NewTable()
	for i, count := range report.NGrams {
		t.Add(fmt.Sprintf("%d-grams", i+1), show.Count(count))
	}
	t.Add("bits", report.Model.Attributes["bits"])
	if report.Mix != nil {
		t.Add("mix", *report.Mix)
	}
	if report.Dev != nil {
		t.Add("dev accuracy", report.Dev)
	}
	t.Add("bytes", show.Count(report.Model.Bytes))
	t.Add("time", show.Seconds(report.Seconds))
	c.PrintTable(t)
	return nil
}

// counts is a flag such as 0,0,1. If it is given again, the last wins.
type counts []int

func (list *counts) UnmarshalText(text []byte) error {
	*list = nil
	for field := range strings.SplitSeq(string(text), ",") {
		count, err := strconv.Atoi(strings.TrimSpace(field))
		if err != nil {
			return fmt.Errorf("%q is not a list of counts, such as 0,0,1", text)
		}
		*list = append(*list, count)
	}
	return nil
}
