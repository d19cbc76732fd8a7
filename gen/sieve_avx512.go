package main

import (
	"fmt"

	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func wideSieves() {
	for _, e := range []element{float32s, float64s} {
		wideSieve(e)
	}
}

// wideGrid is grid in 512 bits. With an unsigned minimum of 64 bits, a value's bucket and fraction
// stay in one lane, and nothing is interleaved.
type wideGrid struct {
	element
	x                          reg.Register
	keep, lift, first, buckets reg.VecVirtual
}

func loadWideGrid(e element) wideGrid {
	highHalf := func(param string) reg.VecVirtual {
		v := g.ZMM()
		g.VBROADCASTSS(address(param), v)
		g.VPSLLQ(op.U8(32), v, v)
		return v
	}
	keep, lift := eightLanes(address("keep")), eightLanes(address("lift"))
	return wideGrid{e, pointer("x"), keep, lift, highHalf("first"), highHalf("buckets")}
}

// eightLanes fills a vector of 512 bits with the 8 bytes at src.
func eightLanes(src op.Mem) reg.VecVirtual {
	v := g.ZMM()
	g.VPBROADCASTQ(src, v)
	return v
}

// positions returns values i+offset … i+offset+7 as a bucket above a fraction. All that is off the
// grid is the spare bucket, with a fraction of 0.
func (r wideGrid) positions(i reg.Register, offset int) reg.VecVirtual {
	src, v := op.Mem{Base: r.x, Index: i, Scale: uint8(r.size), Disp: offset * r.size}, g.ZMM()
	if src.Disp%64 == 0 {
		g.PREFETCHT0(src.Offset(prefetchBytes))
	}
	if r.size == 4 {
		g.VCVTPS2PD(src, v)
		g.VANDPD(v, r.keep, v)
	} else {
		g.VANDPD(src, r.keep, v)
	}
	g.VADDPD(r.lift, v, v)
	g.VPSUBQ(r.first, v, v)
	g.VPMINUQ(r.buckets, v, v)
	return v
}

// wideSieve is sieve, but writes the indexes of the values that pass, by compressing them. It may
// write 16 more.
func wideSieve(e element) {
	begin("Sieve"+e.suffix, fmt.Sprintf("func(indexes []uint16, %s) (count int)", sieveParams(e)), gridDoc)
	r := loadWideGrid(e)
	indexes, count := pointer("indexes"), zeroed()
	tables := op.Mem{Base: integer("tables")}
	sixteen := func(src op.Mem) reg.VecVirtual {
		v := g.ZMM()
		g.VBROADCASTSS(src, v)
		return v
	}
	var words, shifts [2]reg.VecVirtual
	for t, param := range []string{"coarse", "fine"} {
		words[t], shifts[t] = g.ZMM(), sixteen(address(param))
		g.VBROADCASTI64X4(tables.Offset(32*t), words[t])
	}
	next, odd := g.ZMM(), g.ZMM()
	g.VMOVDQU32(dwords("laneNumbers", 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15), next)
	g.VMOVDQU32(dwords("oddLanes", 1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31), odd)
	step := sixteen(dwords("sixteen", 16, 16))
	loop("next", length("x"), 16, func(i reg.Register) {
		slots := r.positions(i, 0)
		g.VPERMT2D(r.positions(i, 8), odd, slots)
		var bits [2]reg.VecVirtual
		for t := range bits {
			key := g.ZMM()
			bits[t] = g.ZMM()
			g.VPSRLVD(shifts[t], slots, key)
			g.VPERMD(words[t], key, bits[t])
			g.VPSRLD(op.U8(3), key, key)
			g.VPROLVD(key, bits[t], bits[t])
		}
		passed, mask := g.K(), g.GP64()
		g.VPANDD(bits[0], bits[1], bits[0])
		g.VPMOVD2M(bits[0], passed)
		g.VPCOMPRESSD(next, passed, slots)
		g.VPMOVDW(slots, slots.AsY())
		g.VMOVDQU16(slots.AsY(), op.Mem{Base: indexes, Index: count, Scale: 2})
		g.KMOVW(passed, mask.As32())
		g.POPCNTL(mask.As32(), mask.As32())
		g.ADDQ(mask, count)
		g.VPADDD(step, next, next)
	})
	g.Store(count, g.Return("count"))
	end()
}
