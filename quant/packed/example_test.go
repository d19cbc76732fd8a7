package packed_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"math"

	"github.com/condense-go/condense/quant/packed"
)

// wave stands in for a model's weights.
func wave(n int) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(math.Sin(float64(i)))
	}
	return x
}

func ExamplePack() {
	tensor, relativeError, err := packed.Pack(wave(256*128), []int{256, 128}, 4)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v at %.1f bits a weight, error under 1%%: %t\n",
		tensor.Shape(), tensor.BitsPerWeight(), relativeError < 0.01)
	// Output: [256 128] at 4.5 bits a weight, error under 1%: true
}

func ExampleWithBlock() {
	tensor, _, err := packed.Pack(wave(256*128), []int{256, 128}, 3,
		packed.WithBlock(128), packed.WithThreads(1), packed.WithContext(context.Background()))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d-bit codes, %.1f bits a weight\n", tensor.Bits(), tensor.BitsPerWeight())
	// Output: 3-bit codes, 3.1 bits a weight
}

func ExampleWithRowTables() {
	x := []float32{
		1, 3, 10, 12,
		-5, -7, 100, 100,
	}
	tensor, _, err := packed.Pack(x, []int{2, 4}, 1, packed.WithRowTables(1))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(tensor.Decode(x), x)
	// Output: <nil> [2 2 11 11 -6 -6 100 100]
}

func ExampleWithZero() {
	x := []float32{0, 0, 1, 7, 9}
	tensor, _, err := packed.Pack(x, []int{5}, 1, packed.WithOneTable(), packed.WithZero())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(tensor.Decode(x), x)
	// Output: <nil> [0 0 0 8 8]
}

func ExampleWithImportance() {
	x := []float32{0, 4, 20, 24}
	tensor, _, err := packed.Pack(x, []int{4}, 1, packed.WithOneTable(), packed.WithImportance([]float32{3, 1, 1, 1}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(tensor.Decode(x), x)
	// Output: <nil> [1 1 22 22]
}

func ExampleOpen() {
	file, err := packed.Open("testdata/v1.safetensors")
	if err != nil {
		log.Fatal(err)
	}
	embeddings, err := file.Tensor("rows")
	if err != nil {
		log.Fatal(err)
	}
	_, columns := embeddings.Dims()
	vector := make([]float32, columns)
	if err := embeddings.Row(vector, 2); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", vector[:3])
	// Output: [0.6 -0.4 -0.4]
}

func ExampleTensor_MulVec() {
	matrix, _, err := packed.Pack([]float32{1, 0, -1, 1, 1, 0}, []int{2, 3}, 2)
	if err != nil {
		log.Fatal(err)
	}
	x, y := []float32{5, 7, 2}, make([]float32, 2)
	fmt.Println(matrix.MulVec(y, x), y)
	fmt.Println(matrix.Dot(1, x))
	// Output:
	// <nil> [3 12]
	// 12 <nil>
}

func ExampleTensor_MulBatch() {
	matrix, _, err := packed.Pack([]float32{1, 0, -1, 1, 1, 0}, []int{2, 3}, 2)
	if err != nil {
		log.Fatal(err)
	}
	x := []float32{
		5, 7, 2,
		1, 0, 0,
		0, 1, 1,
	}
	y := make([]float32, 3*2) // two products for each vector
	fmt.Println(matrix.MulBatch(y, x), y)
	// Output: <nil> [3 12 1 1 -1 1]
}

func ExampleSave() {
	tensor, _, err := packed.Pack(wave(64*64), []int{64, 64}, 4)
	if err != nil {
		log.Fatal(err)
	}
	var stored bytes.Buffer
	if err := packed.Save(&stored, map[string]*packed.Tensor{"layer.weight": tensor}); err != nil {
		log.Fatal(err)
	}
	file, err := packed.OpenBytes(stored.Bytes())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(file.Names())
	// Output: [layer.weight]
}

func ExampleTensor_MarshalBinary() {
	tensor, _, err := packed.Pack(wave(64*64), []int{64, 64}, 4)
	if err != nil {
		log.Fatal(err)
	}
	data, err := tensor.MarshalBinary()
	if err != nil {
		log.Fatal(err)
	}
	var restored packed.Tensor
	fmt.Println(len(data), restored.UnmarshalBinary(data), restored.Shape())
	// Output: 2320 <nil> [64 64]
}
