package main

import (
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// decoder is a way to look up the levels of a group of codes.
type decoder struct {
	// tables is the parameter that holds the tables, and levelSize their bytes for each level.
	tables    string
	levelSize int
	// unrolled groups are emitted in a row, of every 8.
	unrolled int
	// prepare loads the constants for codes of so many bits.
	prepare func(bits int) decodeGroup
}

// decodeGroup emits the unpacking of a group's codes, and returns the step that follows it. Neither
// reads a byte outside the group and its table.
type decodeGroup func(codes op.Mem) lookUpGroup

// lookUpGroup returns the levels of a group, in order.
type lookUpGroup func(table op.Mem) []reg.VecVirtual

// quickestDecoder must agree with Prepare in package kernels, which lays out the planes.
func quickestDecoder(bits int) decoder {
	switch {
	case bits <= byWidth(3, 6):
		return decoder{tables: "levels", levelSize: 4, unrolled: 8, prepare: permuting}
	case isWide():
		return decoder{tables: "planes", levelSize: 2, unrolled: 8, prepare: permutingHalves}
	case bits <= 6:
		return decoder{tables: "planes", levelSize: 4, unrolled: 8, prepare: shuffling}
	default:
		return decoder{tables: "levels", levelSize: 4, unrolled: 1, prepare: loading}
	}
}

// loading serves codes whose table is too large to look up in vectors.
func loading(bits int) decodeGroup {
	var fields [4]reg.Register // the start and length of each of four codes, for BEXTR
	for i := range fields {
		fields[i] = immediate(uint32(i*bits | bits<<8))
	}
	return func(codes op.Mem) lookUpGroup {
		return func(table op.Mem) (levels []reg.VecVirtual) {
			for first := 0; first < groupSize*bits/8; first += bits {
				eight := g.GP64()
				offset := min(first, groupSize*bits/8-8)
				g.MOVQ(codes.Offset(offset), eight)
				if offset < first {
					g.SHRQ(op.U8(8*(first-offset)), eight)
				}
				levels = append(levels, loadLevels(table, func(lane int, code reg.Register) {
					if lane == len(fields) {
						g.SHRQ(op.U8(lane*bits), eight)
					}
					g.BEXTRQ(fields[lane%len(fields)], eight, code)
				}))
			}
			return levels
		}
	}
}

// loadLevels fetches eight levels by a load each, which on AMD's processors is quicker than a gather.
func loadLevels(table op.Mem, extract func(lane int, code reg.Register)) reg.VecVirtual {
	halves := [2]reg.VecVirtual{g.YMM(), g.YMM()}
	for lane := range 8 {
		code, half := g.GP64(), halves[lane/4].AsX()
		extract(lane, code)
		if lane%4 == 0 {
			g.VMOVSS(table.Idx(code, 4), half)
		} else {
			g.VINSERTPS(op.U8(lane%4<<4), table.Idx(code, 4), half, half)
		}
	}
	levels := g.YMM()
	g.VINSERTF128(op.U8(1), halves[1].AsX(), halves[0], levels)
	return levels
}
