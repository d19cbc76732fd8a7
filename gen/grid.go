package main

import (
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	// gridBatch values share one word of flags.
	gridBatch = 32
	// prefetchBytes is how far ahead the input is requested from memory. It is tuned: far enough
	// to hide the latency, and near enough for the lines to be still in cache.
	prefetchBytes = 2048

	gridParams = "keep uint64, lift float64, first, buckets uint32"
	gridDoc    = "needs a positive multiple of 32 values."

	// Selectors of VSHUFPS that take the halves of eight 64-bit lanes. The result
	// is interleaved: it holds values 0, 1, 4, 5, 2, 3, 6, 7.
	lowHalves, highHalves = op.U8(0b10_00_10_00), op.U8(0b11_01_11_01)
)

// interleaved is where each of eight values lies after such a shuffle.
var interleaved = [8]int{0, 1, 4, 5, 2, 3, 6, 7}

// grid turns a value v into fixed point by one addition: the high half of
// (v&keep)+lift is first plus the bucket, and the low half is the fraction.
type grid struct {
	element
	x                          reg.Register
	keep, lift, first, buckets reg.VecVirtual
}

func loadGrid(e element) grid {
	first, buckets := g.YMM(), g.YMM()
	g.VBROADCASTSS(address("first"), first)
	g.VBROADCASTSS(address("buckets"), buckets)
	return grid{e, pointer("x"), broadcast(address("keep")), broadcast(address("lift")), first, buckets}
}

// lifted returns values i+offset … i+offset+7 in fixed point.
func (r grid) lifted(i reg.Register, offset int) (fixed [2]reg.VecVirtual) {
	for h := range fixed {
		src, v := op.Mem{Base: r.x, Index: i, Scale: uint8(r.size), Disp: (offset + 4*h) * r.size}, g.YMM()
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
		fixed[h] = v
	}
	return fixed
}

// slots returns the buckets, interleaved. An unsigned minimum sends NaN and all
// else off the grid to the spare last one.
func (r grid) slots(fixed [2]reg.VecVirtual) reg.VecVirtual {
	v := shuffled(highHalves, fixed)
	g.VPSUBD(r.first, v, v)
	g.VPMINUD(r.buckets, v, v)
	return v
}

// shuffled returns the low or the high halves of eight 64-bit lanes, interleaved.
func shuffled(selector op.U8, pair [2]reg.VecVirtual) reg.VecVirtual {
	v := g.YMM()
	g.VSHUFPS(selector, pair[1], pair[0], v)
	return v
}

// paired undoes the interleaving, and makes 64-bit lanes of low and high halves.
func paired(low reg.VecVirtual, high op.Op) [2]reg.VecVirtual {
	pair := [2]reg.VecVirtual{g.YMM(), g.YMM()}
	g.VPUNPCKLDQ(high, low, pair[0])
	g.VPUNPCKHDQ(high, low, pair[1])
	return pair
}

// addFlags puts the eight signs of v into flags, from the given bit.
func addFlags(flags reg.GPVirtual, v reg.VecVirtual, bit int) {
	if bit == 0 {
		g.VMOVMSKPS(v, flags)
		return
	}
	signs := g.GP32()
	g.VMOVMSKPS(v, signs)
	g.SHLL(op.U8(bit), signs)
	g.ORL(signs, flags)
}

// storeFlags undoes the interleaving, stores the word and advances. It is a delta swap of
// bits 2 and 3 with bits 4 and 5 in each byte.
func storeFlags(flags reg.GPVirtual, to reg.Register) {
	differ := g.GP32()
	g.MOVL(flags, differ)
	g.SHRL(op.U8(2), differ)
	g.XORL(flags, differ)
	g.ANDL(op.U32(0x0c0c0c0c), differ)
	g.LEAL(op.Mem{Base: differ.As64(), Index: differ.As64(), Scale: 4}, differ)
	g.XORL(differ, flags)
	g.MOVL(flags, op.Mem{Base: to})
	g.ADDQ(op.U8(4), to)
}

// scratch returns room on the stack, aligned to 32 bytes.
func scratch(size int) op.Mem {
	g.Attributes(0) // drops NOSPLIT: a frame this large needs the check for stack space
	base := g.GP64()
	g.LEAQ(g.AllocLocal(size+32).Offset(31), base)
	g.ANDQ(op.I8(-32), base)
	return op.Mem{Base: base}
}

// halves returns a vector with the 32 bits of word in every half of a lane.
func halves(name string, word uint64) reg.VecVirtual { return broadcast(table(name, word<<32|word)) }
