package main

import (
	"fmt"

	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// This file lets one program serve both widths of vector.

// vectorBytes is the size of the vectors that the helpers make.
var vectorBytes = 32

// widened returns a program that runs the given ones with the vectors of AVX-512.
func widened(programs ...func()) func() {
	return func() {
		for _, program := range programs {
			atWidth(64, program)
		}
	}
}

func atWidth(size int, emit func()) {
	was := vectorBytes
	vectorBytes = size
	emit()
	vectorBytes = was
}

func isWide() bool { return vectorBytes == 64 }

// byWidth chooses between what AVX2 and AVX-512 need.
func byWidth[T any](avx2, avx512 T) T {
	if isWide() {
		return avx512
	}
	return avx2
}

func vector() reg.VecVirtual { return byWidth(g.YMM, g.ZMM)() }

// comparison returns a register for the result of a comparison, which in AVX-512 is a mask.
func comparison() reg.Register {
	if isWide() {
		return g.K()
	}
	return g.YMM()
}

// sized names data whose length depends on the width.
func sized(name string) string { return name + byWidth("", "Wide") }

// needsMultiple is the doc of a kernel that takes whole steps of so many values.
func needsMultiple(step int) string {
	return fmt.Sprintf("needs a positive multiple of %d values.", step)
}

func and(a, b, dst op.Op) {
	if isWide() {
		g.VPANDD(a, b, dst)
	} else {
		g.VPAND(a, b, dst)
	}
}

func or(a, b, dst op.Op) {
	if isWide() {
		g.VPORD(a, b, dst)
	} else {
		g.VPOR(a, b, dst)
	}
}

// repeated fills a vector with copies of the size bytes at src, a power of two from 4.
func repeated(src op.Mem, size int) reg.VecVirtual {
	v := vector()
	switch {
	case size == vectorBytes:
		g.VMOVUPS(src, v)
	case size == 4:
		g.VBROADCASTSS(src, v)
	case size == 8:
		g.VBROADCASTSD(src, v)
	case size == 32:
		g.VBROADCASTF32X8(src, v)
	case isWide():
		g.VBROADCASTF32X4(src, v)
	default:
		g.VBROADCASTF128(src, v)
	}
	return v
}

// upperHalf returns the upper 32 bytes of a vector of AVX-512.
func upperHalf(v reg.VecVirtual) reg.VecVirtual {
	upper := g.YMM()
	g.VEXTRACTF64X4(op.U8(1), v, upper)
	return upper
}

// foldToSixteenBytes combines the halves of v until 16 bytes are left, and returns those.
func foldToSixteenBytes(v reg.VecVirtual, combine func(...op.Op)) reg.Register {
	upper := g.XMM()
	if v.Size() == 64 {
		combine(upperHalf(v), v.AsY(), v.AsY())
	}
	if isWide() {
		g.VEXTRACTF32X4(op.U8(1), v.AsY(), upper) // unlike AVX2's, it reaches all 32 registers
	} else {
		g.VEXTRACTF128(op.U8(1), v, upper)
	}
	combine(upper, v.AsX(), v.AsX())
	return v.AsX()
}

// firstLanes returns a mask of AVX-512 for the first count lanes, at most 16.
func firstLanes(count reg.Register) reg.OpmaskVirtual {
	bits, mask := immediate(0xffff), g.K()
	g.BZHIQ(count, bits, bits)
	g.KMOVW(bits.As32(), mask)
	return mask
}
