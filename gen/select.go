package main

import (
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func selections() {
	for _, e := range []element{float32s, float64s} {
		selection(e)
		sieve(e)
	}
}

// selection looks up each value's bucket in a set of bits.
func selection(e element) {
	begin("Select"+e.suffix, "func(chosen, set []uint32, x []"+e.goType+", "+gridParams+")", gridDoc)
	r := loadGrid(e)
	chosen := pointer("chosen")
	set := pointer("set")
	indexes, low := scratch(4*gridBatch), halves("lowBits", 31)
	loop("next", length("x"), gridBatch, func(i reg.Register) {
		var toSign [gridBatch / 8]reg.VecVirtual
		for part := range toSign {
			slot, wordAt := r.slots(r.lifted(i, 8*part)), g.YMM()
			g.VPSRLD(op.U8(5), slot, wordAt)
			g.VMOVDQA(wordAt, indexes.Offset(32*part))
			g.VPANDN(low, slot, slot) // 31 − slot%32, the shift that makes the slot's bit the sign
			toSign[part] = slot
		}
		flags := g.GP32()
		for part, shift := range toSign {
			words := fetchWords(set, indexes.Offset(32*part))
			g.VPSLLVD(shift, words, words)
			addFlags(flags, words, 8*part)
		}
		storeFlags(flags, chosen)
	})
	end()
}

// fetchWords is VPGATHERDD by single loads, which AMD runs faster, as does Intel
// under its Downfall mitigation.
func fetchWords(table reg.Register, indexes op.Mem) reg.VecVirtual {
	words := [2]reg.VecVirtual{g.YMM(), g.YMM()}
	for lane := range 8 {
		index, half := g.GP64(), words[lane/4].AsX()
		g.MOVL(indexes.Offset(4*lane), index.As32())
		src := at32(table, index)
		if lane%4 == 0 {
			g.VMOVD(src, half)
		} else {
			g.VPINSRD(op.U8(lane%4), src, half, half)
		}
	}
	all := g.YMM()
	g.VINSERTI128(op.U8(1), words[1].AsX(), words[0], all)
	return all
}

// sieve flags the values whose bucket has its bit in both of two tables of 256 bits. A key is the
// bucket shifted right. Its low three bits choose a word, and the next five a bit, from the top.
func sieve(e element) {
	begin("Sieve"+e.suffix, "func(passed []uint32, "+sieveParams(e)+")", gridDoc)
	r := loadGrid(e)
	passed := pointer("passed")
	tables := op.Mem{Base: integer("tables")}
	coarse, coarseShift := loaded(tables), broadcast32("coarse")
	fine, fineShift := loaded(tables.Offset(32)), broadcast32("fine")
	low := halves("lowBits", 31)
	loop("next", length("x"), gridBatch, func(i reg.Register) {
		flags := g.GP32()
		for v := 0; v < gridBatch; v += 8 {
			slots := r.slots(r.lifted(i, v))
			inCoarse, coarseBit := wordOfKey(coarse, slots, coarseShift)
			inFine, fineBit := wordOfKey(fine, slots, fineShift)
			g.VPAND(low, fineBit, fineBit) // only fine keys wrap around
			g.VPSLLVD(coarseBit, inCoarse, inCoarse)
			g.VPSLLVD(fineBit, inFine, inFine)
			g.VPAND(inCoarse, inFine, inFine)
			addFlags(flags, inFine, v)
		}
		storeFlags(flags, passed)
	})
	end()
}

func sieveParams(e element) string {
	return "tables *[2][8]uint32, x []" + e.goType + ", coarse, fine uint32, " + gridParams
}

// wordOfKey returns the word of a table for each slot's key, and the rest of that key.
func wordOfKey(table, slots, shift reg.VecVirtual) (word, rest reg.VecVirtual) {
	word, rest = g.YMM(), g.YMM()
	g.VPSRLVD(shift, slots, rest)
	g.VPERMD(table, rest, word)
	g.VPSRLD(op.U8(3), rest, rest)
	return word, rest
}
