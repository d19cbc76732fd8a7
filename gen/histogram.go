package main

import (
	"math"

	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func histograms() {
	for _, e := range []element{float32s, float64s} {
		histogram(e, false)
		histogram(e, true)
	}
}

// histogram works in two stages, vector then scalar, joined by the stack: the
// addresses of a batch are then known before its updates start.
func histogram(e element, weighted bool) {
	name, weights := "Histogram"+e.suffix, ""
	if weighted {
		name, weights = "Weighted"+name, "w []float64, "
	}
	begin(name, "func(sums [][2]float64, strays []uint32, squares *[4]float64, x []"+e.goType+", "+weights+gridParams+")", gridDoc)
	g.Attributes(0)
	r, sums, strays := loadGrid(e), pointer("sums"), pointer("strays")
	var w reg.Register
	if weighted {
		w = pointer("w")
	}
	squaresAt := op.Mem{Base: g.Load(g.Param("squares"), g.GP64())}
	squares, zero, one, limit := loaded(squaresAt), zeroVector(), loaded(constant("one", 1)), g.YMM()
	g.VCVTDQ2PD(r.buckets.AsX(), limit)

	// Room for the batch's pairs and indexes, aligned to 32 bytes.
	scratch := g.GP64()
	g.LEAQ(g.AllocLocal(20*gridBatch+32).Offset(31), scratch)
	g.ANDQ(op.I8(-32), scratch)
	pairs, slots := op.Mem{Base: scratch}, op.Mem{Base: scratch, Disp: 16 * gridBatch}

	loop("next", length("x"), gridBatch, func(i reg.Register) {
		flags := zeroed()
		for v := 0; v < gridBatch; v += 4 {
			fraction, bucket := r.position(i, v)
			g.VSUBPD(bucket, fraction, fraction)
			g.VSUBPD(r.origin, bucket, bucket)
			inside := within(bucket, zero, limit)
			weight, moment := one, fraction
			if weighted {
				src := at(w, i).Offset(8 * v)
				if v%8 == 0 {
					g.PREFETCHT0(src.Offset(prefetchBytes))
				}
				weight, moment = loaded(src), g.YMM()
				g.VANDPD(within(weight, zero, constant("infinity", math.Inf(1))), inside, inside)
				g.VANDPD(inside, weight, weight)
			}
			g.VANDPD(inside, fraction, fraction)
			if weighted {
				g.VMULPD(weight, fraction, moment)
			}
			bits := g.GP32()
			g.VMOVMSKPD(inside, bits)
			g.SHLL(op.U8(v), bits)
			g.ORL(bits, flags.As32())

			slot, t := indexes(bucket).AsX(), g.YMM()
			g.VPMINUD(r.buckets.AsX(), slot, slot)
			g.VMOVDQA(slot, slots.Offset(4*v))
			g.VUNPCKLPD(moment, weight, t)
			g.VMOVAPD(t, pairs.Offset(16*v))
			g.VUNPCKHPD(moment, weight, t)
			g.VMOVAPD(t, pairs.Offset(16*v+32))
			g.VMULPD(moment, fraction, t)
			g.VADDPD(t, squares, squares)
		}
		g.NOTL(flags.As32())
		g.MOVL(flags.As32(), op.Mem{Base: strays})
		g.ADDQ(op.U8(4), strays)
		addPairs(sums, pairs, slots)
	})
	g.VMOVUPD(squares, squaresAt)
	end()
}

// within marks the lanes with low ≤ v < high.
func within(v, low reg.VecVirtual, high op.Op) reg.VecVirtual {
	above, below := g.YMM(), g.YMM()
	g.VCMPPD(atLeast, low, v, above)
	g.VCMPPD(less, high, v, below)
	g.VANDPD(above, below, below)
	return below
}

// addPairs adds a batch to its buckets in the order of the input.
func addPairs(sums reg.Register, pairs, slots op.Mem) {
	unpacked := [4]int{0, 2, 1, 3}
	for v := range gridBatch {
		slot, pair := g.GP64(), g.XMM()
		g.MOVL(slots.Offset(4*v), slot.As32())
		g.ADDQ(slot, slot)
		g.VMOVAPD(pairs.Offset(16*(v&^3+unpacked[v&3])), pair)
		g.VADDPD(at(sums, slot), pair, pair)
		g.VMOVUPD(pair, at(sums, slot))
	}
}
