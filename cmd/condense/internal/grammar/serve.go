package grammar

import (
	"context"
	"errors"

	"github.com/condense-go/condense/cmd/condense/internal/kind"
	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/grammar"
)

// serve answers as predict --json does.
func serve(file *kind.File) (kind.Predictor, error) {
	model, err := grammar.Load(file.Data)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, q *kind.Query) (any, error) {
		var options parseFlags
		if err := q.ReadOptions(&options); err != nil {
			return nil, err
		}
		const shape = "a string, or a list of words or of (word, tag) pairs"
		sentences, err := kind.Each(ctx, q, shape, func(s kind.Sentence) (corpus.Tagged, error) {
			return options.tagged(model, s)
		})
		if err != nil {
			return nil, err
		}
		results, err := model.ParseAll(ctx, sentences, options.Threads)
		answers := make([]parsedSentence, len(results))
		for i, r := range results {
			answers[i] = forJSON(0, r)
		}
		return answers, err
	}, nil
}

func (f parseFlags) tagged(model *grammar.Model, s kind.Sentence) (corpus.Tagged, error) {
	if s.IsText {
		return corpus.Tagged{Tokens: model.Split(s.Text)}, nil
	}
	words, columns, err := kind.Transpose(s.Other)
	switch {
	case len(columns) > 1:
		return corpus.Tagged{}, errors.New("a token has more than a word and its tag")
	case len(columns) == 0 || f.Retag:
		return corpus.Tagged{Tokens: words}, err
	}
	return corpus.Tagged{Tokens: words, Tags: columns[0]}, nil
}
