package main

import (
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func selections() {
	selection(float32s)
	selection(float64s)
}

// selection looks up each value's bucket in a set of bits.
func selection(e element) {
	begin("Select"+e.suffix, "func(chosen, set []uint32, x []"+e.goType+", "+gridParams+")", gridDoc)
	r, chosen, set := loadGrid(e), pointer("chosen"), pointer("set")
	const lowBits = 31<<32 | 31
	low := broadcast(table("lowBits", lowBits))
	loop("next", length("x"), gridBatch, func(i reg.Register) {
		for v := 0; v < gridBatch; v += 8 {
			var halves [2]reg.VecVirtual
			for h := range halves {
				_, bucket := r.position(i, v+4*h)
				g.VSUBPD(r.origin, bucket, bucket)
				halves[h] = indexes(bucket)
			}
			slot, wordAt := g.YMM(), g.YMM()
			g.VINSERTI128(op.U8(1), halves[1].AsX(), halves[0], slot)
			g.VPMINUD(r.buckets, slot, slot)
			g.VPSRLD(op.U8(5), slot, wordAt)
			all, word := allOnes(), zeroVector()
			g.VPGATHERDD(all, op.Mem{Base: set, Index: wordAt, Scale: 4}, word)

			// Move the bucket's bit to the sign.
			bits := g.GP32()
			g.VPANDN(low, slot, slot)
			g.VPSLLVD(slot, word, word)
			g.VMOVMSKPS(word, bits)
			g.MOVB(bits.As8(), op.Mem{Base: chosen, Disp: v / 8})
		}
		g.ADDQ(op.U8(4), chosen)
	})
	end()
}
