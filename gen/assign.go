package main

import (
	"fmt"

	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// assignVectors is how many vectors of values advance together, to hide the
// latency of a gather.
const assignVectors = 4

// longestCount is the most thresholds that are cheaper to count than to bisect. It is tuned: a
// count compares with every threshold, and a bisection pays for a gather at each step.
const longestCount = 40

// lanes holds the instructions that depend on the width of a value.
type lanes struct {
	element
	broadcast, broadcastInt func(src, dst op.Op)
	compare, add, subtract  func(...op.Op)
	gather                  func(op.Op, op.Op, op.Op) // AVX2 takes its mask first, and AVX-512 second
}

func assignments() {
	narrow := lanes{
		float32s,
		func(src, dst op.Op) { g.VBROADCASTSS(src, dst) },
		func(src, dst op.Op) { g.VPBROADCASTD(src, dst) },
		g.VCMPPS, g.VPADDD, g.VPSUBD, g.VGATHERDPS,
	}
	wide := lanes{
		float64s,
		func(src, dst op.Op) { g.VBROADCASTSD(src, dst) },
		func(src, dst op.Op) { g.VPBROADCASTQ(src, dst) },
		g.VCMPPD, g.VPADDQ, g.VPSUBQ, g.VGATHERQPD,
	}
	for _, l := range []lanes{narrow, wide} {
		l.assign(8)
		l.assign(16)
	}
}

// assign gives each value the number of thresholds below it.
func (l lanes) assign(codeBits int) {
	batch := assignVectors * vectorBytes / l.size
	begin(fmt.Sprintf("Assign%sTo%d", l.suffix, codeBits),
		fmt.Sprintf("func(dst []uint%d, x, thresholds []%s)", codeBits, l.goType),
		fmt.Sprintf("needs a threshold and a positive multiple of %d values.", batch))
	dst := pointer("dst")
	x := pointer("x")
	thresholds := pointer("thresholds")
	count := length("thresholds")
	loop("next", length("x"), batch, func(i reg.Register) {
		var values, codes [assignVectors]reg.VecVirtual
		for v := range values {
			src := op.Mem{Base: x, Index: i, Scale: uint8(l.size), Disp: vectorBytes * v}
			if src.Disp%64 == 0 { // once a cache line
				g.PREFETCHT0(src.Offset(prefetchBytes))
			}
			values[v], codes[v] = loaded(src), zeroVector()
		}
		g.CMPQ(count, op.U8(longestCount))
		g.JGT(op.LabelRef("many"))
		l.count(codes, values, thresholds, count)
		g.JMP(op.LabelRef("store"))
		g.Label("many")
		l.bisect(codes, values, thresholds, count)
		g.Label("store")
		byWidth(l.store, l.storeTruncated)(op.Mem{Base: dst, Index: i, Scale: uint8(codeBits / 8)}, codes)
	})
	end()
}

// count is a linear search. A true comparison is −1, so subtracting it adds one.
// AVX-512 subtracts −1 under a mask.
func (l lanes) count(codes, values [assignVectors]reg.VecVirtual, thresholds, count reg.Register) {
	var minusOne reg.VecVirtual
	if isWide() {
		minusOne = allOnes()
	}
	loop("count", count, 1, func(t reg.Register) {
		threshold := vector()
		l.broadcast(op.Mem{Base: thresholds, Index: t, Scale: uint8(l.size)}, threshold)
		for v := range values {
			below := comparison()
			l.compare(less, values[v], threshold, below)
			if isWide() {
				l.subtract(minusOne, codes[v], below, codes[v])
			} else {
				l.subtract(below, codes[v], codes[v])
			}
		}
	})
}

// bisect is a branchless binary search. It keeps the answer within code..code+span-1 and halves span.
func (l lanes) bisect(codes, values [assignVectors]reg.VecVirtual, thresholds, count reg.Register) {
	span := g.GP64()
	half := g.GP64()
	probe := g.GP64()
	g.LEAQ(op.Mem{Base: count, Disp: 1}, span)
	g.Label("halve")
	g.MOVQ(span, half)
	g.SHRQ(op.U8(1), half)
	g.LEAQ(op.Mem{Base: thresholds, Index: half, Scale: uint8(l.size), Disp: -l.size}, probe)
	step := vector()
	g.VMOVQ(half, step.AsX())
	l.broadcastInt(step.AsX(), step)
	for v := range values {
		if isWide() {
			k, threshold := g.K(), zeroVector()
			g.KXNORW(reg.K0, reg.K0, k)
			l.gather(op.Mem{Base: probe, Index: codes[v], Scale: uint8(l.size)}, k, threshold)
			l.compare(less, values[v], threshold, k)
			l.add(step, codes[v], k, codes[v])
			continue
		}
		all, threshold := allOnes(), zeroVector()
		l.gather(all, op.Mem{Base: probe, Index: codes[v], Scale: uint8(l.size)}, threshold)
		l.compare(less, values[v], threshold, threshold)
		g.VPAND(step, threshold, threshold)
		l.add(threshold, codes[v], codes[v])
	}
	g.SUBQ(half, span)
	g.CMPQ(span, op.U8(1))
	g.JGT(op.LabelRef("halve"))
}

// store narrows the codes to dst's scale and writes them in order.
func (l lanes) store(dst op.Mem, codes [assignVectors]reg.VecVirtual) {
	// A pack works within each half of a vector; the permutation restores the order.
	pack := func(instruction func(...op.Op), a, b reg.VecVirtual) reg.VecVirtual {
		instruction(b, a, a)
		g.VPERMQ(op.U8(0b11011000), a, a)
		return a
	}
	low, high := pack(g.VPACKUSDW, codes[0], codes[1]), pack(g.VPACKUSDW, codes[2], codes[3])
	switch {
	case l.size == 4 && dst.Scale == 2:
		g.VMOVDQU(low, dst)
		g.VMOVDQU(high, dst.Offset(32))
	case l.size == 4:
		g.VMOVDQU(pack(g.VPACKUSWB, low, high), dst)
	case dst.Scale == 2:
		g.VMOVDQU(pack(g.VPACKUSDW, low, high), dst)
	default:
		words := pack(g.VPACKUSDW, low, high)
		g.VMOVDQU(pack(g.VPACKUSWB, words, words).AsX(), dst)
	}
}

// storeTruncated is store for AVX-512, which narrows a vector in one instruction.
func (l lanes) storeTruncated(dst op.Mem, codes [assignVectors]reg.VecVirtual) {
	truncate := map[[2]int]func(...op.Op){
		{4, 1}: g.VPMOVDB, {4, 2}: g.VPMOVDW, {8, 1}: g.VPMOVQB, {8, 2}: g.VPMOVQW,
	}[[2]int{l.size, int(dst.Scale)}]
	for v, code := range codes {
		truncate(code, dst.Offset(v*vectorBytes/l.size*int(dst.Scale)))
	}
}
