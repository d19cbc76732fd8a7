// Package lm is the kind of model that scores sentences and fills their gaps.
package lm

import (
	"context"
	"io"

	"github.com/condense-go/condense/cmd/condense/internal/kind"
	"github.com/condense-go/condense/internal/format"
	"github.com/condense-go/condense/models/lm"
)

// Kind returns the language model's part of each command.
func Kind() kind.Kind {
	predicting, evaluating := new(predictFlags), new(evalFlags)
	return kind.Kind{
		Name: "lm", Groups: []string{"Language models"}, Inspect: kind.InspectAny, Serve: serve,
		Train: &struct {
			LM trainCommand `cmd:"" name:"lm" help:"Train an n-gram language model on text, or condense an ARPA file."`
		}{},
		Predict: kind.Action{
			Flags: predicting, Run: predicting.run,
			Help: "A language model gives a sentence its log10 probability. If the sentence has a gap, ___, " +
				"it picks one of the options that follow between tabs, or without any lists the likeliest words.",
			Examples: []string{
				"echo 'It was a dark night.' | condense predict novels.model",
				`printf 'He lit his ___.\tpipe\thorse\n' | condense predict novels.model`,
			},
		},
		Eval: kind.Action{
			Flags: evaluating, Run: evaluating.run,
			Help: "A language model gets its perplexity on a text, or its accuracy on questions with answers.",
			Examples: []string{
				"condense eval novels.model heldout.txt.gz",
				"condense eval novels.model questions.txt --answers answers.txt",
			},
		},
		Export: kind.Export{Format: format.ARPA, Write: writeARPA},
	}
}

// splitFlags are those of both predict and eval.
type splitFlags struct {
	Verbatim bool `group:"Language models" help:"Split the input at spaces alone, and keep its case."`
}

func (f splitFlags) load(file *kind.File) (*lm.Model, error) {
	model, err := lm.Load(file.Data)
	if err == nil && f.Verbatim {
		model = model.Verbatim()
	}
	return model, file.Wrap(err)
}

func writeARPA(ctx context.Context, w io.Writer, file *kind.File) error {
	model, err := lm.Load(file.Data)
	if err != nil {
		return file.Wrap(err)
	}
	return model.WriteARPA(ctx, w)
}
