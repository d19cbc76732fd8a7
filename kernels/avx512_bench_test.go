package kernels

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

// BenchmarkAVX512 reports how many times as fast each kernel is as with AVX2. The two take turns,
// and each keeps its best time.
func BenchmarkAVX512(b *testing.B) {
	defer restore(b, Active())
	if err := Use(AVX512); err != nil {
		b.Skip(err)
	}
	for _, n := range []int{32, 128, 1024} {
		for _, call := range slices.Concat(fittingCalls(n), packingCalls(n)) {
			b.Run(fmt.Sprintf("%s/n=%d", call.name, n), func(b *testing.B) {
				const calls = 100
				best := [2]float64{math.Inf(1), math.Inf(1)}
				for b.Loop() {
					for i, backend := range []Backend{AVX2, AVX512} {
						restore(b, backend)
						start := time.Now()
						for range calls {
							call.run()
						}
						best[i] = min(best[i], float64(time.Since(start))/calls)
					}
				}
				b.ReportMetric(best[1], "ns/op")
				b.ReportMetric(best[0]/best[1], "x-avx2")
			})
		}
	}
}

// namedCall runs a kernel once.
type namedCall struct {
	name string
	run  func()
}

func fittingCalls(n int) []namedCall {
	r := rand.New(rand.NewPCG(1, 2))
	x, x32 := fill(n, r.Float64), fill(n, r.Float32)
	rising, ones := slices.Sorted(slices.Values(x)), slices.Repeat([]float64{1}, n)
	falling := make([]float64, n)
	for i, v := range rising {
		falling[i] = -v
	}
	dst, other := make([]float64, n), make([]float64, n)
	splits, codes := make([]int32, n), make([]uint8, n)
	var sorter RoughSorter
	calls := []namedCall{
		{"Bounds", func() { Bounds(x) }},
		{"MeanSteps", func() { MeanSteps(dst, other, x, ones, rising, rising) }},
		{"BestSplit", func() { BestSplit(x, rising, ones, 0.5, 2) }},
		{"BestSplits", func() { BestSplits(dst, splits, ones, falling, ones, rising, ones) }},
		{"RoughSorter", func() { sorter.Order(x, 0, 1) }},
	}
	for _, k := range []int{16, 256} {
		wide := slices.Sorted(slices.Values(fill(k-1, r.Float64)))
		narrow := slices.Sorted(slices.Values(fill(k-1, r.Float32)))
		calls = append(calls,
			namedCall{fmt.Sprint("Assign,float32,k=", k), func() { Assign(codes, x32, narrow) }},
			namedCall{fmt.Sprint("Assign,float64,k=", k), func() { Assign(codes, x, wide) }})
	}
	return calls
}

func packingCalls(n int) []namedCall {
	r := rand.New(rand.NewPCG(1, 2))
	randomByte := func() byte { return byte(r.Uint32()) }
	half := func() float32 { return float32(r.IntN(2048)) / 2048 } // as Pack's levels are
	x, dst := fill(n, r.Float32), make([]float32, n)
	cells, codes := make([]uint16, n), make([]uint8, n)
	rows, costs := fill(n, func() uint16 { return uint16(r.Uint32()) }), fill(256*64, r.Float32)
	tile, batch := fill(TileRows*n, r.Float32), fill(32*n, r.Float32)
	products := make([]float32, 32*TileRows)
	calls := []namedCall{
		{"Extreme", func() { Extreme(x) }},
		{"Normalize", func() { Normalize(dst, cells, x, 1, 255, 0, 255) }},
		{"CheapestColumn", func() { CheapestColumn(costs, 64, rows, nil) }},
		{"CheapestColumn,weighted", func() { CheapestColumn(costs, 64, rows, x) }},
		{"MulTile", func() { MulTile(products, tile, batch, 32, TileRows, n) }},
	}
	for bits := 1; bits <= 8; bits++ {
		c := &Coded{
			Codes: fill(n*bits/8, randomByte), Bits: bits, Words: fill(n/16, randomByte), Block: 32,
			Base: math.Float32bits(1), Step: 1, Levels: fill(1<<bits+8, half),
		}
		c.Prepare()
		tree := make(LevelTree, LevelTreeSize(bits))
		tree.Set(slices.Sorted(slices.Values(c.Levels[:1<<bits])))
		calls = append(calls,
			namedCall{fmt.Sprint("NearestLevels,bits=", bits), func() { NearestLevels(codes, x, nil, tree, bits, 1) }},
			namedCall{fmt.Sprint("ExpandCoded,bits=", bits), func() { ExpandCoded(dst, c, 0) }},
			namedCall{fmt.Sprint("DotCoded,bits=", bits), func() { DotCoded(x, c, 0) }})
	}
	return calls
}
