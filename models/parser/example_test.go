package parser_test

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/parser"
)

func ExampleModel_Parse() {
	data, err := os.ReadFile("testdata/toy-v1.model") // or embed it
	if err != nil {
		panic(err)
	}
	model, err := parser.Load(data)
	if err != nil {
		panic(err)
	}
	words := []corpus.Word{{Form: "The", UPOS: "DET"}, {Form: "baker", UPOS: "NOUN"}, {Form: "sings", UPOS: "VERB"}}
	for _, w := range model.Parse(words) {
		fmt.Println(w.Form, w.Head, w.Deprel)
	}
	// Output:
	// The 2 det
	// baker 3 nsubj
	// sings 0 root
}

func ExampleTrain() {
	trees, err := corpus.ReadTreebank(strings.NewReader(`
1 Dogs  _ NOUN _ _ 2 nsubj _ _
2 chase _ VERB _ _ 0 root  _ _
3 cats  _ NOUN _ _ 2 obj   _ _
`))
	if err != nil {
		panic(err)
	}
	model, err := parser.Train(context.Background(), trees, parser.Settings{})
	if err != nil {
		panic(err)
	}
	var score corpus.TreeScore
	score.Add(trees[0].Words, model.Parse(trees[0].Words))
	fmt.Println(model.Columns(), score.LAS())
	// Output: [form upos] 1
}
