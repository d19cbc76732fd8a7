package main

import (
	"fmt"

	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// octet is the eight vectors that a pass of the network holds in registers.
type octet [8]reg.VecVirtual

// roughOrder is a bitonic sorting network. Key i of the result is worked out in lane i/V of vector
// i%V, of V vectors. So all but six stages, or ten in AVX-512, compare whole vectors, three stages for
// each load and store.
func roughOrder() {
	begin("RoughOrder", "func(order, keys []uint32, x []float64, least, scale float64, shift uint64)",
		"needs values for whole vectors of keys, the keys after theirs, and a power of two of vectors, from 8.")
	keys, size := pointer("keys"), length("keys")
	makeKeys(keys)
	g.SHLQ(op.U8(2), size)
	n := network{keys, size}

	n.pass("eights", immediate(uint32(vectorBytes)), false, func(v *octet) {
		// Batcher's odd-even merge sort.
		v.exchange(0, 1, 2, 3, 4, 5, 6, 7, 0, 2, 1, 3, 4, 6, 5, 7, 1, 2, 5, 6)
		v.exchange(0, 4, 1, 5, 2, 6, 3, 7, 2, 4, 3, 5, 1, 2, 3, 4, 5, 6)
	})
	g.Comment("Merge within lanes, in blocks of 8 strides.")
	stride := immediate(uint32(2 * vectorBytes))
	g.Label("merge")
	block := g.GP64()
	g.IMUL3Q(op.U8(8), stride, block)
	g.CMPQ(block, size)
	g.JGT(op.LabelRef("lanes"))
	n.pass("flip", stride, true, func(v *octet) {
		v.exchange(0, 7, 1, 6, 2, 5, 3, 4)
		v.cleanHalves()
	})
	n.clean("clean", stride)
	g.ADDQ(stride, stride)
	g.JMP(op.LabelRef("merge"))

	g.Label("lanes")
	for lanes := 2; lanes <= vectorBytes/4; lanes *= 2 {
		n.flipLanes(lanes)
		n.clean(fmt.Sprint("clean", lanes), size)
	}
	n.storeIndexes()
	end()
}

// makeKeys writes bucket<<shift | index for each value.
func makeKeys(keys reg.Register) {
	x := pointer("x")
	least, scale := broadcast(address("least")), broadcast(address("scale"))
	index, step := loaded(laneNumbers()), loaded(laneCount())
	shift := g.XMM()
	g.VMOVQ(address("shift"), shift)
	loop("key", length("x"), vectorBytes/4, func(i reg.Register) {
		var buckets [2]reg.VecVirtual
		for h := range buckets {
			v := loaded(at(x, i).Offset(vectorBytes * h))
			g.VSUBPD(least, v, v)
			g.VMULPD(scale, v, v)
			buckets[h] = v
		}
		key := truncated(buckets[0], buckets[1])
		g.VPSLLD(shift, key, key)
		or(index, key, key)
		g.VMOVUPS(key, at32(keys, i))
		g.VPADDD(step, index, index)
	})
}

// truncated converts two vectors of float64 to one of int32, and overwrites them.
func truncated(low, high reg.VecVirtual) reg.VecVirtual {
	if isWide() {
		g.VCVTTPD2DQ(low, low.AsY())
		g.VCVTTPD2DQ(high, high.AsY())
		g.VINSERTI64X4(op.U8(1), high.AsY(), low, low)
	} else {
		g.VCVTTPD2DQY(low, low.AsX())
		g.VCVTTPD2DQY(high, high.AsX())
		g.VINSERTI128(op.U8(1), high.AsX(), low, low)
	}
	return low
}

// exchange puts each pair of vectors in order, lane by lane.
func (v *octet) exchange(pairs ...int) {
	for i := 0; i < len(pairs); i += 2 {
		a, b := pairs[i], pairs[i+1]
		v[a], v[b] = ordered(v[a], v[b])
	}
}

// cleanHalves sorts each half of the octet, if it is bitonic.
func (v *octet) cleanHalves() { v.exchange(0, 2, 1, 3, 4, 6, 5, 7, 0, 1, 2, 3, 4, 5, 6, 7) }

func ordered(a, b reg.VecVirtual) (low, high reg.VecVirtual) {
	low, high = vector(), vector()
	g.VPMINUD(a, b, low)
	g.VPMAXUD(a, b, high)
	return low, high
}

// network is the keys, and their size in bytes.
type network struct{ keys, size reg.Register }

// pass applies the stages to each octet of vectors that lie a stride of bytes apart, in blocks of
// eight strides. If mirrored, an octet's upper half is the mirror image of its lower in the block.
func (n network) pass(name string, stride reg.Register, mirrored bool, stages func(*octet)) {
	block := zeroed()
	offset := g.GP64()
	three := g.GP64()
	g.LEAQ(op.Mem{Base: stride, Index: stride, Scale: 2}, three)
	g.Label(name + "Block")
	g.XORL(offset.As32(), offset.As32())
	g.Label(name + "Octet")
	lower, upper := g.GP64(), g.GP64()
	g.LEAQ(op.Mem{Base: n.keys, Index: block, Scale: 1}, lower)
	g.LEAQ(op.Mem{Base: lower, Index: stride, Scale: 4}, upper)
	g.ADDQ(offset, lower)
	if mirrored {
		g.LEAQ(op.Mem{Base: upper, Index: stride, Scale: 1, Disp: -vectorBytes}, upper)
		g.SUBQ(offset, upper)
	} else {
		g.ADDQ(offset, upper)
	}
	places := append(fourStrides(lower, stride, three), fourStrides(upper, stride, three)...)
	var v octet
	for i, place := range places {
		v[i] = loaded(place)
	}
	stages(&v)
	for i, place := range places {
		g.VMOVUPS(v[i], place)
	}
	g.ADDQ(op.U8(vectorBytes), offset)
	g.CMPQ(offset, stride)
	g.JLT(op.LabelRef(name + "Octet"))
	g.LEAQ(op.Mem{Base: block, Index: stride, Scale: 8}, block)
	g.CMPQ(block, n.size)
	g.JLT(op.LabelRef(name + "Block"))
}

func fourStrides(base, stride, three reg.Register) []op.Mem {
	return []op.Mem{
		{Base: base}, {Base: base, Index: stride, Scale: 1},
		{Base: base, Index: stride, Scale: 2}, {Base: base, Index: three, Scale: 1},
	}
}

// clean sorts bitonic blocks of so many bytes. Its last pass may repeat stages, which changes nothing.
func (n network) clean(name string, block reg.Register) {
	stride, least := g.GP64(), immediate(uint32(vectorBytes))
	g.MOVQ(block, stride)
	g.Label(name)
	g.SHRQ(op.U8(3), stride)
	g.CMPQ(stride, least)
	g.CMOVQLT(least, stride)
	n.pass(name, stride, false, func(v *octet) {
		v.exchange(0, 4, 1, 5, 2, 6, 3, 7)
		v.cleanHalves()
	})
	g.CMPQ(stride, least)
	g.JGT(op.LabelRef(name))
}

// flipLanes has the stages of a merge of so many lanes that compare different lanes.
func (n network) flipLanes(lanes int) {
	name := fmt.Sprint("flip", lanes)
	lower, upper := g.GP64(), g.GP64()
	g.MOVQ(n.keys, lower)
	g.LEAQ(op.Mem{Base: n.keys, Index: n.size, Scale: 1, Disp: -vectorBytes}, upper)
	g.Label(name)
	low, high := ordered(loaded(op.Mem{Base: lower}), swapLanes(loaded(op.Mem{Base: upper}), lanes-1))
	results := [2]reg.VecVirtual{blendBy(lanes/2, low, high), swapLanes(blendBy(lanes/2, high, low), lanes-1)}
	for i, to := range []reg.Register{lower, upper} {
		v := results[i]
		for bit := lanes / 4; bit > 0; bit /= 2 {
			low, high = ordered(v, swapLanes(v, bit))
			v = blendBy(bit, low, high)
		}
		g.VMOVUPS(v, op.Mem{Base: to})
	}
	g.ADDQ(op.U8(vectorBytes), lower)
	g.SUBQ(op.U8(vectorBytes), upper)
	g.CMPQ(lower, upper)
	g.JCS(op.LabelRef(name))
}

// swapLanes moves lane l to lane l^mask.
func swapLanes(v reg.VecVirtual, mask int) reg.VecVirtual {
	const swapHalves = op.U8(0b01_00_11_10)
	selector, swapped := 0, vector()
	if isWide() && mask >= 4 {
		g.VPERMD(v, loaded(eachLane(fmt.Sprint("swap", mask), func(lane int) int { return lane ^ mask })), swapped)
		return swapped
	}
	for lane := range 4 {
		selector |= (lane ^ mask&3) << (2 * lane)
	}
	g.VPSHUFD(op.U8(selector), v, swapped)
	if mask >= 4 {
		g.VPERMQ(swapHalves, swapped, swapped)
	}
	return swapped
}

// blendBy takes the lanes whose number has the bit from with, and the others from without.
func blendBy(bit int, without, with reg.VecVirtual) reg.VecVirtual {
	selector, v := 0, vector()
	for lane := range vectorBytes / 4 {
		if lane&bit != 0 {
			selector |= 1 << lane
		}
	}
	if isWide() {
		mask := g.K()
		g.KMOVW(table(fmt.Sprint("lanesWithBit", bit), uint64(selector)), mask)
		g.VPBLENDMD(with, without, mask, v)
	} else {
		g.VPBLENDD(op.U8(selector), with, without, v)
	}
	return v
}

// storeIndexes transposes four vectors at a time, and drops the buckets.
func (n network) storeIndexes() {
	lane, three := g.GP64(), g.GP64() // the bytes that a lane fills, and three times those
	g.MOVQ(n.size, lane)
	g.SHRQ(byWidth[op.U8](3, 4), lane)
	g.LEAQ(op.Mem{Base: lane, Index: lane, Scale: 2}, three)
	order := pointer("order")
	last, mask := length("keys").(reg.GPVirtual), vector()
	g.DECQ(last)
	g.VMOVD(last.As32(), mask.AsX())
	g.VPBROADCASTD(mask.AsX(), mask)
	loop("store", n.size, 4*vectorBytes, func(i reg.Register) {
		var v [4]reg.VecVirtual
		for row := range v {
			v[row] = vector()
			and(op.Mem{Base: n.keys, Index: i, Scale: 1, Disp: vectorBytes * row}, mask, v[row])
		}
		for range 2 { // two perfect shuffles transpose each 16 bytes
			a, b := interleave(g.VPUNPCKLDQ, g.VPUNPCKHDQ, v[0], v[2])
			c, d := interleave(g.VPUNPCKLDQ, g.VPUNPCKHDQ, v[1], v[3])
			v = [4]reg.VecVirtual{a, b, c, d}
		}
		first := g.GP64() // of the four lanes that are next
		g.MOVQ(order, first)
		for part := range vectorBytes / 16 {
			if part > 0 {
				g.LEAQ(op.Mem{Base: first, Index: lane, Scale: 4}, first)
			}
			for column, place := range fourStrides(first, lane, three) {
				storeSixteenBytes(v[column], part, place)
			}
		}
		g.ADDQ(op.U8(16), order)
	})
}

func storeSixteenBytes(v reg.VecVirtual, part int, dst op.Mem) {
	switch {
	case part == 0:
		g.VMOVUPS(v.AsX(), dst)
	case isWide():
		g.VEXTRACTI32X4(op.U8(part), v, dst)
	default:
		g.VEXTRACTI128(op.U8(part), v, dst)
	}
}
