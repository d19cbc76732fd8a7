package main

import (
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	// gridBatch values share one word of flags.
	gridBatch = 32
	// prefetchBytes is how far ahead the input is requested from memory.
	prefetchBytes = 2048

	gridParams = "keep uint64, scale, origin float64, buckets uint32"
	gridDoc    = "needs a positive multiple of 32 values."
)

// grid maps a value v to the bucket floor((v&keep)·scale) − origin.
type grid struct {
	element
	x                            reg.Register
	keep, scale, origin, buckets reg.VecVirtual
}

func loadGrid(e element) grid {
	buckets := g.YMM()
	g.VBROADCASTSS(address("buckets"), buckets)
	return grid{e, pointer("x"), broadcast(address("keep")), broadcast(address("scale")), broadcast(address("origin")), buckets}
}

// position returns values i+offset … i+offset+3 in units of buckets, and the
// floor of that.
func (r grid) position(i reg.Register, offset int) (position, floor reg.VecVirtual) {
	src := op.Mem{Base: r.x, Index: i, Scale: uint8(r.size), Disp: offset * r.size}
	if src.Disp%64 == 0 {
		g.PREFETCHT0(src.Offset(prefetchBytes))
	}
	position, floor = g.YMM(), g.YMM()
	if r.size == 4 {
		g.VCVTPS2PD(src, position)
		g.VANDPD(position, r.keep, position)
	} else {
		g.VANDPD(src, r.keep, position)
	}
	g.VMULPD(r.scale, position, position)
	const down = op.U8(0b1001)
	g.VROUNDPD(down, position, floor)
	return position, floor
}

// indexes converts four bucket numbers to 32 bits. NaN and what does not fit
// become 2³¹, so an unsigned minimum sends all strays to the spare last bucket.
func indexes(bucket reg.VecVirtual) reg.VecVirtual {
	v := g.YMM()
	g.VCVTTPD2DQY(bucket, v.AsX())
	return v
}
