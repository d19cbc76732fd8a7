package grammar_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/grammar"
)

func Example() {
	const treebank = `
		(S (NP-SBJ (DT The) (NN cook)) (VP (VBZ stirs) (NP (DT the) (NN soup))))
		(S (NP-SBJ (PRP She)) (VP (VBZ tastes) (NP (PRP it))))`
	trees, err := corpus.NewPhraseReader(strings.NewReader(treebank)).ReadAll()
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	model, err := grammar.Train(ctx, trees, grammar.Settings{NoTagger: true})
	if err != nil {
		log.Fatal(err)
	}
	sentence := corpus.Tagged{Tokens: []string{"He", "rows", "a", "boat"}, Tags: []string{"PRP", "VBZ", "DT", "NN"}}
	result, err := model.Parse(ctx, sentence)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Tree)
	// Output: (TOP (S (NP (PRP He)) (VP (VBZ rows) (NP (DT a) (NN boat)))))
}
