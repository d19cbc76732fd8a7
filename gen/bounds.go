package main

import "github.com/mmcloughlin/avo/reg"

// bounds keeps two vectors of each kind, to hide the latency of the comparisons.
// A NaN leaves them as they were.
func bounds() {
	step := 2 * vectorBytes / 8
	begin("Bounds", "func(x []float64, low, high float64) (least, greatest float64)", needsMultiple(step))
	x := pointer("x")
	low := [2]reg.VecVirtual{broadcast(address("low")), broadcast(address("low"))}
	high := [2]reg.VecVirtual{broadcast(address("high")), broadcast(address("high"))}
	loop("next", length("x"), step, func(i reg.Register) {
		for h := range low {
			v := loaded(at(x, i).Offset(vectorBytes * h))
			g.VMINPD(low[h], v, low[h])
			g.VMAXPD(high[h], v, high[h])
		}
	})
	g.VMINPD(low[1], low[0], low[0])
	g.VMAXPD(high[1], high[0], high[0])
	least, greatest := leastLane(low[0]), acrossLanes(high[0], g.VMAXPD)
	g.VZEROUPPER()
	g.Store(least.AsX(), g.Return("least"))
	g.Store(greatest.AsX(), g.Return("greatest"))
	g.RET()
}
