package quant_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"math"
	"slices"
	"strings"

	"github.com/condense-go/condense/quant"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleFit() {
	book, err := quant.Fit([]float64{2, 3, 7, 8, 19}, 2)
	check(err)
	fmt.Println(book.Levels, book.Thresholds, book.Counts, book.SSE)
	// Output: [5 19] [12] [4 1] 26
}

func ExampleFitInto() {
	var book quant.Codebook
	var ws quant.Workspace
	for _, x := range [][]float32{{1, 2, 9}, {4, 10, 12}} {
		check(quant.FitInto(&book, &ws, x, 2, quant.WithThreads(1)))
		fmt.Println(book.Levels)
	}
	// Output:
	// [1.5 9]
	// [4 11]
}

func ExampleFitSource() {
	// Read could as well call ReadAt on a file.
	source := quant.Source[float32]{Len: 1_000_000, Read: func(x []float32, _ []float64, start int64) error {
		for i := range x {
			x[i] = float32(start + int64(i))
		}
		return nil
	}}
	book, err := quant.FitSource(source, 2)
	check(err)
	fmt.Println(book.Levels, book.Counts)
	// Output: [249999.5 749999.5] [500000 500000]
}

func ExampleFitRows() {
	books, err := quant.FitRows([]float32{
		1, 2, 9,
		4, 10, 12,
	}, 3, 1, 2)
	check(err)
	fmt.Println(books[0].Levels, books[1].Levels)
	// Output: [1.5 9] [4 11]
}

func ExampleFitColumns() {
	books, err := quant.FitColumns([]float32{
		1, 4,
		2, 10,
		9, 12,
	}, 2, 1, 2)
	check(err)
	fmt.Println(books[0].Levels, books[1].Levels)
	// Output: [1.5 9] [4 11]
}

func ExampleEncode() {
	book, err := quant.Fit([]float64{2, 3, 7, 8, 19}, 2)
	check(err)
	codes := make([]uint8, 3)
	check(quant.Encode(codes, []float32{12, 12.5, -100}, book))
	fmt.Println(codes)
	// Output: [0 1 0]
}

func ExampleDecode() {
	book, err := quant.Fit([]float64{2, 3, 7, 8, 19}, 2)
	check(err)
	values := make([]float32, 3)
	check(quant.Decode(values, []uint8{0, 1, 0}, book))
	fmt.Println(values)
	// Output: [5 19 5]
}

func ExampleCodebook() {
	book, err := quant.Fit([]float64{1, 3, 9}, 2)
	check(err)
	text, err := json.Marshal(book)
	check(err)
	fmt.Println(strings.Replace(string(text), `"sse"`, "\n"+`"sse"`, 1)) // on two lines, to fit
	// Output:
	// {"version":1,"levels":[2,9],"thresholds":[5.5],"counts":[2,1],"min":[1,9],"max":[3,9],
	// "sse":2,"skipped":0,"objective":"mean","cost":2}
}

func ExampleWithWeights() {
	book, err := quant.Fit([]float64{0, 4, 10}, 2, quant.WithWeights([]float32{3, 1, 1}))
	check(err)
	fmt.Println(book.Levels)
	// Output: [1 10]
}

func ExampleWithZero() {
	book, err := quant.Fit([]float64{-4, 0.5, 1, 5, 6}, 3, quant.WithZero())
	check(err)
	fmt.Println(book.Levels)
	// Output: [-4 0 5.5]
}

func ExampleWithSymmetry() {
	book, err := quant.Fit([]float64{-4, 0.5, 1, 5, 6}, 3, quant.WithSymmetry())
	check(err)
	fmt.Println(book.Levels, book.Counts)
	// Output: [-5 0 5] [1 2 2]
}

func ExampleWithSkipNonFinite() {
	book, err := quant.Fit([]float64{1, math.NaN(), 3}, 1, quant.WithSkipNonFinite())
	check(err)
	fmt.Println(book.Levels, book.Skipped)
	// Output: [2] 1
}

func ExampleWithMethod() {
	for _, method := range []quant.Method{quant.Pruned, quant.Quadratic, quant.Bisection} {
		book, err := quant.Fit([]float64{2, 3, 7, 8, 19}, 2, quant.WithMethod(method))
		check(err)
		fmt.Printf("%v %.2f\n", method, book.SSE)
	}
	// Output:
	// pruned 26.00
	// quadratic 26.00
	// bisection 89.17
}

func ExampleWithContext() {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	_, err := quant.Fit([]float64{1, 2, 3}, 2, quant.WithContext(ctx))
	fmt.Println(err)
	// Output: context canceled
}

func ExampleWithMemoryLimit() {
	_, err := quant.Fit(make([]float64, 1000), 2, quant.WithMemoryLimit(1000))
	fmt.Println(errors.Is(err, quant.ErrMemoryLimit))
	// Output: true
}

func ExampleSettings() {
	message, err := json.Marshal(quant.Settings{Symmetric: true, Method: quant.Quadratic})
	check(err)
	fmt.Println(string(message))

	// On the machine that has the data:
	var settings quant.Settings
	check(json.Unmarshal(message, &settings))
	check(settings.Validate())
	book, err := quant.Fit([]float64{-4, 0.5, 1, 5, 6}, 3, settings.Options()...)
	check(err)
	fmt.Println(book.Levels)
	// Output:
	// {"symmetric":true,"method":"quadratic"}
	// [-5 0 5]
}

