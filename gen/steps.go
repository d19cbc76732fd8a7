package main

import "github.com/mmcloughlin/avo/reg"

// meanSteps computes inv = 1/after and step = (lever/before)·(w·inv).
func meanSteps() {
	begin("MeanSteps", "func(step, inv, lever, w, before, after []float64)", needsMultiple(vectorBytes/8))
	step := pointer("step")
	inv := pointer("inv")
	lever := pointer("lever")
	w := pointer("w")
	before := pointer("before")
	after := pointer("after")
	one := loaded(constant("one", 1))
	loop("next", length("step"), vectorBytes/8, func(i reg.Register) {
		share, distance := vector(), loaded(at(lever, i))
		g.VDIVPD(at(after, i), one, share)
		g.VDIVPD(at(before, i), distance, distance)
		g.VMOVUPD(share, at(inv, i))
		g.VMULPD(at(w, i), share, share)
		g.VMULPD(share, distance, distance)
		g.VMOVUPD(distance, at(step, i))
	})
	end()
}
