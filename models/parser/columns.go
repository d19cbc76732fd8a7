package parser

import (
	"fmt"
	"slices"
	"strings"

	"github.com/condense-go/condense/models/corpus"
)

// columnNames lists the columns that features can come from.
var columnNames = []string{"form", "lemma", "upos", "xpos", "feats"}

// columnSet has a bit for each of columnNames.
type columnSet uint8

func columnsOf(w *corpus.Word) [5]*string {
	return [...]*string{&w.Form, &w.Lemma, &w.UPOS, &w.XPOS, &w.Feats}
}

func parseColumns(names []string) (set columnSet, err error) {
	for _, name := range names {
		i := slices.Index(columnNames, strings.ToLower(strings.TrimSpace(name)))
		if i < 0 {
			return 0, fmt.Errorf("unknown column %q: features can come from %s", name, strings.Join(columnNames, ", "))
		}
		set |= 1 << i
	}
	return set, nil
}

// filledColumns returns the columns in which some word has a value.
func filledColumns(words []corpus.Word) (set columnSet) {
	for w := range words {
		for i, value := range columnsOf(&words[w]) {
			if *value != "" {
				set |= 1 << i
			}
		}
	}
	return set
}

func (set columnSet) names() (names []string) {
	for i, name := range columnNames {
		if set>>i&1 != 0 {
			names = append(names, name)
		}
	}
	return names
}

// filter empties the columns that are not in the set.
func (set columnSet) filter(w corpus.Word) corpus.Word {
	for i, value := range columnsOf(&w) {
		if set>>i&1 == 0 {
			*value = ""
		}
	}
	return w
}
