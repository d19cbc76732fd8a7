package main

import (
	"math"

	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	greater = op.U8(0x1e) // a predicate like those of emit.go
	// lastLane is the selector of VPERMPD that fills a vector with its last lane.
	lastLane = op.U8(0xff)
)

// sweep solves four rows at a time, one in each lane, by a scan over their candidates. The scan's
// end comes from its first candidate, so that it does not wait for the divisions.
func sweep() {
	begin("Sweep", "func(cost []float64, start []int32, base, from, weight, moment, squares []float64, "+
		"row, end, first, last, work int, penalty, margin, lead float64) (next, left int)",
		"needs a row, and room for three more in each slice.")
	s := sweeper{
		base: pointer("base"), from: pointer("from"), moment: pointer("moment"), squares: pointer("squares"),
		row: integer("row"), first: integer("first"), work: integer("work"),
		margin: broadcast(address("margin")), lead: broadcast(address("lead")),
	}

	g.Label("group")
	rowSquares := loaded(at(s.squares, s.row))
	best, where := s.scan(rowSquares)
	penalty, total := broadcast(address("penalty")), g.YMM()
	g.VADDPD(rowSquares, best, total)
	g.VADDPD(penalty, best, best)
	g.VMOVUPD(best, at(pointer("cost"), s.row))
	start, starts := pointer("start"), g.XMM()
	g.VEXTRACTI128(op.U8(1), where, starts)
	g.VSHUFPS(lowHalves, starts, where.AsX(), starts)
	g.VMOVDQU(starts, at32(start, s.row))

	g.Comment("A row is final if no candidate within its group could beat it.")
	g.CMPQ(s.row, address("last"))
	g.JGE(op.LabelRef("whole"))
	limit, open := g.YMM(), g.GP64()
	g.VBROADCASTSD(total.AsX(), limit)
	g.VSUBPD(s.margin, penalty, penalty)
	g.VADDPD(penalty, limit, limit)
	g.VCMPPD(greater, limit, total, total)
	g.VMOVMSKPD(total, open.As32())
	g.ANDL(op.U8(0b1110), open.As32())
	g.JZ(op.LabelRef("whole"))
	g.TZCNTL(open.As32(), open.As32())
	g.ADDQ(open, s.row)
	g.JMP(op.LabelRef("advanced"))
	g.Label("whole")
	g.ADDQ(op.U8(rowGroup), s.row)
	g.Label("advanced")
	g.MOVLQSX(at32(start, s.row).Offset(-4), s.first)
	g.TESTQ(s.work, s.work)
	g.JLE(op.LabelRef("done"))
	g.CMPQ(s.row, address("end"))
	g.JLT(op.LabelRef("group"))
	g.Label("done")
	g.Store(s.row, g.Return("next"))
	g.Store(s.work, g.Return("left"))
	end()
}

// sweeper is the registers that last through a sweep.
type sweeper struct {
	base, from, moment, squares reg.Register
	row, first, work            reg.Register
	margin, lead                reg.VecVirtual
}

// scan returns the least cost of each row of the group, and in the low half of each lane its start.
func (s sweeper) scan(rowSquares reg.VecVirtual) (best, where reg.VecVirtual) {
	rowMoment, rowWeight := loaded(at(s.moment, s.row)), loaded(at(pointer("weight"), s.row))
	j := g.GP64()
	evaluate := func() reg.VecVirtual {
		loss, weight := broadcast(at(s.moment, j)), broadcast(at(s.from, j))
		g.VSUBPD(rowMoment, loss, loss)
		g.VSUBPD(rowWeight, weight, weight)
		g.VMULPD(loss, loss, loss)
		g.VDIVPD(weight, loss, loss)
		g.VADDPD(broadcast(at(s.base, j)), loss, loss)
		return loss
	}
	last := g.GP64()
	g.MOVQ(address("last"), last)
	g.CMPQ(s.row, last)
	g.JGE(op.LabelRef("bounded"))
	g.LEAQ(op.Mem{Base: s.row, Disp: -1}, last)
	g.Label("bounded")

	g.MOVQ(s.first, j)
	best, where = g.YMM(), g.YMM()
	g.VMINPD(loaded(constant("infinity", math.Inf(1))), evaluate(), best)
	g.VMOVD(j.As32(), where.AsX())
	g.VPBROADCASTD(where.AsX(), where)
	index, limit := g.YMM(), g.YMM()
	minusOne := allOnes()
	g.VMOVDQA(where, index)
	g.VADDPD(s.margin, rowSquares, limit)
	g.VADDPD(best, limit, limit)
	g.VPERMPD(lastLane, limit, limit)
	g.JMP(op.LabelRef("test"))

	g.Label("candidate")
	cost, better := evaluate(), g.YMM()
	g.VPSUBD(minusOne, index, index)
	g.VADDPD(s.lead, cost, better)
	g.VCMPPD(less, best, better, better)
	g.VMINPD(best, cost, best)
	g.VPAND(index, better, better)
	g.VPMAXSD(better, where, where)
	g.Label("test")
	g.INCQ(j)
	g.CMPQ(j, last)
	g.JGT(op.LabelRef("scanned"))
	reached := g.XMM()
	g.VMOVSD(at(s.base, j), reached)
	g.VADDSD(at(s.squares, j), reached, reached)
	g.VUCOMISD(limit.AsX(), reached)
	g.JLS(op.LabelRef("candidate"))
	g.Label("scanned")
	g.SUBQ(j, s.work)
	g.ADDQ(s.first, s.work)
	return best, where
}
