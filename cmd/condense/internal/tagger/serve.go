package tagger

import (
	"context"
	"unicode/utf8"

	"github.com/condense-go/condense/cmd/condense/internal/kind"
	"github.com/condense-go/condense/cmd/condense/internal/show"
	"github.com/condense-go/condense/models/crf"
)

// serve answers as predict --json does, but its offsets count characters, as Python's do.
func serve(file *kind.File) (kind.Predictor, error) {
	model, err := crf.Load(file.Data)
	if err != nil {
		return nil, err
	}
	t := &tagging{model: model, spelling: show.JSONNames(model.Labels())}
	return func(ctx context.Context, q *kind.Query) (any, error) {
		if err := q.ReadOptions(&struct{}{}); err != nil {
			return nil, err
		}
		return kind.Each(ctx, q, "a string, or a list of tokens or of their rows", t.answer)
	}, nil
}

func (t *tagging) answer(sentence kind.Sentence) (s taggedSentence, err error) {
	words, columns, err := kind.Transpose(sentence.Other)
	switch {
	case err != nil:
	case sentence.IsText:
		s.Text = sentence.Text
		s.Tokens, s.Entities, err = t.model.TagText(s.Text)
	case len(words) > 0:
		s.Text, s.Tokens, s.Entities, err = t.model.TagTokens(words, columns...)
	}
	countCharacters(s.Text, s.Tokens)
	countCharacters(s.Text, s.Entities)
	return t.forJSON(s), err
}

// countCharacters converts the offsets of spans that follow one another.
func countCharacters(text string, spans []crf.Span) {
	bytes, characters := 0, 0
	convert := func(offset *int) {
		characters += utf8.RuneCountInString(text[bytes:*offset])
		bytes = *offset
		*offset = characters
	}
	for i := range spans {
		convert(&spans[i].Start)
		convert(&spans[i].End)
	}
}
