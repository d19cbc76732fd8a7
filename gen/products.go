package main

import (
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// sumProducts keeps a strip of sums in registers while the terms go by. A short strip costs as much a term as a long
// one, so there is a strip for each length.
func sumProducts() {
	begin("SumProducts", "func(dst, x, y []float64, terms [][2]uint32) int",
		"needs a term and a multiple of 4 sums. It returns how many are done: all, or none if a term is out of range.")
	const mostVectors = 8
	var all []strip
	for count := mostVectors; count > 0; count-- {
		all = append(all, strip{float64s, count, 32})
	}
	sums := length("dst")
	lastX, lastY := length("x"), length("y")
	g.SUBQ(sums, lastX)
	g.SUBQ(sums, lastY)
	eachStrip(all, byteLength("dst", float64s), func(label string, s strip, offset reg.Register) {
		dst := pointer("dst")
		x, y := pointer("x"), pointer("y")
		for _, base := range []reg.Register{dst, x, y} {
			g.ADDQ(offset, base)
		}
		held, terms := s.load(op.Mem{Base: dst}), pointer("terms")
		loop(label+"Term", length("terms"), 1, func(t reg.Register) {
			left := factorAt(at(terms, t), x, lastX)
			right := factorAt(at(terms, t).Offset(4), y, lastY)
			for i, sum := range held {
				term := loaded(left.Offset(i * s.size))
				g.VMULPD(right.Offset(i*s.size), term, term)
				g.VADDPD(term, sum, sum)
			}
		})
		s.store(held, op.Mem{Base: dst})
	})
	g.Store(length("dst"), g.ReturnIndex(0))
	end()

	g.Label("outside") // met in the first strip, before anything is stored
	g.Store(zeroed(), g.ReturnIndex(0))
	end()
}

// factorAt reads the start of a factor, checks it against the last that is allowed, and returns its place.
func factorAt(start op.Mem, base, last reg.Register) op.Mem {
	index := g.GP64()
	g.MOVL(start, index.As32())
	g.CMPQ(index, last)
	g.JGT(op.LabelRef("outside"))
	return at(base, index)
}
