package corpus_test

import (
	"fmt"
	"io"
	"log"
	"strings"

	"github.com/condense-go/condense/models/corpus"
)

func ExampleReadDataset() {
	data, err := corpus.ReadDataset(strings.NewReader("+1 7:0.5 2:1\n-1 0:3 # a comment\n"))
	if err != nil {
		log.Fatal(err)
	}
	for _, example := range data.Examples {
		fmt.Println(data.Format, example.Label, example.Features)
	}
	// Output:
	// libsvm 1 [{2 1} {7 0.5}]
	// libsvm -1 [{0 3}]
}

func ExampleReader() {
	reader := corpus.NewReader(strings.NewReader("__label__spam cheap pills\n\nsee you at noon\n"), corpus.Text)
	for {
		example, err := reader.Read()
		if err == io.EOF {
			break
		} else if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%d %q %q\n", example.Line, example.Label, example.Text)
	}
	// Output:
	// 1 "spam" "cheap pills"
	// 3 "" "see you at noon"
}

func ExampleDataset_Split() {
	data, err := corpus.ReadDataset(strings.NewReader("__label__a 1\n__label__a 2\n__label__b 3\n__label__b 4\n"))
	if err != nil {
		log.Fatal(err)
	}
	_, part := data.Split(0, 2)
	for _, example := range part.Examples {
		fmt.Println(example.Label, example.Text)
	}
	// Output:
	// a 1
	// b 3
}
