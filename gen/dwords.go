package main

import (
	"slices"

	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// This file has the helpers for vectors of eight 32-bit lanes, or doublewords.

// at32 addresses element index of an array of 4-byte values.
func at32(base, index reg.Register) op.Mem { return op.Mem{Base: base, Index: index, Scale: 4} }

// broadcast32 fills a vector with a 4-byte parameter.
func broadcast32(param string) reg.VecVirtual {
	v := g.YMM()
	g.VBROADCASTSS(address(param), v)
	return v
}

// dwords defines read-only 32-bit values, of which there must be an even number.
func dwords(name string, values ...uint32) op.Mem {
	var words []uint64
	for pair := range slices.Chunk(values, 2) {
		words = append(words, uint64(pair[0])|uint64(pair[1])<<32)
	}
	return table(name, words...)
}

// eightDwords defines a vector of eight equal values.
func eightDwords(name string, value uint32) op.Mem {
	return dwords(name, slices.Repeat([]uint32{value}, 8)...)
}

// foldLanes combines eight 32-bit lanes: those 4 apart, then 2, then 1. Every
// lane of the result, the low half of v, holds the total.
func foldLanes(v reg.VecVirtual, combine func(...op.Op)) reg.Register {
	low, other := v.AsX(), g.XMM()
	g.VEXTRACTF128(op.U8(1), v, other)
	combine(other, low, low)
	for _, order := range []op.U8{0b01001110, 0b10110001} {
		g.VPSHUFD(order, low, other)
		combine(other, low, low)
	}
	return low
}
