package main

import (
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// codedParams describe codes and their blocks. The first block has `first`
// values left. A block's word is a sign, a magnitude and, under tableMask, a table.
const codedParams = "codes, words []byte, bits, first, block, tableMask int, base, step uint32"

// eightsDoc is what the kernels built on eachEight need.
const eightsDoc = "needs a positive multiple of 8 values, and reads 8 bytes for each 8."

// lookUp fetches the levels of eight codes from the table at levels.
type lookUp func(codes reg.VecVirtual, levels reg.Register) reg.VecVirtual

func codedValues() {
	for _, variant := range []struct {
		suffix string
		fetch  lookUp
	}{{"Narrow", permuteLevels}, {"Four", blendLevels}, {"Wide", gatherLevels}} {
		expandCodes("ExpandCodes"+variant.suffix, variant.fetch)
		dotCodes("DotCodes"+variant.suffix, variant.fetch)
	}
	dotNibbles()
}

// permuteLevels serves codes of up to 3 bits.
func permuteLevels(codes reg.VecVirtual, levels reg.Register) reg.VecVirtual {
	v := g.YMM()
	g.VPERMPS(op.Mem{Base: levels}, codes, v)
	return v
}

// blendLevels serves codes of 4 bits, whose top bit chooses a half of the table.
func blendLevels(codes reg.VecVirtual, levels reg.Register) reg.VecVirtual {
	low, high := permuteLevels(codes, levels), g.YMM()
	g.VPERMPS(op.Mem{Base: levels, Disp: 32}, codes, high)
	g.VPSLLD(op.U8(28), codes, codes)
	g.VBLENDVPS(codes, high, low, low)
	return low
}

// gatherLevels serves wider codes, whose table does not fit in two registers.
func gatherLevels(codes reg.VecVirtual, levels reg.Register) reg.VecVirtual {
	all, v := allOnes(), zeroVector()
	g.VGATHERDPS(all, op.Mem{Base: levels, Index: codes, Scale: 4}, v)
	return v
}

func expandCodes(name string, fetch lookUp) {
	begin(name, "func(x, levels []float32, layout *[24]uint32, "+codedParams+")", eightsDoc)
	zero := zeroVector()
	eachEight(fetch, func(values reg.VecVirtual, x reg.Register) {
		g.VADDPS(zero, values, values) // −0 becomes 0
		g.VMOVUPS(values, op.Mem{Base: x})
	})
	end()
}

func dotCodes(name string, fetch lookUp) {
	begin(name, "func(x, levels []float32, layout *[24]uint32, "+codedParams+") float32", eightsDoc)
	sum := zeroVector()
	eachEight(fetch, func(values reg.VecVirtual, x reg.Register) {
		g.VMULPS(op.Mem{Base: x}, values, values)
		g.VADDPS(values, sum, sum)
	})
	g.Store(foldLanes(sum, g.VADDPS), g.ReturnIndex(0))
	end()
}

// eachEight decodes eight values at a time. The three vectors of layout give
// each lane the two bytes that hold its code, their shift, and the code's mask.
func eachEight(fetch lookUp, use func(values reg.VecVirtual, x reg.Register)) {
	layout := op.Mem{Base: integer("layout")}
	pick := loaded(layout)
	shift := loaded(layout.Offset(32))
	mask := loaded(layout.Offset(64))
	codes := pointer("codes")
	bits := integer("bits")
	tableSize := g.GP64()
	g.MOVQ(bits, reg.RCX)
	g.MOVQ(op.U32(4), tableSize)
	g.SHLQ(reg.CL, tableSize)
	newCursor().eachBlock(8, pointer("levels"), tableSize, func(x, levels reg.Register, scale reg.VecVirtual) {
		v := broadcast(op.Mem{Base: codes})
		g.ADDQ(bits, codes)
		g.VPSHUFB(pick, v, v)
		g.VPSRLVD(shift, v, v)
		g.VPAND(mask, v, v)
		v = fetch(v, levels)
		g.VMULPS(scale, v, v)
		use(v, x)
	})
}

// cursor is the place in x, its end, and the next block's word.
type cursor struct{ x, stop, words reg.Register }

func newCursor() cursor {
	c := cursor{pointer("x"), length("x"), pointer("words")}
	g.LEAQ(at32(c.x, c.stop), c.stop)
	return c
}

// eachBlock emits body for every stride values of x, with their block's table
// and scale. It ends at the label done.
func (c cursor) eachBlock(
	stride int, tables, tableSize reg.Register, body func(x, table reg.Register, scale reg.VecVirtual),
) {
	x := c.x
	stop := c.stop
	words := c.words
	left := integer("first")
	g.Label("nextBlock")
	word := g.GP64()
	table := g.GP64()
	magnitude := g.GP32()
	bits := g.GP32()
	scale := g.YMM()
	g.MOVWQZX(op.Mem{Base: words}, word)
	g.ADDQ(op.U8(2), words)
	// The word's low bits number its table.
	g.MOVQ(address("tableMask"), table)
	g.ANDQ(word, table)
	g.XORQ(table, word)
	g.IMULQ(tableSize, table)
	g.ADDQ(tables, table)
	// The scale's bits are base + magnitude·step, or 0, under the word's sign.
	g.MOVL(word.As32(), magnitude)
	g.ANDL(op.U32(0x7fff), magnitude)
	g.XORL(magnitude, word.As32())
	g.SHLL(op.U8(16), word.As32())
	g.MOVL(address("step"), bits)
	g.IMULL(magnitude, bits)
	g.ADDL(address("base"), bits)
	g.TESTL(magnitude, magnitude)
	g.CMOVLEQ(magnitude, bits)
	g.ORL(word.As32(), bits)
	g.VMOVD(bits, scale.AsX())
	g.VPBROADCASTD(scale.AsX(), scale)

	g.Label("nextValues")
	body(x, table, scale)
	g.ADDQ(op.U32(4*stride), x)
	g.CMPQ(x, stop)
	g.JCC(op.LabelRef("done"))
	g.SUBQ(op.U8(stride), left)
	g.JGT(op.LabelRef("nextValues"))
	g.MOVQ(address("block"), left)
	g.JMP(op.LabelRef("nextBlock"))
	g.Label("done")
}
