package main

import (
	"fmt"

	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// count adds 2⁴⁸ plus each value's fraction to its bucket's word. It works in two
// stages, vector then scalar, joined by the stack: the addresses of a batch are
// then known before its updates start.
func count(e element) {
	begin("Count"+e.suffix,
		"func(words, spills []uint64, strays []uint32, x []"+e.goType+", "+gridParams+") (spilled int, squares uint64)",
		gridDoc)
	r := loadGrid(e)
	words := pointer("words")
	strays := pointer("strays")
	spills, spilled := pointer("spills"), zeroed()
	addends := scratch((8 + 4) * gridBatch) // an addend and a slot for each value
	slots := addends.Offset(8 * gridBatch)
	squares := zeroVector()
	one := halves("countOne", 1<<16)

	slot := g.GP64()
	loop("next", length("x"), gridBatch, func(i reg.Register) {
		flags := g.GP32()
		for v := 0; v < gridBatch; v += 8 {
			fixed := r.lifted(i, v)
			buckets := r.slots(fixed)
			fractions := shuffled(lowHalves, fixed)
			stray := g.YMM()
			g.VMOVDQA(buckets, slots.Offset(4*v))
			g.VPCMPEQD(r.buckets, buckets, stray)
			addFlags(flags, stray, v)
			g.VPANDN(fractions, stray, fractions)
			for h, addend := range paired(fractions, one) {
				g.VMOVDQA(addend, addends.Offset(8*(v+4*h)))
				g.VPMULUDQ(addend, addend, addend)
				g.VPSRLQ(op.U8(16), addend, addend)
				g.VPADDQ(addend, squares, squares)
			}
		}
		storeFlags(flags, strays)
		for v := range gridBatch {
			addend := g.GP64()
			g.MOVL(slots.Offset(4*(v&^7+interleaved[v&7])), slot.As32())
			g.MOVQ(addends.Offset(8*v), addend)
			g.ADDQ(addend, at(words, slot))
			g.JCS(op.LabelRef(fmt.Sprint("full", v)))
			g.Label(fmt.Sprint("added", v))
		}
	})
	g.Store(spilled, g.Return("spilled"))
	g.Store(sumOfLanes(squares, addends), g.Return("squares"))
	end()

	// A count seldom wraps, so its code lies after the return, off the hot path.
	for v := range gridBatch {
		g.Label(fmt.Sprint("full", v))
		spill(op.Mem{Base: spills, Index: spilled, Scale: 8}, at(words, slot), slot)
		g.INCQ(spilled)
		g.JMP(op.LabelRef(fmt.Sprint("added", v)))
	}
}

// spill moves the high half of a word whose count has wrapped into a record with its bucket.
func spill(record, word op.Mem, bucket reg.GPVirtual) {
	whole := g.GP32()
	g.MOVL(word.Offset(4), whole)
	g.MOVL(op.U32(0), word.Offset(4))
	g.MOVL(whole, record)
	g.MOVL(bucket.As32(), record.Offset(4))
}

// sumOfLanes adds up four integer lanes, by way of room on the stack.
func sumOfLanes(v reg.VecVirtual, room op.Mem) reg.Register {
	g.VMOVDQA(v, room)
	sum := zeroed()
	for lane := range 4 {
		g.ADDQ(room.Offset(8*lane), sum)
	}
	return sum
}
