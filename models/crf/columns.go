package crf

import (
	"fmt"
	"slices"

	"github.com/condense-go/condense/models/corpus"
)

// Columns returns the Columns and CoNLLU of the settings that trained the model.
func (m *Model) Columns() (columns corpus.Columns, conllu bool) {
	if m.isZero() {
		return columns, false
	}
	columns = m.columns
	columns.Features = slices.Clone(columns.Features)
	return columns, m.file.Attributes[inputAttribute] == conlluInput
}

// columnCount is the number of feature columns of the first sentence with tokens.
func columnCount(sentences []corpus.Tagged) int {
	for i := range sentences {
		if len(sentences[i].Tokens) > 0 {
			return len(sentences[i].Columns)
		}
	}
	return 0
}

func checkColumns(s *corpus.Tagged, want int) error {
	if len(s.Columns) != want {
		return fmt.Errorf("the model takes %d feature columns, and %d are given", want, len(s.Columns))
	}
	for c, column := range s.Columns {
		if len(column) != len(s.Tokens) {
			return fmt.Errorf("feature column %d has %d values for %d tokens", c, len(column), len(s.Tokens))
		}
	}
	return nil
}
