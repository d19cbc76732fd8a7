package main

import (
	"slices"

	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// This file has the helpers for vectors of 32-bit lanes, or doublewords.

// at32 addresses element index of an array of 4-byte values.
func at32(base, index reg.Register) op.Mem { return op.Mem{Base: base, Index: index, Scale: 4} }

// broadcast32 fills a vector with a 4-byte parameter.
func broadcast32(param string) reg.VecVirtual {
	return repeated(address(param), 4)
}

// dwords defines read-only 32-bit values, of which there must be an even number.
func dwords(name string, values ...uint32) op.Mem {
	var words []uint64
	for pair := range slices.Chunk(values, 2) {
		words = append(words, uint64(pair[0])|uint64(pair[1])<<32)
	}
	return table(name, words...)
}

// equalDwords defines a vector of equal values.
func equalDwords(name string, value uint32) op.Mem {
	return eachLane(name, func(int) int { return int(value) })
}

// laneNumbers defines a vector of 0, 1, 2 and so on.
func laneNumbers() op.Mem { return eachLane("laneNumbers", func(lane int) int { return lane }) }

// laneCount defines a vector that has the number of lanes in each.
func laneCount() op.Mem { return equalDwords("laneCount", uint32(vectorBytes/4)) }

// eachLane defines a vector by the value of each lane.
func eachLane(name string, value func(lane int) int) op.Mem {
	values := make([]uint32, vectorBytes/4)
	for lane := range values {
		values[lane] = uint32(value(lane))
	}
	return dwords(sized(name), values...)
}

// eachWord is eachLane for lanes of 16 bits.
func eachWord(name string, value func(lane int) int) op.Mem {
	return eachLane(name, func(lane int) int { return value(2*lane) | value(2*lane+1)<<16 })
}

// twoBytesFrom is the selector of VPSHUFB for a byte and the next.
func twoBytesFrom(first int) int { return first | (first+1)<<8 }

// foldLanes combines 32-bit lanes: those half a vector apart, and so on down to neighbours. Every
// lane of the result, the low 16 bytes of v, holds the total.
func foldLanes(v reg.VecVirtual, combine func(...op.Op)) reg.Register {
	low, other := foldToSixteenBytes(v, combine), g.XMM()
	for _, order := range []op.U8{0b01001110, 0b10110001} {
		g.VPSHUFD(order, low, other)
		combine(other, low, low)
	}
	return low
}
