package crf_test

import (
	"context"
	_ "embed"
	"fmt"
	"log"
	"strings"

	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/crf"
)

//go:embed testdata/people-v1.model
var people []byte

func ExampleModel_TagText() {
	model, err := crf.Load(people)
	if err != nil {
		log.Fatal(err)
	}
	_, entities, err := model.TagText("Zürich is far from Oslo, said Alan Turing.")
	if err != nil {
		log.Fatal(err)
	}
	for _, e := range entities {
		fmt.Println(e.Tag, e.Start, e.End, e.Text)
	}
	// Output:
	// LOC 0 7 Zürich
	// LOC 20 24 Oslo
	// PER 31 42 Alan Turing
}

func ExampleTrain() {
	sentences := []corpus.Tagged{
		{Tokens: strings.Fields("the dog barks"), Tags: strings.Fields("DET NOUN VERB")},
		{Tokens: strings.Fields("birds sing"), Tags: strings.Fields("NOUN VERB")},
	}
	model, err := crf.Train(context.Background(), sentences, crf.Settings{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.Labels(), model.FindsEntities())
	fmt.Println(model.Tag(strings.Fields("the bird sings")))
	// Output:
	// [DET NOUN VERB] false
	// [DET NOUN VERB] <nil>
}

func ExampleFeatures() {
	cities := map[string]bool{"oslo": true, "lima": true}
	listed := func(tokens []string, i int) []string { return []string{fmt.Sprint("city=", cities[tokens[i]])} }
	sentences := []corpus.Tagged{
		{Tokens: strings.Fields("to oslo and oslo by air"), Tags: strings.Fields("O B-LOC O B-LOC O O")},
	}
	model, err := crf.Train(context.Background(), sentences, crf.Settings{Features: listed, NoBuiltIn: true})
	if err != nil {
		log.Fatal(err)
	}
	data, _ := model.MarshalBinary()
	model, err = crf.Load(data)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.WithFeatures(listed).Tag(strings.Fields("fly to lima now")))
	// Output: [O O B-LOC O] <nil>
}
