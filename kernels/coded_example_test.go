package kernels_test

import (
	"fmt"
	"math"

	"github.com/condense-go/condense/kernels"
)

func ExampleCoded() {
	levels := make([]float32, 16+8)
	copy(levels, []float32{-1, 0, 1})
	c := &kernels.Coded{
		Codes: []byte{0x10, 0x22}, Bits: 4, // 0, 1, 2, 2
		Words: []byte{1, 0}, Block: 8, Base: math.Float32bits(3),
		Levels: levels,
	}
	c.Prepare()
	values := make([]float32, 4)
	kernels.ExpandCoded(values, c, 0)
	fmt.Println(values, kernels.DotCoded([]float32{1, 1, 1, 10}, c, 0))
	// Output: [-3 0 3 3] 30
}

func ExampleNormalize() {
	x := []float32{1, -4, 4, 0}
	u := make([]float32, 4)
	cells := make([]uint16, 4)
	kernels.Normalize(u, cells, x, -kernels.Extreme(x), 4, 4, 8)
	fmt.Println(u, cells)
	// Output: [0.25 -1 1 0] [5 0 8 4]
}

func ExampleCheapestColumn() {
	costs := make([]float32, 2*16)
	for column := range 16 {
		costs[column], costs[16+column] = float32(column*column), float32((10-column)*(10-column))
	}
	fmt.Println(kernels.CheapestColumn(costs, 16, []uint16{0, 1}, nil))
	// Output: 5 50
}

func ExampleNearestLevels() {
	tree, codes := make(kernels.LevelTree, kernels.LevelTreeSize(1)), make([]uint8, 3)
	tree.Set([]float32{-1, 1})
	cross, square := kernels.NearestLevels(codes, []float32{-2, 3, 4}, nil, tree, 1, 1)
	fmt.Println(codes, cross/square)
	// Output: [0 1 1] 3
}

func ExampleSquaredError() {
	fmt.Println(kernels.SquaredError([]float32{3, 4}, []float32{3, 2}))
	// Output: 4 25
}
