package parser

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/condense-go/condense/cmd/condense/internal/kind"
	"github.com/condense-go/condense/cmd/condense/internal/show"
	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/parser"
)

// sentence is CoNLL-U, words between spaces, or a list of words. A word is its form, or its columns by name.
type sentence = kind.Either[[]kind.Either[columns]]

type columns struct{ Form, Lemma, UPOS, XPOS, Feats string }

// serve answers as predict --json does.
func serve(file *kind.File) (kind.Predictor, error) {
	model, err := parser.Load(file.Data)
	if err != nil {
		return nil, err
	}
	spelling := show.JSONNames(model.Labels())
	return func(ctx context.Context, q *kind.Query) (any, error) {
		if err := q.ReadOptions(&struct{}{}); err != nil {
			return nil, err
		}
		run := &parserRun{model: model, unseen: model.Columns()}
		const shape = "a string, or a list of words or of their columns by name"
		answers, err := kind.Each(ctx, q, shape, func(s sentence) (parsedSentence, error) {
			words, err := wordsOf(s)
			if len(words) > parser.MaxWords {
				q.Warnf("%v", errLongSentence)
			}
			return forJSON(run.parseQuietly(words), spelling), err
		})
		if missing := run.missing(); missing != nil {
			q.Warnf("%v", missing)
		}
		return answers, err
	}, nil
}

func wordsOf(s sentence) (words []corpus.Word, err error) {
	if strings.Contains(s.Text, "\t") {
		return readSentence(s.Text)
	}
	for _, form := range strings.Fields(s.Text) {
		words = append(words, corpus.Word{Form: form})
	}
	for i, word := range s.Other {
		given := word.Other
		if word.IsText {
			given.Form = word.Text
		}
		if given.Form == "" {
			return nil, fmt.Errorf(`word %d has no "form"`, i)
		}
		words = append(words, corpus.Word{
			Form: given.Form, Lemma: cell(given.Lemma), UPOS: cell(given.UPOS), XPOS: cell(given.XPOS),
			Feats: cell(given.Feats),
		})
	}
	return words, nil
}

// cell reads CoNLL-U's mark for no value.
func cell(text string) string {
	if text == "_" {
		return ""
	}
	return text
}

func readSentence(conllu string) ([]corpus.Word, error) {
	reader := corpus.NewTreeReader(strings.NewReader(conllu))
	tree, err := reader.Read()
	if err != nil {
		return nil, fmt.Errorf("it has a tab, so it is read as CoNLL-U: %w", err)
	}
	if next, err := reader.Read(); err == nil && len(next.Words) > 0 || err != nil && err != io.EOF {
		return nil, errors.New("it goes on after its first sentence: split it at the empty lines")
	}
	return tree.Words, nil
}
