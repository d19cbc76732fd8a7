package main

import (
	"math"

	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func histograms() {
	for _, e := range []element{float32s, float64s} {
		count(e)
		histogram(e)
	}
}

// histogram adds weight and weight·fraction to each value's bucket, in the same
// two stages as count.
func histogram(e element) {
	inputs := "x []" + e.goType + ", w []float64, " + gridParams
	begin("Histogram"+e.suffix, "func(sums [][2]float64, strays []uint32, squares *[4]float64, "+inputs+")", gridDoc)
	r := loadGrid(e)
	sums := pointer("sums")
	strays := pointer("strays")
	w := pointer("w")
	pairs := scratch((16 + 4) * gridBatch) // a pair of weight and moment, and a slot, for each value
	slots, squaresAt := pairs.Offset(16*gridBatch), op.Mem{Base: g.Load(g.Param("squares"), g.GP64())}
	// Under the exponent of 2²⁰, a low half counts in units of 2⁻³².
	squares := loaded(squaresAt)
	zero := zeroVector()
	exponent := halves("fractionExponent", math.Float64bits(0x1p20)>>32)

	loop("next", length("x"), gridBatch, func(i reg.Register) {
		flags := g.GP32()
		for v := 0; v < gridBatch; v += 8 {
			src := at(w, i).Offset(8 * v)
			g.PREFETCHT0(src.Offset(prefetchBytes))
			fixed, weights := r.lifted(i, v), [2]reg.VecVirtual{loaded(src), loaded(src.Offset(32))}
			buckets, fractions := r.slots(fixed), shuffled(lowHalves, fixed)

			// An unusable weight goes to the spare bucket too.
			stray := shuffled(highHalves, [2]reg.VecVirtual{usable(weights[0], zero), usable(weights[1], zero)})
			g.VPANDN(r.buckets, stray, stray)
			g.VPMAXUD(stray, buckets, buckets)
			g.VMOVDQA(buckets, slots.Offset(4*v))
			g.VPCMPEQD(r.buckets, buckets, stray)
			addFlags(flags, stray, v)

			leftOut := paired(stray, stray)
			for h, fraction := range paired(fractions, exponent) {
				moment, t := g.YMM(), g.YMM()
				g.VSUBPD(constant("fractionBias", 0x1p20), fraction, fraction)
				g.VMULPD(weights[h], fraction, moment)
				g.VUNPCKLPD(moment, weights[h], t)
				g.VMOVAPD(t, pairs.Offset(16*(v+4*h)))
				g.VUNPCKHPD(moment, weights[h], t)
				g.VMOVAPD(t, pairs.Offset(16*(v+4*h)+32))
				g.VMULPD(moment, fraction, t)
				g.VANDNPD(t, leftOut[h], t)
				g.VADDPD(t, squares, squares)
			}
		}
		storeFlags(flags, strays)
		addPairs(sums, pairs, slots)
	})
	g.VMOVUPD(squares, squaresAt)
	end()
}

// usable marks the weights that are finite and not negative.
func usable(w, zero reg.VecVirtual) reg.VecVirtual {
	above, below := g.YMM(), g.YMM()
	g.VCMPPD(atLeast, zero, w, above)
	g.VCMPPD(less, constant("infinity", math.Inf(1)), w, below)
	g.VANDPD(above, below, below)
	return below
}

// addPairs adds a batch to its buckets in the order of the input.
func addPairs(sums reg.Register, pairs, slots op.Mem) {
	unpacked := [4]int{0, 2, 1, 3} // where the unpacking put each of four pairs
	for v := range gridBatch {
		slot, pair := g.GP64(), g.XMM()
		g.MOVL(slots.Offset(4*(v&^7+interleaved[v&7])), slot.As32())
		g.ADDQ(slot, slot)
		g.VMOVAPD(pairs.Offset(16*(v&^3+unpacked[v&3])), pair)
		g.VADDPD(at(sums, slot), pair, pair)
		g.VMOVUPD(pair, at(sums, slot))
	}
}
