package main

import (
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// nibbles holds the registers of the product of 4-bit codes and x.
type nibbles struct {
	cursor
	codes           reg.Register
	pick, mask, sum reg.VecVirtual
}

// dotNibbles looks levels up by byte shuffles, which take 32 codes at a time. A table is stored
// as four planes, each holding one byte of all 16 levels.
func dotNibbles() {
	begin("DotNibbles", "func(x []float32, planes []byte, "+codedParams+") float32",
		"needs a positive multiple of 32 values.")
	// Interleaving works within each half of a vector, so the low half gets codes
	// 0-3, 8-11 and so on. Each pair of codes is first widened to 16 bits.
	var order []uint32
	for _, pair := range []uint32{0, 4, 8, 12, 2, 6, 10, 14} {
		order = append(order, 0x80008000|pair|(pair+1)<<16)
	}
	n := nibbles{
		cursor: newCursor(),
		codes:  pointer("codes"),
		pick:   loaded(dwords("nibbleOrder", order...)),
		mask:   loaded(eightDwords("nibbleMask", 0x0f0f0f0f)),
		sum:    zeroVector(),
	}
	planes, tableSize := pointer("planes"), g.GP64()
	g.MOVQ(op.U32(64), tableSize) // four planes of 16 bytes

	n.eightBlocksAtATime(planes)
	n.eachBlock(32, planes, tableSize, func(_, table reg.Register, scale reg.VecVirtual) {
		n.add(0, op.Mem{Base: table}, scale)
		g.ADDQ(op.U8(16), n.codes)
	})
	g.Store(foldLanes(n.sum, g.VADDPS), g.ReturnIndex(0))
	end()
}

// eightBlocksAtATime is the quick way through blocks of 32: it decodes eight
// words in one vector. It goes to the label done if no values are left.
func (n nibbles) eightBlocksAtATime(planes reg.Register) {
	g.CMPQ(address("block"), op.U8(32))
	g.JNE(op.LabelRef("single"))
	scales, offsets := g.AllocLocal(32), g.AllocLocal(32)
	tableMask := g.YMM()
	base := broadcast32("base")
	step := broadcast32("step")
	g.VMOVQ(integer("tableMask"), tableMask.AsX())
	g.VPBROADCASTD(tableMask.AsX(), tableMask)

	g.Label("eight")
	after := g.GP64()
	g.LEAQ(op.Mem{Base: n.x, Disp: 8 * 32 * 4}, after)
	g.CMPQ(after, n.stop)
	g.JHI(op.LabelRef("single"))
	words := g.YMM()
	table := g.YMM()
	magnitude := g.YMM()
	bits := g.YMM()
	g.VPMOVZXWD(op.Mem{Base: n.words}, words)
	g.VPAND(tableMask, words, table)
	g.VPXOR(table, words, words)
	g.VPSLLD(op.U8(6), table, table)
	g.VMOVDQU(table, offsets)
	g.VPAND(eightDwords("magnitudeMask", 0x7fff), words, magnitude)
	g.VPXOR(magnitude, words, words)
	g.VPSLLD(op.U8(16), words, words)
	g.VPMULLD(step, magnitude, bits)
	g.VPADDD(base, bits, bits)
	g.VPSIGND(magnitude, bits, bits) // a magnitude of 0 gives a scale of 0
	g.VPOR(words, bits, bits)
	g.VMOVDQU(bits, scales)
	for b := range 8 {
		offset, scale := g.GP64(), g.YMM()
		g.MOVL(offsets.Offset(4*b), offset.As32())
		g.VBROADCASTSS(scales.Offset(4*b), scale)
		n.add(b, op.Mem{Base: planes, Index: offset, Scale: 1}, scale)
	}
	g.ADDQ(op.U8(8*2), n.words)
	g.ADDQ(op.U32(8*16), n.codes)
	g.MOVQ(after, n.x)
	g.CMPQ(after, n.stop)
	g.JNE(op.LabelRef("eight"))
	g.JMP(op.LabelRef("done"))
	g.Label("single")
}

// add takes the 32 values that lie so many groups ahead. It looks up their
// levels a byte at a time, and interleaves the four bytes into floats.
func (n nibbles) add(ahead int, table op.Mem, scale reg.VecVirtual) {
	codes, shifted := g.YMM(), g.YMM()
	g.VBROADCASTI128(op.Mem{Base: n.codes, Disp: 16 * ahead}, codes)
	g.VPSHUFB(n.pick, codes, codes)
	g.VPSLLW(op.U8(4), codes, shifted)
	g.VPOR(shifted, codes, codes)
	g.VPAND(n.mask, codes, codes)
	var planes, values [4]reg.VecVirtual
	for p := range planes {
		planes[p] = g.YMM()
		g.VBROADCASTI128(table.Offset(16*p), planes[p])
		g.VPSHUFB(codes, planes[p], planes[p])
	}
	lowFirst, lowSecond := interleave(g.VPUNPCKLBW, g.VPUNPCKHBW, planes[0], planes[1])
	highFirst, highSecond := interleave(g.VPUNPCKLBW, g.VPUNPCKHBW, planes[2], planes[3])
	values[0], values[1] = interleave(g.VPUNPCKLWD, g.VPUNPCKHWD, lowFirst, highFirst)
	values[2], values[3] = interleave(g.VPUNPCKLWD, g.VPUNPCKHWD, lowSecond, highSecond)
	for i, value := range values {
		g.VMULPS(op.Mem{Base: n.x, Disp: 128*ahead + 32*i}, value, value)
	}
	g.VADDPS(values[1], values[0], values[0])
	g.VADDPS(values[3], values[2], values[2])
	g.VADDPS(values[2], values[0], values[0])
	g.VMULPS(scale, values[0], values[0])
	g.VADDPS(values[0], n.sum, n.sum)
}

func interleave(low, high func(...op.Op), a, b reg.VecVirtual) (first, second reg.VecVirtual) {
	first, second = g.YMM(), g.YMM()
	low(b, a, first)
	high(b, a, second)
	return first, second
}
