package kernels_test

import (
	"fmt"

	"github.com/condense-go/condense/kernels"
)

func ExampleUse() {
	was := kernels.Active()
	if err := kernels.Use(kernels.Detected().Backends[0]); err == nil {
		fmt.Println(kernels.Active())
	}
	fmt.Println(kernels.Use(was))
	// Output:
	// generic
	// <nil>
}

func ExamplePrefixSum() {
	x := []float64{1, 2, 3}
	w := []float64{10, 1, 0}
	sums := make([]float64, 3)
	kernels.PrefixSum(sums, x)
	fmt.Println(sums)
	kernels.WeightedPrefixSum(sums, x, w)
	fmt.Println(sums)
	kernels.SuffixSum(sums, x)
	fmt.Println(sums)
	kernels.WeightedSuffixSum(sums, x, w)
	fmt.Println(sums)
	// Output:
	// [1 3 6]
	// [10 12 12]
	// [6 5 3]
	// [12 2 0]
}

func ExampleMeanSteps() {
	// A point of weight 1 joins a run of weight 3 whose mean is 8 away.
	step, inv := make([]float64, 1), make([]float64, 1)
	kernels.MeanSteps(step, inv, []float64{3 * 8}, []float64{1}, []float64{3}, []float64{4})
	fmt.Println(step, inv)
	// Output: [2] [0.25]
}

func ExampleBestSplit() {
	base := []float64{0, 3, 9}
	dist := []float64{4, 1, 0}
	inv := []float64{1, 1, 1}
	fmt.Println(kernels.BestSplit(base, dist, inv, 1, 1))
	// Output: 1 5
}

func ExampleBestSplits() {
	base := []float64{0, 3, 9}
	dist := []float64{2, 1, 0}
	inv := []float64{1, 1, 1}
	cost, split := make([]float64, 2), make([]int32, 2)
	kernels.BestSplits(cost, split, base, dist, inv, []float64{0, 8}, []float64{1, 1})
	fmt.Println(split, cost)
	// Output: [0 2] [2 41]
}

func ExampleAssign() {
	codes := make([]uint8, 4)
	kernels.Assign(codes, []float32{-5, 0, 0.5, 9}, []float32{0, 1})
	fmt.Println(codes)
	// Output: [0 0 1 2]
}

func ExampleBounds() {
	fmt.Println(kernels.Bounds([]float64{3, -1, 4}))
	// Output: -1 4
}

func ExampleGrid_Locate() {
	fmt.Println(kernels.Grid{Scale: 2, Origin: -2, Buckets: 4}.Locate(0.625))
	// Output: 3 0.25
}

func ExampleHistogram() {
	grid := kernels.Grid{Scale: 1, Buckets: 2}
	sums, strays := make([][2]float64, 3), make([]uint32, 1)
	squares := kernels.Histogram(sums, strays, []float64{0.5, 1, 7, 1.5}, []float64{1, 1, 1, 1}, grid)
	fmt.Printf("%v %04b %v\n", sums[:2], strays[0], squares)
	// Output: [[1 0.5] [2 0.5]] 0100 0.5
}

func ExampleCount() {
	counters, sums := make([]kernels.Counter, 1), make([][2]float64, 2)
	counters[0].Reset(kernels.Grid{Scale: 1, Buckets: 2})
	kernels.Count(&counters[0], make([]uint32, 1), []float64{0.5, 1, 7, 1.5})
	kernels.Totals(sums, counters)
	fmt.Println(sums)
	// Output: [[1 0.5] [2 0.5]]
}

func ExampleSelect() {
	chosen, secondBucket := make([]uint32, 1), []uint32{0b10}
	kernels.Select(chosen, secondBucket, []float64{0.5, 1, 7, 1.5}, kernels.Grid{Scale: 1, Buckets: 2})
	fmt.Printf("%04b\n", chosen[0])
	// Output: 1010
}
