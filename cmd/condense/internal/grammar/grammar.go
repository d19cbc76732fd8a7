// Package grammar is the kind of model that finds the phrases of a sentence.
package grammar

import (
	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/kind"
	"github.com/condense-go/condense/models/grammar"
)

// Kind returns the grammar's part of each command.
func Kind() kind.Kind {
	predicting, evaluating := new(parseFlags), new(evalFlags)
	return kind.Kind{
		Name: "grammar", Groups: []string{"Grammars", kind.TokenGroup}, Inspect: kind.InspectAny, Serve: serve,
		Train: &struct {
			Grammar trainCommand `cmd:"" help:"Train a constituency parser on bracketed trees."`
		}{},
		Predict: kind.Action{
			Flags: predicting, Run: predicting.predict,
			Help: "A grammar prints one bracketed tree a line. It takes a word and its tag on each line, with an " +
				"empty line after each sentence, or trees, whose words it parses again.",
			Examples: []string{
				"condense predict grammar.model tagged.tsv",
				"echo 'The gene is expressed in the brain.' | condense predict grammar.model --text",
			},
		},
		Eval: kind.Action{
			Flags: evaluating, Run: evaluating.run,
			Help:     "A grammar gets the precision, recall and F1 of its brackets, as from EVALB with COLLINS.prm.",
			Examples: []string{"condense eval grammar.model test.trees --retag"},
		},
	}
}

// parseFlags are those of both predict and eval.
type parseFlags struct {
	Retag   bool `group:"Grammars" help:"Use the model's own tags, and not those of the input."`
	Threads int  `group:"Grammars" placeholder:"N" help:"The most threads to use (default: all)."`
}

func (f parseFlags) load(job kind.Job) (*grammar.Model, error) {
	model, err := grammar.Load(job.Model.Data)
	switch {
	case f.Threads < 0:
		return nil, console.Usagef("--threads cannot be negative")
	case err != nil:
		return nil, job.Model.Wrap(err)
	case (f.Retag || job.Tokens.Text) && !model.HasTagger():
		return nil, job.Model.Wrap(grammar.ErrNoTagger)
	}
	return model, nil
}
