package lm

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/kind"
	"github.com/condense-go/condense/cmd/condense/internal/show"
	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/lm"
)

const defaultTop = 10

type predictFlags struct {
	Top *int `group:"Language models" placeholder:"N" help:"List N words for a gap without options (default: 10)."`
	splitFlags
}

// prediction answers a line. A sentence has a probability, and a gap has options or the likeliest words.
type prediction struct {
	Line      int         `json:"line,omitempty"`
	Log10     *float64    `json:"log10_probability,omitempty"`
	Words     []string    `json:"words,omitempty"`
	Unknown   *int        `json:"unknown,omitempty"`
	Best      string      `json:"best,omitempty"`
	Options   []lm.Choice `json:"options,omitempty"`
	Likeliest []lm.Choice `json:"likeliest,omitempty"`
}

func (f *predictFlags) run(ctx context.Context, c *console.Console, job kind.Job) error {
	top := defaultTop
	if f.Top != nil {
		top = *f.Top
	}
	if top < 1 {
		return console.Usagef("--top must be at least 1")
	}
	model, err := f.load(job.Model)
	if err != nil {
		return err
	}
	encoder := c.JSONLines()
	return job.Answer(ctx, c, func(input *kind.Questions) error {
		return corpus.EachLine(input, func(number int, line string) error {
			if err := ctx.Err(); err != nil {
				return err
			}
			line = strings.TrimPrefix(line, "\ufeff") // joined files keep their marks
			p, err := predict(model, line, top)
			switch {
			case err != nil:
				return &corpus.LineError{Line: number, Err: err}
			case !job.JSON:
				c.Printf("%s\n", p)
			case p == nil:
				input.AnswerBlank()
			default:
				return encoder.Encode(p.forJSON(number))
			}
			return nil
		})
	})
}

// predict returns nil for a blank line.
func predict(model *lm.Model, line string, top int) (*prediction, error) {
	if strings.TrimSpace(line) == "" {
		return nil, nil
	}
	if strings.Contains(line, "\x00") {
		return nil, errors.New("it holds a zero byte, so the input is not text; pipe a gzipped file through zcat")
	}
	q, err := lm.ParseQuestion(line)
	switch {
	case err == lm.ErrNoGap:
		return scoreSentence(model, line), nil
	case err != nil:
		return nil, err
	case len(q.Options) > 0:
		choices, best := model.Complete(q)
		return &prediction{Best: q.Options[best], Options: choices}, nil
	}
	p := &prediction{Likeliest: model.Likeliest(q.Before, q.After, top)}
	if len(p.Likeliest) > 0 {
		p.Best = p.Likeliest[0].Text
	}
	return p, nil
}

func scoreSentence(model *lm.Model, text string) *prediction {
	words := model.Split(text)
	log10, unknown := model.ScoreSentence(words)
	return &prediction{Log10: &log10, Words: words, Unknown: &unknown}
}

func (p *prediction) String() string {
	switch {
	case p == nil:
		return ""
	case p.Log10 != nil:
		return fmt.Sprintf("%.6f", *p.Log10)
	case p.Options != nil:
		return show.PlainLabel(p.Best)
	}
	words := make([]string, len(p.Likeliest))
	for i, choice := range p.Likeliest {
		words[i] = show.PlainLabel(choice.Text)
	}
	return strings.Join(words, "\t")
}

func (p *prediction) forJSON(line int) *prediction {
	p.Line, p.Best = line, show.JSONText(p.Best)
	for i, word := range p.Words {
		p.Words[i] = show.JSONText(word)
	}
	for _, choices := range [][]lm.Choice{p.Options, p.Likeliest} {
		for i := range choices {
			choices[i].Text = show.JSONText(choices[i].Text)
		}
	}
	return p
}
