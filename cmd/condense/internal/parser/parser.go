// Package parser is the kind of model that finds the dependency tree of a sentence.
package parser

import "github.com/condense-go/condense/cmd/condense/internal/kind"

// Kind returns the parser's part of each command.
func Kind() kind.Kind {
	return kind.Kind{
		Name: "parser", Inspect: kind.InspectCondensed, Serve: serve,
		Train: &struct {
			Parser trainCommand `cmd:"" help:"Train a dependency parser on CoNLL-U."`
		}{},
		Predict: kind.Action{
			Run: predict, Help: "A parser fills in HEAD and DEPREL. It needs no gold columns.",
			Examples: []string{"condense predict upos.model --text raw.txt | condense predict parser.model"},
		},
		Eval: kind.Action{
			Run: evaluate, Help: "A parser gets UAS and LAS.",
			Examples: []string{"condense eval parser.model test.conllu"},
		},
	}
}
