package linear_test

import (
	"context"
	_ "embed"
	"fmt"
	"log"
	"strings"

	"github.com/condense-go/condense/models"
	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/linear"
	"github.com/condense-go/condense/solver"
)

//go:embed testdata/topics-v1.model
var topicsModel []byte

//go:embed testdata/topics.txt
var topics string

// A model from "condense train classifier", embedded in the program.
func ExampleLoad() {
	model, err := linear.Load(topicsModel)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.Predict(corpus.Example{Text: "Snow and wind tonight"}))
	// Output: weather
}

func ExampleModel_Probabilities() {
	model, err := linear.Load(topicsModel)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s %.2f\n", model.Labels(), model.Probabilities(corpus.Example{Text: "bread and soup"}))
	// Output: [food sport weather] [0.94 0.02 0.04]
}

func ExampleTrain() {
	data, err := corpus.ReadDataset(strings.NewReader(topics))
	if err != nil {
		log.Fatal(err)
	}
	model, err := linear.Train(context.Background(), data, linear.Settings{Solver: solver.Settings{Zeta: 2}})
	if err != nil {
		log.Fatal(err)
	}
	file, err := model.MarshalBinary()
	if err != nil {
		log.Fatal(err)
	}
	info, err := models.Inspect(file)
	if err != nil {
		log.Fatal(err)
	}
	correct := model.Correct(data.Examples)
	fmt.Println(correct, "of", len(data.Examples), "right, with", info.Distinct, "distinct weights")
	// Output: 18 of 18 right, with 4 distinct weights
}
