package bench

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/condense-go/condense/kernels"
)

// packingKernelCalls runs the kernels that make and use packed tensors.
func packingKernelCalls(r *rand.Rand) []kernelCall {
	const n, candidates = kernelLength, 64
	randomByte := func() byte { return byte(r.Uint32()) }
	level := func() float32 { return float32(r.IntN(2048)) / 2048 } // a float16, as in a packed tensor
	x := filled(n, r.Float32)
	dst := make([]float32, n)
	cells := make([]uint16, n)
	codes := make([]uint8, n)
	costs, tree := filled(256*candidates, r.Float32), make(kernels.LevelTree, kernels.LevelTreeSize(4))
	tree.Set(slices.Sorted(slices.Values(x[:16])))
	kernels.Normalize(dst, cells, x, 1, 255, 0, 255)
	coded := func(bits int) *kernels.Coded {
		c := &kernels.Coded{
			Codes: filled(n*bits/8+8, randomByte), Bits: bits, Words: filled(n/16, randomByte), Block: 32,
			Base: math.Float32bits(1), Step: 1, Levels: filled(1<<bits+8, level),
		}
		c.Prepare()
		return c
	}
	four, six := coded(4), coded(6)
	eight := coded(8)
	const vectors, width = 32, n / kernels.TileRows
	batch, products := filled(vectors*width, r.Float32), make([]float32, vectors*kernels.TileRows)
	lanes := make([]kernels.LaneRow, 256)
	return []kernelCall{
		{"Extreme", func() { dst[0] = kernels.Extreme(x) }},
		{"Normalize", func() { kernels.Normalize(dst, cells, x, 1, 255, 0, 255) }},
		{"CheapestLane", func() { kernels.CheapestLane(lanes, cells) }},
		{"CheapestColumn of 64", func() { _, dst[0] = kernels.CheapestColumn(costs, candidates, cells, nil) }},
		{"NearestLevels 4 bits", func() { kernels.NearestLevels(codes, x, nil, tree, 4, 1) }},
		{"SquaredError", func() { kernels.SquaredError(x, dst) }},
		{"ExpandCoded 4 bits", func() { kernels.ExpandCoded(dst, four, 0) }},
		{"DotCoded 4 bits", func() { dst[0] = kernels.DotCoded(x, four, 0) }},
		{"DotCoded 6 bits", func() { dst[0] = kernels.DotCoded(x, six, 0) }},
		{"DotCoded 8 bits", func() { dst[0] = kernels.DotCoded(x, eight, 0) }},
		{"MulTile by 32 vectors", func() { kernels.MulTile(products, x, batch, vectors, kernels.TileRows, width) }},
	}
}
