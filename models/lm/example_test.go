package lm_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/condense-go/condense/models/lm"
)

func Example() {
	ctx := context.Background()
	trainer, err := lm.NewTrainer(lm.Settings{Order: 3, Bits: 4})
	if err != nil {
		log.Fatal(err)
	}
	err = trainer.Read(ctx, strings.NewReader("he lit his pipe\nhe rode his horse\nshe lit the lamp\n"))
	if err != nil {
		log.Fatal(err)
	}
	model, err := trainer.Train(ctx)
	if err != nil {
		log.Fatal(err)
	}

	state := model.Start()
	for _, text := range model.Split("He lit the lamp.") {
		word, _ := model.Word(text)
		var log10 float64
		log10, state = model.Score(state, word)
		fmt.Printf("%s %.2f\n", text, log10)
	}
	choices, best := model.Complete(lm.Question{Before: "She rode his ", Options: []string{"pipe", "horse"}})
	fmt.Println(choices[best].Text)
	// Output:
	// he -0.42
	// lit -0.39
	// the -0.83
	// lamp -0.11
	// horse
}
