package main

import (
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func blockSteps() {
	extremeBits()
	normalize()
	nearestLevels("NearestLevels", false)
	nearestLevels("WeightedNearestLevels", true)
}

// extremeBits rotates the sign to the lowest bit, so that magnitudes order as integers.
func extremeBits() {
	begin("ExtremeBits", "func(x []float32) uint32", needsMultiple(vectorBytes/4))
	x, greatest := pointer("x"), zeroVector()
	loop("next", length("x"), vectorBytes/4, func(i reg.Register) {
		v, sign := loaded(at32(x, i)), vector()
		g.VPSRLD(op.U8(31), v, sign)
		g.VPADDD(v, v, v)
		or(sign, v, v)
		g.VPMAXUD(v, greatest, greatest)
	})
	bits := g.GP32()
	g.VMOVD(foldLanes(greatest, g.VPMAXUD), bits)
	g.Store(bits, g.ReturnIndex(0))
	end()
}

// narrowed packs eight 32-bit lanes into the low half of v as 16-bit ones.
func narrowed(v reg.VecVirtual) reg.Register {
	high := g.XMM()
	g.VEXTRACTI128(op.U8(1), v, high)
	g.VPACKUSDW(high, v.AsX(), v.AsX())
	return v.AsX()
}

// normalize divides, and rounds each quotient to a cell. It clamps before it converts.
func normalize() {
	begin("Normalize", "func(u []float32, cells []uint16, x []float32, by, scale, middle, last float32)",
		needsMultiple(vectorBytes/4))
	u := pointer("u")
	cells := pointer("cells")
	x := pointer("x")
	by := broadcast32("by")
	scale := broadcast32("scale")
	middle := broadcast32("middle")
	last := broadcast32("last")
	zero := zeroVector()
	loop("next", length("x"), vectorBytes/4, func(i reg.Register) {
		v := loaded(at32(x, i))
		g.VDIVPS(by, v, v)
		g.VMOVUPS(v, at32(u, i))
		g.VMULPS(scale, v, v)
		g.VADDPS(middle, v, v)
		g.VMAXPS(zero, v, v) // also NaN becomes 0
		g.VMINPS(last, v, v)
		g.VCVTTPS2DQ(v, v)
		place := op.Mem{Base: cells, Index: i, Scale: 2}
		if isWide() {
			g.VPMOVDW(v, place)
		} else {
			g.VMOVDQU(narrowed(v), place)
		}
	})
	end()
}

// nearestLevels walks a vector of values down a tree whose nodes of depth d start at
// index 2^d. The nodes of depth bits are the levels.
func nearestLevels(name string, weighted bool) {
	inputs := "u"
	if weighted {
		inputs = "u, w"
	}
	begin(name, "func(codes []uint8, "+inputs+", tree []float32, bits int, by float32) (cross, square float32)",
		needsMultiple(vectorBytes/4))
	codes := pointer("codes")
	u := pointer("u")
	tree := pointer("tree")
	bits := integer("bits")
	var w reg.Register
	if weighted {
		w = pointer("w")
	}
	by := broadcast32("by")
	var cross, square reg.VecVirtual
	atWidth(32, func() { cross, square = zeroVector(), zeroVector() })
	loop("next", length("u"), vectorBytes/4, func(i reg.Register) {
		v := vector()
		code := zeroVector()
		node := vector()
		g.VMULPS(at32(u, i), by, v)
		g.VBROADCASTSS(op.Mem{Base: tree, Disp: 4}, node)
		for depth := 1; depth <= 8; depth++ {
			right := comparison()
			g.VCMPPS(less, v, node, right)
			g.VPADDD(code, code, code)
			if isWide() {
				g.VPORD(equalDwords("bit0", 1), code, right, code)
			} else {
				g.VPSUBD(right, code, code)
			}
			fetchNode(node, code, op.Mem{Base: tree, Disp: 4 << depth}, depth)
			g.CMPQ(bits, op.U8(depth))
			g.JEQ(op.LabelRef("leaf"))
		}
		g.Label("leaf")
		storeBytes(code, op.Mem{Base: codes, Index: i, Scale: 1})
		factor := node
		if weighted {
			factor = vector()
			g.VMULPS(at32(w, i), node, factor)
		}
		g.VMULPS(at32(u, i), factor, v)
		addToEightLanes(v, cross)
		g.VMULPS(node, factor, v)
		addToEightLanes(v, square)
	})
	g.Store(foldLanes(cross, g.VADDPS), g.ReturnIndex(0))
	g.Store(foldLanes(square, g.VADDPS), g.ReturnIndex(1))
	end()
}

// storeBytes stores 32-bit lanes that are below 256 as bytes.
func storeBytes(v reg.VecVirtual, dst op.Mem) {
	if isWide() {
		g.VPMOVDB(v, dst)
		return
	}
	words := narrowed(v)
	g.VPACKUSWB(words, words, words)
	g.VMOVQ(words, dst)
}

// addToEightLanes adds eight terms at a time, in order.
func addToEightLanes(terms, sums reg.VecVirtual) {
	g.VADDPS(terms.AsY(), sums, sums)
	if isWide() {
		g.VADDPS(upperHalf(terms), sums, sums)
	}
}

// fetchNode sets dst to the nodes that code numbers, in the quickest way for their count.
func fetchNode(dst, code reg.VecVirtual, nodes op.Mem, depth int) {
	switch {
	case isWide():
		g.VMOVAPS(permuted([]reg.VecVirtual{code}, nodes, depth)[0], dst)
	case depth <= 2:
		g.VBROADCASTF128(nodes, dst)
		g.VPERMILPS(code, dst, dst)
	case depth == 3:
		g.VPERMPS(nodes, code, dst)
	case depth == 4:
		high, top := g.YMM(), g.YMM()
		g.VPERMPS(nodes, code, dst)
		g.VPERMPS(nodes.Offset(32), code, high)
		g.VPSLLD(op.U8(28), code, top) // a code's top bit becomes the sign, which the blend reads
		g.VBLENDVPS(top, high, dst, dst)
	default:
		g.VGATHERDPS(allOnes(), nodes.Idx(code, 4), dst)
	}
}

// squaredError widens four values at a time, and leaves its lanes for the caller to fold.
func squaredError() {
	begin("SquaredError", "func(sums *[2][4]float64, x, y []float32)", "needs a positive multiple of 4 values.")
	x := pointer("x")
	y := pointer("y")
	miss := zeroVector()
	total := zeroVector()
	loop("next", length("x"), 4, func(i reg.Register) {
		wanted, got := g.YMM(), g.YMM()
		g.VCVTPS2PD(at32(x, i), wanted)
		g.VCVTPS2PD(at32(y, i), got)
		g.VSUBPD(got, wanted, got)
		g.VMULPD(got, got, got)
		g.VMULPD(wanted, wanted, wanted)
		g.VADDPD(got, miss, miss)
		g.VADDPD(wanted, total, total)
	})
	sums := op.Mem{Base: integer("sums")}
	g.VMOVUPD(miss, sums)
	g.VMOVUPD(total, sums.Offset(32))
	end()
}
