package main

// Kind returns the parser's part of each command.
func ParserKind() KindKind {
	return KindKind{
		Name: "parser", Inspect: InspectCondensed,
		Train: &struct {
			Parser parserTrainCommand `cmd:"" help:"Train a dependency parser on CoNLL-U."`
		}{},
		Predict: Action{
			Run: predict, Help: "A parser fills in HEAD and DEPREL. It needs no gold columns.",
			Examples: []string{"condense predict upos.model --text raw.txt | condense predict parser.model"},
		},
		Eval: Action{
			Run: parserEvaluate, Help: "A parser gets UAS and LAS.",
			Examples: []string{"condense eval parser.model test.conllu"},
		},
	}
}
