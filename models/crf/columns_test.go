package crf

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/models/corpus"
)

func TestColumnsFor(t *testing.T) {
	columns := func(token, tag int, features ...int) corpus.Columns {
		return corpus.Columns{Token: token, Tag: tag, Features: features}
	}
	sentence := corpus.Tagged{Tokens: []string{"a", "b"}, Tags: []string{"x", "y"}, Columns: [][]string{{"p", "q"}}}
	m := train(t, []corpus.Tagged{sentence}, Settings{Dense: true, Columns: columns(2, 4, 3)})
	var none corpus.Columns
	for name, c := range map[string]struct {
		shape       corpus.Shape
		withTags    bool
		given, want corpus.Columns
	}{
		"the model's own":     {corpus.Shape{Width: 4}, true, none, columns(2, 4, 3)},
		"given ones win":      {corpus.Shape{Width: 5}, true, columns(1, 0, 5), columns(1, 4, 5)},
		"no tag is needed":    {corpus.Shape{Width: 3}, false, none, columns(2, 4, 3)},
		"no room for a tag":   {corpus.Shape{Width: 3}, true, none, columns(0, 0, 3)},
		"no room for a token": {corpus.Shape{Width: 1}, false, none, columns(0, 0, 3)},
		"another kind":        {corpus.Shape{Width: 10, CoNLLU: true}, true, columns(0, 5), columns(0, 5, 3)},
	} {
		require.Equal(t, c.want, m.ColumnsFor(c.shape, c.given, c.withTags), name)
	}
}
