package files_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing/fstest"

	"github.com/condense-go/condense/files"
	"github.com/condense-go/condense/quant"
)

// A model's folder is packed by one call.
func ExamplePack() {
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(folder) }()
	output := filepath.Join(folder, "packed.safetensors")

	report, err := files.Pack(context.Background(), "testdata/model", output, files.PackSettings{Bits: 3})
	if err != nil {
		log.Fatal(err)
	}
	for _, t := range report.Tensors {
		fmt.Printf("%s: %.1f bits a weight, error %.2f\n", t.Name, t.BitsPerWeight, t.Error)
	}
	// Output:
	// bias: 32.0 bits a weight, error 0.00
	// weight: 3.6 bits a weight, error 0.02
}

func ExampleFit() {
	ctx := context.Background()
	table, err := files.OpenReader(ctx, "towns.csv", strings.NewReader("town;rate\nA;1,5\nB;2\nC;9\nD;\n"))
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = table.Close() }()

	result, err := files.Fit(ctx, []*files.File{table}, files.FitSettings{
		K:         2,
		Table:     files.TableSettings{Column: "rate"},
		Quantizer: quant.Settings{MemoryLimit: 64 << 20},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Classes.Codebook.Levels, result.Classes.Breaks, result.Classes.Codebook.Skipped)
	// Output: [1.75 9] [5] 1
}

func ExampleOpenFS() {
	ctx := context.Background()
	fsys := fstest.MapFS{"numbers.txt": {Data: []byte("2 3\n7\n")}}
	file, err := files.OpenFS(ctx, fsys, "numbers.txt")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = file.Close() }()

	array, err := file.ReadArray(ctx, "")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(array.Shape, array.Values)
	// Output: [3] [2 3 7]
}
