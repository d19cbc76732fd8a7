package main

import op "github.com/mmcloughlin/avo/operand"

// prefetch uses no vector, so it returns without clearing any.
func prefetch() {
	begin("Prefetch", "func(addresses *[3]*byte)", "starts to bring each address into the cache.")
	list := integer("addresses")
	for i := range 3 {
		address := g.GP64()
		g.MOVQ(op.Mem{Base: list, Disp: 8 * i}, address)
		g.PREFETCHT0(op.Mem{Base: address})
	}
	g.RET()
}
