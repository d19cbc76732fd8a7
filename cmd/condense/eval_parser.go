package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/parser"
)

type parserEvalFlags struct{}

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
	return attachment{s.UAS(), s.LAS(), float64(s.Universal) / float64(s.Words), float64(s.Complete) / float64(s.Sentences), s.Sentences, s.Words}
}

func (a attachment) addRows(t *table, prefix string) {
	t.add(prefix+"UAS", fmt.Sprintf("%.2f%% (of %s words)", 100*a.UAS, formatCount(a.Words)))
	t.add(prefix+"LAS", fmt.Sprintf("%.2f%% (%.2f%% without subtypes)", 100*a.LAS, 100*a.UniversalLAS))
	t.add(prefix+"COMP", fmt.Sprintf("%.2f%% (of %s sentences)", 100*a.Complete, formatCount(a.Sentences)))
}

type parserEvalReport struct {
	attachment
	modelSize
}

func (cmd *evalCommand) runParser(ctx context.Context, c *console, file *modelFile) error {
	model, err := parser.Load(file.data)
	if err != nil {
		return inFile(file.path, err)
	}
	var score corpus.TreeScore
	run := newParserRun(c, model, cmd.File)
	err = c.readStream(ctx, cmd.File, func(r io.Reader) error {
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
		return inFile(cmd.File, errors.New("there are no sentences"))
	case cmd.JSON:
		return c.printJSON(parserEvalReport{newAttachment(score), sizeOf(file.Info)})
	}
	t := newTable()
	newAttachment(score).addRows(t, "")
	addSizeRows(t, file.Info)
	c.printTable(t)
	return nil
}
