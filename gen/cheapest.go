package main

import (
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func cheapestColumns() {
	cheapestColumn("CheapestColumn", false)
	cheapestColumn("WeightedCheapestColumn", true)
}

// cheapestColumn adds up the chosen rows, 64 columns at a time while there are
// as many and then 16. Each sum's low byte is replaced by its column, so that
// one integer minimum finds both.
func cheapestColumn(name string, weighted bool) {
	inputs := "rows []uint16"
	if weighted {
		inputs += ", w []float32"
	}
	begin(name, "func(costs []float32, "+inputs+", columns, rowMask int) uint32",
		"needs a row and a positive multiple of 16 columns.")
	costs := pointer("costs")
	rows := pointer("rows")
	n := length("rows")
	var w reg.Register
	if weighted {
		w = pointer("w")
	}
	left := integer("columns")
	rowMask := integer("rowMask")
	stride := integer("columns")
	g.SHLQ(op.U8(2), stride)
	least, column := allOnes(), loaded(dwords("laneNumbers", 0, 1, 2, 3, 4, 5, 6, 7))

	pass := func(label, next string, vectors int) {
		g.Label(label)
		g.CMPQ(left, op.U8(8*vectors))
		g.JLT(op.LabelRef(next))
		sums := make([]reg.VecVirtual, vectors)
		for v := range sums {
			sums[v] = zeroVector()
		}
		loop(label+"Row", n, 1, func(i reg.Register) {
			row, weight := g.GP64(), g.YMM()
			g.MOVWQZX(op.Mem{Base: rows, Index: i, Scale: 2}, row)
			g.ANDQ(rowMask, row)
			g.IMULQ(stride, row)
			g.ADDQ(costs, row)
			if weighted {
				g.VBROADCASTSS(op.Mem{Base: w, Index: i, Scale: 4}, weight)
			}
			for v, sum := range sums {
				var cost op.Op = op.Mem{Base: row, Disp: 32 * v}
				if weighted {
					product := g.YMM()
					g.VMULPS(cost, weight, product)
					cost = product
				}
				g.VADDPS(cost, sum, sum)
			}
		})
		for _, sum := range sums {
			g.VPAND(eightDwords("aboveLowByte", 0xffffff00), sum, sum)
			g.VPOR(column, sum, sum)
			g.VPMINUD(sum, least, least)
			g.VPADDD(eightDwords("eights", 8), column, column)
		}
		g.ADDQ(op.U32(32*vectors), costs)
		g.SUBQ(op.U8(8*vectors), left)
		g.JMP(op.LabelRef(label))
	}
	pass("wide", "narrow", 8)
	pass("narrow", "done", 2)

	g.Label("done")
	key := g.GP32()
	g.VMOVD(foldLanes(least, g.VPMINUD), key)
	g.Store(key, g.ReturnIndex(0))
	end()
}
