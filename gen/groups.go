package main

import (
	"fmt"

	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// groupSize codes fill a whole number of vectors and of doublewords, whatever their bits.
const groupSize = 32

const groupParams = "x, levels []float32, planes []byte, " + codedParams

func codedGroups() {
	expandGroups()
	dotGroups()
}

func expandGroups() {
	begin("ExpandGroups", "func("+groupParams+")", needsMultiple(groupSize))
	zero := zeroVector()
	eachGroup(func(levels []reg.VecVirtual, scale reg.VecVirtual, x op.Mem) {
		for i, v := range levels {
			g.VMULPS(scale, v, v)
			g.VADDPS(zero, v, v) // −0 becomes 0
			g.VMOVUPS(v, x.Offset(vectorBytes*i))
		}
	})
	end()
}

// dotGroups keeps 16 lanes. Each adds its two products of a group, and scales their sum.
func dotGroups() {
	begin("DotGroups", "func("+groupParams+") float32", needsMultiple(groupSize))
	sums := zeroVectors(16 * 4 / vectorBytes)
	eachGroup(func(levels []reg.VecVirtual, scale reg.VecVirtual, x op.Mem) {
		for i, v := range levels {
			g.VMULPS(x.Offset(vectorBytes*i), v, v)
		}
		for i, sum := range sums {
			g.VADDPS(levels[len(sums)+i], levels[i], levels[i])
			g.VMULPS(scale, levels[i], levels[i])
			g.VADDPS(levels[i], sum, sum)
		}
	})
	for _, upper := range sums[1:] {
		g.VADDPS(upper, sums[0], sums[0])
	}
	g.Store(foldLanes(sums[0], g.VADDPS), g.ReturnIndex(0))
	end()
}

// groupStep emits the work on one group, whose levels are in order and may be overwritten.
type groupStep func(levels []reg.VecVirtual, scale reg.VecVirtual, x op.Mem)

// eachGroup emits a loop over the groups for each width of code, and the choice among them.
func eachGroup(step groupStep) {
	scales := g.AllocLocal(8 * 4)
	for bits := 1; bits <= 8; bits++ {
		g.CMPQ(address("bits"), op.U8(bits))
		g.JEQ(op.LabelRef(fmt.Sprint("bits", bits)))
	}
	for bits := 1; bits <= 8; bits++ {
		name := fmt.Sprint("bits", bits)
		g.Label(name)
		d := quickestDecoder(bits)
		w := groupWalk{
			cursor: newCursor(), name: name, bits: bits, tableSize: d.levelSize << bits, unrolled: d.unrolled,
			codes: pointer("codes"), tables: pointer(d.tables), decode: d.prepare(bits), step: step,
		}
		w.eightBlocksAtATime(scales)
		w.eachBlock(name, groupSize, w.tables, op.U32(w.tableSize), func(_, table reg.Register, scale reg.VecVirtual) {
			w.take(1, func(int) (op.Mem, reg.VecVirtual) { return op.Mem{Base: table}, scale })
		})
		g.JMP(op.LabelRef("done"))
	}
	g.Label("done")
}

// groupWalk is the loop over groups of codes of one width.
type groupWalk struct {
	cursor
	name                      string
	bits, tableSize, unrolled int
	codes, tables             reg.Register
	decode                    decodeGroup
	step                      groupStep
}

// take emits the work on the next groups, and moves past their codes.
func (w groupWalk) take(groups int, blockOf func(group int) (table op.Mem, scale reg.VecVirtual)) {
	codeBytes := groupSize * w.bits / 8
	for line := 0; line < codeBytes*groups; line += 64 {
		g.PREFETCHT0(op.Mem{Base: w.codes, Disp: line + prefetchBytes})
	}
	// Each group is unpacked a turn early, so that its look-ups do not fill the scheduler while they wait.
	next := w.decode(op.Mem{Base: w.codes})
	for i := range groups {
		lookUp := next
		if i+1 < groups {
			next = w.decode(op.Mem{Base: w.codes, Disp: codeBytes * (i + 1)})
		}
		table, scale := blockOf(i)
		w.step(lookUp(table), scale, op.Mem{Base: w.x, Disp: 4 * groupSize * i})
	}
	g.ADDQ(op.U32(codeBytes*groups), w.codes)
}

// eightBlocksAtATime is the quick way through blocks of one group: it decodes eight scales in one
// vector. It goes to the label done if no values are left.
func (w groupWalk) eightBlocksAtATime(scales op.Mem) {
	eight, inner := w.name+"Eight", w.name+"Inner"
	single := w.name + "Single"
	g.CMPQ(address("block"), op.U8(groupSize))
	g.JNE(op.LabelRef(single))

	g.Label(eight)
	after := g.GP64()
	g.LEAQ(op.Mem{Base: w.x, Disp: 8 * groupSize * 4}, after)
	g.CMPQ(after, w.stop)
	g.JHI(op.LabelRef(single))
	w.decodeEightScales(scales)

	loop(inner, immediate(8), w.unrolled, func(block reg.Register) {
		w.take(w.unrolled, func(i int) (op.Mem, reg.VecVirtual) {
			table := g.GP64()
			g.MOVWQZX(op.Mem{Base: w.words, Index: block, Scale: 2, Disp: 2 * i}, table)
			g.ANDQ(address("tableMask"), table)
			g.IMUL3Q(op.U32(w.tableSize), table, table)
			g.ADDQ(w.tables, table)
			return op.Mem{Base: table}, repeated(scales.Idx(block, 4).Offset(4*i), 4)
		})
		g.ADDQ(op.U32(4*groupSize*w.unrolled), w.x)
	})
	g.ADDQ(op.U8(8*2), w.words)
	g.CMPQ(w.x, w.stop)
	g.JNE(op.LabelRef(eight))
	g.JMP(op.LabelRef("done"))
	g.Label(single)
}

// decodeEightScales stores the scales of the next eight blocks.
func (w groupWalk) decodeEightScales(scales op.Mem) {
	parameter := func(name string) reg.Register { return broadcast32(name).AsY() }
	words, tableMask := g.YMM(), g.YMM()
	magnitude, bits := g.YMM(), g.YMM()
	g.PREFETCHT0(op.Mem{Base: w.words, Disp: prefetchBytes / 8})
	g.VPMOVZXWD(op.Mem{Base: w.words}, words)
	g.VMOVQ(address("tableMask"), tableMask.AsX())
	g.VPBROADCASTD(tableMask.AsX(), tableMask)
	g.VPANDN(words, tableMask, words)
	g.VPAND(equalDwords("magnitudeMask", 0x7fff), words, magnitude)
	g.VPXOR(magnitude, words, words)
	g.VPSLLD(op.U8(16), words, words)
	g.VPMULLD(parameter("step"), magnitude, bits)
	g.VPADDD(parameter("base"), bits, bits)
	g.VPSIGND(magnitude, bits, bits) // a magnitude of 0 gives a scale of 0
	g.VPOR(words, bits, bits)
	g.VMOVDQU(bits, scales)
}
