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
	least, column := allOnes(), loaded(laneNumbers())
	lanes := vectorBytes / 4

	pass := func(label, next string, columns int) {
		g.Label(label)
		g.CMPQ(left, op.U8(columns))
		g.JLT(op.LabelRef(next))
		sums := zeroVectors(columns / lanes)
		loop(label+"Row", n, 1, func(i reg.Register) {
			row, weight := g.GP64(), vector()
			g.MOVWQZX(op.Mem{Base: rows, Index: i, Scale: 2}, row)
			g.ANDQ(rowMask, row)
			g.IMULQ(stride, row)
			g.ADDQ(costs, row)
			if weighted {
				g.VBROADCASTSS(op.Mem{Base: w, Index: i, Scale: 4}, weight)
			}
			for v, sum := range sums {
				var cost op.Op = op.Mem{Base: row, Disp: vectorBytes * v}
				if weighted {
					product := vector()
					g.VMULPS(cost, weight, product)
					cost = product
				}
				g.VADDPS(cost, sum, sum)
			}
		})
		for _, sum := range sums {
			and(equalDwords("aboveLowByte", 0xffffff00), sum, sum)
			or(column, sum, sum)
			g.VPMINUD(sum, least, least)
			g.VPADDD(laneCount(), column, column)
		}
		g.ADDQ(op.U32(4*columns), costs)
		g.SUBQ(op.U8(columns), left)
		g.JMP(op.LabelRef(label))
	}
	pass("wide", "narrow", 64)
	pass("narrow", "done", 16)

	g.Label("done")
	key := g.GP32()
	g.VMOVD(foldLanes(least, g.VPMINUD), key)
	g.Store(key, g.ReturnIndex(0))
	end()
}

// cheapestLane adds up the chosen rows of 128 lanes of 16 bits, all in one pass. Each sum then
// takes the upper half of a dword and its lane the lower, so that one minimum finds both.
func cheapestLane() {
	begin("CheapestLane", "func(costs [][32]uint64, rows []uint16) uint32", "needs a row.")
	costs, rows := pointer("costs"), pointer("rows")
	rowMask := length("costs")
	g.DECQ(rowMask)
	sums := zeroVectors(8)
	loop("row", length("rows"), 1, func(i reg.Register) {
		row := g.GP64()
		g.MOVWQZX(op.Mem{Base: rows, Index: i, Scale: 2}, row)
		g.ANDQ(rowMask, row)
		g.SHLQ(op.U8(8), row)
		g.ADDQ(costs, row)
		for v, sum := range sums {
			g.VPADDQ(op.Mem{Base: row, Disp: vectorBytes * v}, sum, sum)
		}
	})
	least := allOnes()
	lanes := loaded(eachLane("evenLanes", func(lane int) int { return 2 * lane }))
	for _, sum := range sums {
		even := vector()
		g.VPSLLD(op.U8(16), sum, even)
		or(lanes, even, even)
		g.VPMINUD(even, least, least)
		g.VPBLENDW(op.U8(0b01010101), lanes, sum, sum)
		or(equalDwords("oddLane", 1), sum, sum)
		g.VPMINUD(sum, least, least)
		g.VPADDD(equalDwords("wordsInVector", 16), lanes, lanes)
	}
	key := g.GP32()
	g.VMOVD(foldLanes(least, g.VPMINUD), key)
	g.Store(key, g.ReturnIndex(0))
	end()
}
