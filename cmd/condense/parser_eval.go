package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/parser"
)

// attachment holds a parser's scores, from 0 to 1.
type parserAttachment struct {
	UAS float64 `json:"uas"`
	LAS float64 `json:"las"`
	// UniversalLAS ignores the subtypes of relations.
	UniversalLAS float64 `json:"las_universal"`
	Complete     float64 `json:"comp"`
	Sentences    int     `json:"sentences"`
	Words        int     `json:"words"`
}

func newAttachment(s corpus.TreeScore) parserAttachment {
	return parserAttachment{
		UAS: s.UAS(), LAS: s.LAS(), UniversalLAS: float64(s.Universal) / float64(s.Words),
		Complete: float64(s.Complete) / float64(s.Sentences), Sentences: s.Sentences, Words: s.Words,
	}
}

func (a parserAttachment) addRows(t *Table, prefix string) {
	t.Add(prefix+"UAS", fmt.Sprintf("%.2f%% (of %s words)", 100*a.UAS, Count(a.Words)))
	t.Add(prefix+"LAS", fmt.Sprintf("%.2f%% (%.2f%% without subtypes)", 100*a.LAS, 100*a.UniversalLAS))
	t.Add(prefix+"COMP", fmt.Sprintf("%.2f%% (of %s sentences)", 100*a.Complete, Count(a.Sentences)))
}

type parserEvalReport struct {
	parserAttachment
	Size
}

func parserEvaluate(ctx context.Context, c *Console, job Job) error {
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
		return InFile(job.Input, errors.New("there are no sentences"))
	case job.JSON:
		return c.PrintJSON(parserEvalReport{newAttachment(score), SizeOf(job.Model.Info)})
	}
	t := NewTable()
	newAttachment(score).addRows(t, "")
	SizeOf(job.Model.Info).AddRows(t)
	c.PrintTable(t)
	return nil
}
