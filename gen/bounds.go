package main

import (
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// bounds keeps two vectors of each kind, to hide the latency of the comparisons.
// A NaN leaves them as they were.
func bounds() {
	begin("Bounds", "func(x []float64, low, high float64) (least, greatest float64)",
		"needs a positive multiple of 8 values.")
	x := pointer("x")
	low := [2]reg.VecVirtual{broadcast(address("low")), broadcast(address("low"))}
	high := [2]reg.VecVirtual{broadcast(address("high")), broadcast(address("high"))}
	loop("next", length("x"), 8, func(i reg.Register) {
		for h := range low {
			v := loaded(at(x, i).Offset(32 * h))
			g.VMINPD(low[h], v, low[h])
			g.VMAXPD(high[h], v, high[h])
		}
	})
	g.VMINPD(low[1], low[0], low[0])
	g.VMAXPD(high[1], high[0], high[0])
	least, greatest := leastLane(low[0]), acrossLanes(high[0], func(a, b, dst op.Op) { g.VMAXPD(a, b, dst) })
	g.VZEROUPPER()
	g.Store(least.AsX(), g.Return("least"))
	g.Store(greatest.AsX(), g.Return("greatest"))
	g.RET()
}
