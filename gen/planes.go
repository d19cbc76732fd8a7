package main

import (
	"fmt"

	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// This file looks levels up by AVX2's byte shuffles, which take 32 codes at a time.

// shuffling serves tables that are stored in parts of 16 levels. A part is four planes, each holding
// one byte of all 16, XORed with the part before. A shuffle gives 0 for a negative index, so the XOR
// over the parts stops at a code's own. The four bytes are then interleaved into floats.
func shuffling(bits int) decodeGroup {
	spread := spreadingToBytes(bits)
	return func(codes op.Mem) lookUpGroup {
		indexes := spread(codes)
		return func(table op.Mem) []reg.VecVirtual { return shuffledLevels(indexes, table, bits) }
	}
}

func shuffledLevels(indexes reg.VecVirtual, table op.Mem, bits int) []reg.VecVirtual {
	var planes, levels [4]reg.VecVirtual
	for part := range 1 << bits / 16 {
		if part > 0 {
			g.VPSUBB(equalDwords("sixteens", 0x10101010), indexes, indexes)
		}
		for p := range planes {
			v := repeated(table.Offset(64*part+16*p), 16)
			g.VPSHUFB(indexes, v, v)
			if part > 0 {
				g.VPXOR(planes[p], v, v)
			}
			planes[p] = v
		}
	}
	lowFirst, lowSecond := interleave(g.VPUNPCKLBW, g.VPUNPCKHBW, planes[0], planes[1])
	highFirst, highSecond := interleave(g.VPUNPCKLBW, g.VPUNPCKHBW, planes[2], planes[3])
	levels[0], levels[1] = interleave(g.VPUNPCKLWD, g.VPUNPCKHWD, lowFirst, highFirst)
	levels[2], levels[3] = interleave(g.VPUNPCKLWD, g.VPUNPCKHWD, lowSecond, highSecond)
	return levels[:]
}

// spreadingToBytes returns what gives each code of a group a byte. Interleaving works within each
// half of a vector, so the low half gets codes 0-3, 8-11 and so on.
func spreadingToBytes(bits int) func(codes op.Mem) reg.VecVirtual {
	if bits == 4 {
		return spreadingNibbles()
	}
	// Sixteen codes at a time get a 16-bit lane each, at whose top a multiplication puts them.
	bit := func(lane int) int { return (lane%4 + lane/4%2*8 + lane/8*4) * bits }
	name := fmt.Sprintf("Of%dBits", bits)
	raise := loaded(eachWord("raise"+name, func(lane int) int { return 1 << (16 - bits - bit(lane)%8) }))
	offsets := [2]int{0, groupSize*bits/8 - 16}
	var picks [2]reg.VecVirtual
	for h, offset := range offsets {
		picks[h] = loaded(eachWord(fmt.Sprint("wordPicks", name, "Half", h), func(lane int) int {
			return twoBytesFrom(2*bits*h + bit(lane)/8 - offset)
		}))
	}
	return func(codes op.Mem) reg.VecVirtual {
		var words [2]reg.VecVirtual
		for h, offset := range offsets {
			v := repeated(codes.Offset(offset), 16)
			g.VPSHUFB(picks[h], v, v)
			g.VPMULLW(raise, v, v)
			g.VPSRLW(op.U8(16-bits), v, v)
			words[h] = v
		}
		g.VPACKUSWB(words[1], words[0], words[0])
		return words[0]
	}
}

// spreadingNibbles widens each pair of codes to 16 bits, and moves the upper code to the upper byte.
func spreadingNibbles() func(codes op.Mem) reg.VecVirtual {
	var order []uint32
	for _, pair := range []uint32{0, 4, 8, 12, 2, 6, 10, 14} {
		order = append(order, 0x80008000|pair|(pair+1)<<16)
	}
	pick := loaded(dwords("nibbleOrder", order...))
	mask := loaded(equalDwords("nibbleMask", 0x0f0f0f0f))
	return func(codes op.Mem) reg.VecVirtual {
		v, shifted := repeated(codes, 16), g.YMM()
		g.VPSHUFB(pick, v, v)
		g.VPSLLW(op.U8(4), v, shifted)
		g.VPOR(shifted, v, v)
		g.VPAND(mask, v, v)
		return v
	}
}

func interleave(low, high func(...op.Op), a, b reg.VecVirtual) (first, second reg.VecVirtual) {
	first, second = vector(), vector()
	low(b, a, first)
	high(b, a, second)
	return first, second
}
