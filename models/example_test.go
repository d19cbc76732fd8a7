package models_test

import (
	"fmt"
	"log"
	"os"

	"github.com/condense-go/condense/models"
)

func ExampleInspect() {
	data, err := os.ReadFile("linear/testdata/points-v1.model")
	if err != nil {
		log.Fatal(err)
	}
	info, err := models.Inspect(data)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(models.IsModel(data), info.Kind, info.Labels)
	fmt.Printf("%d weights: %d at the levels %.2f\n", info.NonZero, info.Counts, info.Levels)
	// Output:
	// true classifier [-1 1]
	// 6 weights: [2 4] at the levels [-0.59 0.59]
}
