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

// lookUp loads its constants, and returns what fetches the levels of the eight codes at codes.
type lookUp func() func(codes, table op.Mem) reg.VecVirtual

// codedValues has the kernels for what is not whole groups of 32.
func codedValues() {
	for _, variant := range []struct {
		suffix string
		fetch  lookUp
	}{{"Narrow", permuteLevels}, {"Four", blendLevels}, {"Wide", loadEachLevel}} {
		expandCodes("ExpandCodes"+variant.suffix, variant.fetch)
		dotCodes("DotCodes"+variant.suffix, variant.fetch)
	}
}

// unpacking returns what gives each of eight codes a lane. The three vectors of layout give
// each lane the two bytes that hold its code, their shift, and the code's mask.
func unpacking() func(codes op.Mem) reg.VecVirtual {
	layout := op.Mem{Base: integer("layout")}
	pick := loaded(layout)
	shift := loaded(layout.Offset(32))
	mask := loaded(layout.Offset(64))
	return func(codes op.Mem) reg.VecVirtual {
		v := broadcast(codes)
		g.VPSHUFB(pick, v, v)
		g.VPSRLVD(shift, v, v)
		g.VPAND(mask, v, v)
		return v
	}
}

// permuteLevels serves codes of up to 3 bits.
func permuteLevels() func(codes, table op.Mem) reg.VecVirtual {
	unpack := unpacking()
	return func(codes, table op.Mem) reg.VecVirtual {
		v := unpack(codes)
		g.VPERMPS(table, v, v)
		return v
	}
}

// blendLevels serves codes of 4 bits, whose top bit chooses a half of the table.
func blendLevels() func(codes, table op.Mem) reg.VecVirtual {
	unpack := unpacking()
	return func(codes, table op.Mem) reg.VecVirtual {
		index := unpack(codes)
		low, high := g.YMM(), g.YMM()
		g.VPERMPS(table, index, low)
		g.VPERMPS(table.Offset(32), index, high)
		g.VPSLLD(op.U8(28), index, index)
		g.VBLENDVPS(index, high, low, low)
		return low
	}
}

// loadEachLevel serves wider codes, whose table does not fit in two registers. CL holds their bits.
func loadEachLevel() func(codes, table op.Mem) reg.VecVirtual {
	above := g.GP64()
	g.MOVQ(op.I32(-1), above)
	g.SHLQ(reg.CL, above)
	return func(codes, table op.Mem) reg.VecVirtual {
		eight := g.GP64()
		g.MOVQ(codes, eight)
		return loadLevels(table, func(_ int, code reg.Register) {
			g.ANDNQ(eight, above, code)
			g.SHRQ(reg.CL, eight)
		})
	}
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

// eachEight decodes eight values at a time.
func eachEight(prepare lookUp, use func(values reg.VecVirtual, x reg.Register)) {
	codes, tableSize := pointer("codes"), immediate(4)
	bits := g.Load(g.Param("bits"), reg.RCX)
	g.SHLQ(reg.CL, tableSize)
	fetch := prepare()
	newCursor().eachBlock("eights", 8, pointer("levels"), tableSize, func(x, table reg.Register, scale reg.VecVirtual) {
		v := fetch(op.Mem{Base: codes}, op.Mem{Base: table})
		g.ADDQ(bits, codes)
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
// and scale. Its labels start with name.
func (c cursor) eachBlock(
	name string, stride int, tables reg.Register, tableSize op.Op,
	body func(x, table reg.Register, scale reg.VecVirtual),
) {
	x := c.x
	stop := c.stop
	words := c.words
	left := integer("first")
	g.Label(name + "Block")
	word := g.GP64()
	table := g.GP64()
	magnitude := g.GP32()
	bits := g.GP32()
	scale := vector()
	g.MOVWQZX(op.Mem{Base: words}, word)
	g.ADDQ(op.U8(2), words)
	// The word's low bits number its table.
	g.MOVQ(address("tableMask"), table)
	g.ANDQ(word, table)
	g.XORQ(table, word)
	if op.IsRegister(tableSize) {
		g.IMULQ(tableSize, table)
	} else {
		g.IMUL3Q(tableSize, table, table)
	}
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

	g.Label(name + "Values")
	body(x, table, scale)
	g.ADDQ(op.U32(4*stride), x)
	g.CMPQ(x, stop)
	g.JCC(op.LabelRef(name + "Done"))
	g.SUBQ(op.U8(stride), left)
	g.JGT(op.LabelRef(name + "Values"))
	g.MOVQ(address("block"), left)
	g.JMP(op.LabelRef(name + "Block"))
	g.Label(name + "Done")
}
