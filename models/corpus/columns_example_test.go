package corpus_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/condense-go/condense/models/corpus"
)

func ExampleColumnReader() {
	reader := corpus.NewColumnReader(strings.NewReader("Ada NNP B-PER\nwon VBD O\n"))
	reader.Columns.Features, reader.RequireTags = []int{2}, true
	sentence, err := reader.Read()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(sentence.Tokens, sentence.Columns, sentence.Tags)
	fmt.Printf("%s", sentence.AppendLines(nil, []string{"O", "O"}, 0))
	// Output:
	// [Ada won] [[NNP VBD]] [B-PER O]
	// Ada NNP B-PER O
	// won VBD O O
}

func ExampleEntities() {
	fmt.Println(corpus.Entities([]string{"B-PER", "I-PER", "O", "S-LOC"}), corpus.IsEntityTag("NOUN"))
	// Output: [{PER 0 2} {LOC 3 4}] false
}

func ExampleTagScore() {
	var score corpus.TagScore
	score.Add([]string{"B-PER", "O", "B-LOC"}, []string{"B-PER", "O", "O"})
	fmt.Printf("%.2f %.2f %.2f\n", score.Entities.Precision(), score.Entities.Recall(), score.Entities.F1())
	// Output: 1.00 0.50 0.67
}

func ExampleEachLine() {
	err := corpus.EachLine(strings.NewReader("one\r\ntwo"), func(number int, text string) error {
		fmt.Println(number, text)
		return nil
	})
	fmt.Println(err)
	// Output:
	// 1 one
	// 2 two
	// <nil>
}
