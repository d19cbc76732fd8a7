package crf

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/models/corpus"
)

// A span must go on converting to what corpus.AppendCoNLLU takes.
var _ = corpus.Token(Span{})

func TestTagTokensAgreesWithTagText(t *testing.T) {
	const sentence = "Zürich is far from Oslo , said Alan Turing ."
	m := storedModel(t)
	joined, tokens, entities, err := m.TagTokens(strings.Fields(sentence))
	require.NoError(t, err)
	require.Equal(t, sentence, joined)
	require.Contains(t, entities, Span{Text: "Alan Turing", Tag: "PER", Start: 32, End: 43})

	wantTokens, wantEntities, err := m.TagText(sentence)
	require.NoError(t, err)
	require.Equal(t, wantTokens, tokens)
	require.Equal(t, wantEntities, entities)
}

func TestTagTokensKeepsTokensWholeAndTakesColumns(t *testing.T) {
	s := corpus.Tagged{
		Tokens:  []string{"10 000", "x-rays", "fade"},
		Tags:    []string{"NUM", "B", "VERB"}, // plain tags, though B alone could start an entity
		Columns: [][]string{{"p", "q", "r"}},
	}
	m := train(t, []corpus.Tagged{s}, Settings{Dense: true})
	joined, tokens, entities, err := m.TagTokens(s.Tokens, s.Columns...)
	require.NoError(t, err)
	require.Equal(t, "10 000 x-rays fade", joined)
	require.Equal(t, []Span{{"10 000", "NUM", 0, 6}, {"x-rays", "B", 7, 13}, {"fade", "VERB", 14, 18}}, tokens)
	require.Empty(t, entities)

	_, _, _, err = m.TagTokens(s.Tokens)
	require.ErrorContains(t, err, "feature columns")
}