func ExampleParseMethod() {
	fmt.Println(quant.ParseMethod("quadratic"))
	_, err := quant.ParseMethod("lloyd")
	fmt.Println(err)
	// Output:
	// quadratic <nil>
	// method "lloyd" is not one of [pruned quadratic bisection]
}

func ExampleParseObjective() {
	fmt.Println(quant.ParseObjective("median"))
	// Output: median <nil>
}

func ExampleInputError() {
	_, err := quant.Fit([]float64{1, math.Inf(1)}, 2)
	if bad, ok := errors.AsType[*quant.InputError](err); ok {
		fmt.Println(bad.Index, bad.Err)
	}
	// Output: 1 value is NaN or infinite
}

func ExampleFloat16() {
	x := []quant.Float16{0x3c00, 0x4000, 0x4900}
	book, err := quant.Fit(x, 2)
	check(err)
	fmt.Println(x[2].Float32(), book.Levels)
	// Output: 10 [1.5 10]
}

func ExampleBFloat16() {
	fmt.Println(quant.BFloat16(0x3fc0).Float32())
	// Output: 1.5
}

func ExampleWithObjective() {
	for _, objective := range []quant.Objective{quant.Mean, quant.Median, quant.Stochastic} {
		book, err := quant.Fit([]float64{2, 3, 7, 8, 19}, 2, quant.WithObjective(objective))
		check(err)
		fmt.Println(objective, book.Levels, book.Cost)
	}
	// Output:
	// mean [5 19] 26
	// median [3 19] 10
	// stochastic [2 19] 142
}

func ExampleEncodeStochastic() {
	book, err := quant.Fit([]float64{0, 1, 4}, 2, quant.WithObjective(quant.Stochastic))
	check(err)
	codes, ups := make([]uint8, 10_000), 0.0
	check(quant.EncodeStochastic(codes, slices.Repeat([]float64{1}, len(codes)), book, 7))
	for _, code := range codes {
		ups += float64(code)
	}
	fmt.Printf("%.1f\n", 4*ups/float64(len(codes)))
	// Output: 1.0
}

var threeGroups = []float64{1, 2, 2, 3, 7, 7, 7, 15, 20, 21.5}

func ExampleCurve() {
	scores, err := quant.Curve(threeGroups, 1, 3)
	check(err)
	for _, s := range scores {
		fmt.Printf("%d %.0f %.3f %.2f\n", s.K, s.Cost, s.Explained, s.BIC)
	}
	// Output:
	// 1 521 0.000 -72.57
	// 2 68 0.869 -71.53
	// 3 25 0.952 -66.87
}

func ExampleFitByBIC() {
	book, err := quant.FitByBIC(threeGroups, 1, 9)
	check(err)
	fmt.Println(book.Counts)
	// Output: [4 3 3]
}

func ExampleFitWithin() {
	book, err := quant.FitWithin(threeGroups, 100, 9)
	check(err)
	fmt.Println(book.Counts)
	// Output: [7 3]
}

func ExampleFitExplaining() {
	book, err := quant.FitExplaining(threeGroups, 0.99, 9)
	check(err)
	fmt.Println(book.Counts)
	// Output: [4 3 1 2]
}

func ExampleExplained() {
	book, err := quant.Fit(threeGroups, 3)
	check(err)
	share, err := quant.Explained(threeGroups, book)
	check(err)
	fmt.Printf("%.3f\n", share)
	// Output: 0.952
}

func ExampleSketch() {
	chunks := [][]float32{{2, 19}, {8, 3, 7}}
	sketch, err := quant.NewSketch(2)
	check(err)
	var estimate quant.Estimate
	for !estimate.Exact {
		for _, chunk := range chunks {
			check(quant.Add(sketch, chunk))
		}
		estimate, err = sketch.EndPass()
		check(err)
	}
	fmt.Println(estimate.Codebook.Levels)
	// Output: [5 19]
}

func ExampleSketch_Merge() {
	whole, err := quant.NewSketch(2)
	check(err)
	for _, shard := range [][]float64{{2, 19}, {8, 3, 7}} {
		// On the machine that has the shard:
		part := whole.Fork()
		check(quant.Add(part, shard))
		message, err := part.MarshalBinary()
		check(err)

		var received quant.Sketch
		check(received.UnmarshalBinary(message))
		check(whole.Merge(&received))
	}
	estimate, err := whole.EndPass()
	check(err)
	fmt.Println(estimate.Codebook.Levels, estimate.Bound, estimate.Exact)
	// Output: [5 19] 0 true
}

func ExampleClasses() {
	// As "condense fit counties.csv --column rate -k 3 --json" saves it, in short.
	saved := `{"version": 1, "levels": [2.5, 7.8, 19], "thresholds": [5.15, 13.4],
		"column": "rate", "breaks": [5, 10]}`
	var classes quant.Classes
	if err := json.Unmarshal([]byte(saved), &classes); err != nil {
		log.Fatal(err)
	}
	fmt.Println(classes.Column, classes.Class(5), classes.Class(5.1))
	// Output: rate 1 2
}
