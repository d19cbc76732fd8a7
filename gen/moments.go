package main

import (
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// prefixMoments makes the terms of four points at once. It then adds them in order, with a point's weight and moment
// in the two lanes of one register.
func prefixMoments() {
	begin("PrefixMoments", "func(weight, moment, squares, x, w []float64, "+
		"centre, scale, weightScale, bias float64, state *[5]float64)", "needs a positive multiple of 4 points.")
	weight, moment := pointer("weight"), pointer("moment")
	squares, state := pointer("squares"), integer("state")
	x, w := pointer("x"), pointer("w")
	centre, bias := broadcast(address("centre")), broadcast(address("bias"))
	scale, weightScale := broadcast(address("scale")), broadcast(address("weightScale"))
	high, low := g.XMM(), g.XMM()
	square := g.XMM()
	g.VMOVUPD(op.Mem{Base: state}, high)
	g.VMOVUPD(op.Mem{Base: state, Disp: 16}, low)
	g.VMOVSD(op.Mem{Base: state, Disp: 32}, square)

	loop("points", length("x"), 4, func(i reg.Register) {
		y, mass := loaded(at(x, i)), g.YMM()
		term, even := g.YMM(), g.YMM()
		g.VSUBPD(centre, y, y)
		g.VMULPD(scale, y, y)
		g.VMULPD(at(w, i), weightScale, mass)
		g.VMULPD(y, mass, term)
		g.VMULPD(y, term, y)
		g.VMOVUPD(y, at(squares, i))
		g.VUNPCKLPD(term, mass, even)
		g.VUNPCKHPD(term, mass, mass)
		for point := range 4 {
			pair, next := []reg.VecVirtual{even, mass}[point%2], g.XMM()
			if point >= 2 {
				g.VEXTRACTF128(op.U8(1), pair, pair.AsX())
			}
			lost := g.XMM()
			g.VADDPD(pair.AsX(), high, next)
			g.VSUBPD(high, next, lost)
			g.VSUBPD(lost, pair.AsX(), lost)
			g.VADDPD(lost, low, low)
			g.VMOVAPD(next, high)
			g.VSUBPD(bias.AsX(), next, next)
			g.VADDPD(low, next, next)
			g.VMOVLPD(next, at(weight, i).Offset(8*point))
			g.VMOVHPD(next, at(moment, i).Offset(8*point))
			g.VADDSD(at(squares, i).Offset(8*point), square, square)
			g.VMOVSD(square, at(squares, i).Offset(8*point))
		}
	})
	g.VMOVUPD(high, op.Mem{Base: state})
	g.VMOVUPD(low, op.Mem{Base: state, Disp: 16})
	g.VMOVSD(square, op.Mem{Base: state, Disp: 32})
	end()
}
