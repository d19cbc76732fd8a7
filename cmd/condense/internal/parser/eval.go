package parser

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/kind"
	"github.com/condense-go/condense/cmd/condense/internal/show"
	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/parser"
)

// attachment holds a parser's scores, from 0 to 1.
type attachment struct {
	UAS float64 `json:"uas"`
	LAS float64 `json:"las"`
	// UniversalLAS ignores the subtypes of relations.
	UniversalLAS float64 `json:"las_universal"`
	Complete     float64 `json:"comp"`
	Sentences    int     `json:"sentences"`
	Words        int     `json:"words"`
}

func newAttachment(s corpus.TreeScore) attachment {
	return attachment{
		UAS: s.UAS(), LAS: s.LAS(), UniversalLAS: float64(s.Universal) / float64(s.Words),
		Complete: float64(s.Complete) / float64(s.Sentences), Sentences: s.Sentences, Words: s.Words,
	}
}

func (a attachment) addRows(t *show.Table, prefix string) {
	t.Add(prefix+"UAS", fmt.Sprintf("%.2f%% (of %s words)", 100*a.UAS, show.Count(a.Words)))
	t.Add(prefix+"LAS", fmt.Sprintf("%.2f%% (%.2f%% without subtypes)", 100*a.LAS, 100*a.UniversalLAS))
	t.Add(prefix+"COMP", fmt.Sprintf("%.2f%% (of %s sentences)", 100*a.Complete, show.Count(a.Sentences)))
}

type evalReport struct {
	attachment
	kind.Size
}

func evaluate(ctx context.Context, c *console.Console, job kind.Job) error {
	model, err := parser.Load(job.Model.Data)
	if err != nil {
		return job.Model.Wrap(err)
	}
	var score corpus.TreeScore
	run := newParserRun(c, model, job.Input)
	err = c.ReadStream(ctx, job.Input, func(r io.Reader) error {
		reader := corpus.NewTreeReader(r)
		reader.RequireHeads = true
		return run.eachTree(ctx, reader, func(t *corpus.Tree) error {
			score.Add(t.Words, run.parse(t.Words))
			return nil
		})
	})
	switch {
	case err != nil:
		return err
	case score.Words == 0:
		return console.InFile(job.Input, errors.New("there are no sentences"))
	case job.JSON:
		return c.PrintJSON(evalReport{newAttachment(score), kind.SizeOf(job.Model.Info)})
	}
	t := show.NewTable()
	newAttachment(score).addRows(t, "")
	kind.SizeOf(job.Model.Info).AddRows(t)
	c.PrintTable(t)
	return nil
}
