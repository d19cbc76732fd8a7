package main

import (
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func runningSums() {
	runningSum("PrefixSum", false, false)
	runningSum("WeightedPrefixSum", true, false)
	runningSum("SuffixSum", false, true)
	runningSum("WeightedSuffixSum", true, true)
}

// runningSum is a Hillis–Steele scan of four values in a register, to which it then adds the
// carry. Only one addition in four lies on the loop's critical path.
func runningSum(name string, weighted, backward bool) {
	inputs := "x"
	if weighted {
		inputs = "x, w"
	}
	begin(name, "func(dst, "+inputs+" []float64, carry float64)", "needs a positive multiple of 4 values.")
	dst := pointer("dst")
	x := pointer("x")
	n := length("dst")
	var w reg.Register
	if weighted {
		w = pointer("w")
	}
	carry, zero := broadcast(address("carry")), zeroVector()

	step := func(i reg.Register) {
		v := loaded(at(x, i))
		if weighted {
			g.VMULPD(at(w, i), v, v)
		}
		total := scanFour(v, zero, backward)
		g.VADDPD(carry, v, v)
		g.VMOVUPD(v, at(dst, i))
		g.VADDPD(total, carry, carry)
	}
	if backward {
		g.SUBQ(op.U8(4), n)
		g.Label("next")
		step(n)
		g.SUBQ(op.U8(4), n)
		g.JGE(op.LabelRef("next"))
	} else {
		loop("next", n, 4, step)
	}
	end()
}

// scanFour turns a, b, c, d into a, a+b, (a+b)+c, (a+b)+(c+d), or the mirror
// image, and returns the last of these in every lane.
func scanFour(v, zero reg.VecVirtual, backward bool) reg.VecVirtual {
	pairs := g.YMM()
	swapped := g.YMM()
	total := g.YMM()
	g.VPERMILPD(op.U8(0b0101), v, pairs)
	g.VADDPD(v, pairs, pairs)
	g.VPERM2F128(op.U8(1), pairs, pairs, swapped)
	g.VADDPD(swapped, pairs, total)
	secondOfPair, secondPair := op.U8(0b1010), op.U8(0b1100)
	if backward {
		secondOfPair, secondPair = 0b0101, 0b0011
	}
	g.VBLENDPD(secondOfPair, pairs, v, v)
	g.VBLENDPD(secondPair, swapped, zero, swapped)
	g.VADDPD(swapped, v, v)
	return total
}
