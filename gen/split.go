package main

import (
	"math"

	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func splits() {
	bestSplit()
	bestSplits()
}

// candidates holds the three arrays that describe the places of a split.
type candidates struct{ base, dist, inv reg.Register }

func loadCandidates() candidates {
	return candidates{pointer("base"), pointer("dist"), pointer("inv")}
}

func bestSplit() {
	begin("BestSplit", "func(base, dist, inv []float64, d, u float64) (j int, cost float64)",
		"needs at least one candidate.")
	first, last := zeroed(), length("base")
	g.DECQ(last)
	j, cost := loadCandidates().scan(first, last, broadcast(address("d")), broadcast(address("u")))
	g.Store(j, g.Return("j"))
	g.VZEROUPPER()
	g.Store(cost, g.Return("cost"))
	g.RET()
}

// rowGroup rows share a vector.
const rowGroup = 4

// bestSplits solves the last row of each group by divide and conquer, with a candidate in each
// lane. The searches that are left are short, so they take a row in each lane.
func bestSplits() {
	begin("BestSplits", "func(cost []float64, split []int32, base, dist, inv, d, u []float64)",
		"needs at least four rows and one candidate.")
	places := loadCandidates()
	split := pointer("split")
	rows := length("cost")
	places.divideAndConquer(split, rows)
	atWidth(32, func() { places.solveGroups(split, rows) })
	end()
}

// divideAndConquer finds the splits of rows stride, 3·stride … (counted from 1) for halving
// strides. Each row searches between the answers of its solved neighbours, and the rows of one
// stride do not wait for each other.
func (c candidates) divideAndConquer(split, rows reg.Register) {
	stride, row := g.GP64(), g.GP64()
	top := zeroed()
	g.BSRQ(rows, top)
	g.XORL(stride.As32(), stride.As32())
	g.BTSQ(top, stride)

	g.Label("stride")
	g.LEAQ(op.Mem{Base: stride, Disp: -1}, row)
	first := zeroed()

	g.Label("row")
	last, neighbour := length("base"), g.GP64()
	g.DECQ(last)
	g.LEAQ(op.Mem{Base: row, Index: stride, Scale: 1}, neighbour)
	g.CMPQ(neighbour, rows)
	g.JGE(op.LabelRef("bounded"))
	g.MOVLQSX(op.Mem{Base: split, Index: neighbour, Scale: 4}, last)
	g.Label("bounded")

	j, _ := c.scan(first, last, broadcast(at(pointer("d"), row)), broadcast(at(pointer("u"), row)))
	g.MOVL(j.As32(), op.Mem{Base: split, Index: row, Scale: 4})

	g.MOVQ(last, first)
	g.LEAQ(op.Mem{Base: row, Index: stride, Scale: 2}, row)
	g.CMPQ(row, rows)
	g.JLT(op.LabelRef("row"))
	g.SHRQ(op.U8(1), stride)
	g.CMPQ(stride, op.U8(rowGroup))
	g.JGE(op.LabelRef("stride"))
}

// solveGroups searches for each group between the splits of its last row and of the group before.
// A last group that is short overlaps the one before, and searches up to the last candidate.
func (c candidates) solveGroups(split, rows reg.Register) {
	first, last := zeroed(), g.GP64()
	row := zeroed()
	one := broadcast(table("oneInEachHalf", 1<<32|1))
	g.SUBQ(op.U8(rowGroup), rows) // now where the last group starts

	g.Label("group")
	g.MOVLQSX(op.Mem{Base: split, Index: row, Scale: 4, Disp: 4 * (rowGroup - 1)}, last)
	g.Label("search")
	d, u := loaded(at(pointer("d"), row)), loaded(at(pointer("u"), row))
	best := loaded(constant("infinity", math.Inf(1)))
	j, index := g.GP64(), g.YMM()
	where := g.YMM()
	g.MOVQ(first, j)
	g.VMOVD(first.As32(), index.AsX())
	g.VPBROADCASTD(index.AsX(), index)
	g.VMOVDQA(index, where)

	g.Label("candidate")
	cost := costs(broadcast(at(c.base, j)), broadcast(at(c.dist, j)), broadcast(at(c.inv, j)), d, u)
	better := g.YMM()
	g.VCMPPD(less, best, cost, better)
	g.VMINPD(best, cost, best)
	g.VPAND(index, better, better)
	g.VPMAXSD(better, where, where)
	g.VPADDD(one, index, index)
	g.INCQ(j)
	g.CMPQ(j, last)
	g.JLE(op.LabelRef("candidate"))

	upper := g.XMM()
	g.VEXTRACTI128(op.U8(1), where, upper)
	g.VSHUFPS(lowHalves, upper, where.AsX(), upper)
	g.VMOVDQU(upper, op.Mem{Base: split, Index: row, Scale: 4})
	g.VMOVUPD(best, at(pointer("cost"), row))
	g.CMPQ(row, rows)
	g.JEQ(op.LabelRef("done"))
	g.ADDQ(op.U8(rowGroup), row)
	g.CMPQ(row, rows)
	g.JGT(op.LabelRef("short"))
	g.MOVQ(last, first)
	g.JMP(op.LabelRef("group"))

	g.Label("short")
	g.MOVQ(rows, row)
	g.MOVLQSX(op.Mem{Base: split, Index: row, Scale: 4}, first)
	g.MOVQ(length("base"), last)
	g.DECQ(last)
	g.JMP(op.LabelRef("search"))
	g.Label("done")
}

// scan returns the lowest j in first..last with the least
// base[j] + (dist[j]+d)²/(inv[j]+u), and that cost.
func (c candidates) scan(first, last reg.Register, d, u reg.VecVirtual) (reg.GPVirtual, reg.Register) {
	lanes := op.U8(vectorBytes / 8)
	partialCosts := byWidth(c.partialCosts, c.maskedCosts)
	infinity := constant("infinity", math.Inf(1))
	best := loaded(infinity)
	j, left := g.GP64(), g.GP64()
	g.MOVQ(first, j)
	g.MOVQ(last, left)
	g.SUBQ(first, left)
	g.CMPQ(left, lanes)
	g.JGE(op.LabelRef("long"))

	g.Comment("One vector of candidates: the answer is the first lane that holds the least cost.")
	g.VMINPD(best, partialCosts(j, left, d, u), best)
	least, isLeast := leastLane(best), comparison()
	g.VCMPPD(equal, least, best, isLeast)
	byWidth(g.VMOVMSKPD, g.KMOVB)(isLeast, j.As32())
	g.TZCNTL(j.As32(), j.As32())
	g.JMP(op.LabelRef("found"))

	g.Label("long")
	g.Comment("Each lane keeps its least cost and the offset at which that first appeared.")
	var offsets []uint64
	for lane := range lanes {
		offsets = append(offsets, math.Float64bits(float64(lane)))
	}
	offset := loaded(table(sized("offsets"), offsets...))
	where, stride := zeroVector(), loaded(constant("offsetStride", float64(lanes)))
	keep := func(costs reg.VecVirtual) {
		raiseIfLess(where, offset, costs, best)
		g.VMINPD(best, costs, best)
	}
	g.Label("whole")
	keep(costs(at(c.base, j), at(c.dist, j), at(c.inv, j), d, u))
	g.VADDPD(stride, offset, offset)
	g.ADDQ(lanes, j)
	g.SUBQ(lanes, left)
	g.CMPQ(left, lanes)
	g.JGE(op.LabelRef("whole"))
	keep(partialCosts(j, left, d, u))

	g.VMOVAPD(leastLane(best), least)
	raiseIfLess(where, infinity, least, best)
	g.VCVTTSD2SIQ(leastLane(where).AsX(), j)

	g.Label("found")
	g.ADDQ(first, j)
	return j, least.AsX()
}

// raiseIfLess sets the lanes of v in which a < b to those of to. It needs 0 ≤ v ≤ to.
func raiseIfLess(v reg.VecVirtual, to op.Op, a, b reg.VecVirtual) {
	isLess := comparison()
	g.VCMPPD(less, b, a, isLess)
	if isWide() {
		g.VMOVUPD(to, isLess, v)
	} else {
		g.VANDPD(to, isLess, isLess)
		g.VMAXPD(isLess, v, v)
	}
}

// maskedCosts is partialCosts for the eight lanes of AVX-512.
func (c candidates) maskedCosts(j, left reg.Register, d, u reg.VecVirtual) reg.VecVirtual {
	g.INCQ(left)
	mask := firstLanes(left)
	base := loaded(constant("nan", math.NaN()))
	dist, inv := vector(), vector()
	g.VMOVUPD(at(c.base, j), mask, base)
	g.VMOVUPD_Z(at(c.dist, j), mask, dist)
	g.VMOVUPD_Z(at(c.inv, j), mask, inv)
	return costs(base, dist, inv, d, u)
}

// partialCosts evaluates candidates j..j+left, at most four, and reads no
// others. The remaining lanes are NaN, which never wins.
func (c candidates) partialCosts(j, left reg.Register, d, u reg.VecVirtual) reg.VecVirtual {
	const set = math.MaxUint64
	masks := table("masks", set, 0, 0, 0, set, set, 0, 0, set, set, set, 0, set, set, set, set)
	origin := g.GP64()
	g.LEAQ(masks, origin)
	g.SHLQ(op.U8(2), left)
	mask := loaded(at(origin, left))
	load := func(array reg.Register) reg.VecVirtual {
		v := g.YMM()
		g.VMASKMOVPD(at(array, j), mask, v)
		return v
	}
	base := load(c.base)
	dist, inv := load(c.dist), load(c.inv)
	g.VANDNPD(constant("nan", math.NaN()), mask, mask)
	g.VORPD(mask, base, base)
	return costs(base, dist, inv, d, u)
}

// costs returns base + (dist+d)²/(inv+u) for a vector of candidates.
func costs(base, dist, inv op.Op, d, u reg.VecVirtual) reg.VecVirtual {
	cost, divisor := vector(), vector()
	g.VADDPD(dist, d, cost)
	g.VADDPD(inv, u, divisor)
	g.VMULPD(cost, cost, cost)
	g.VDIVPD(divisor, cost, cost)
	g.VADDPD(base, cost, cost)
	return cost
}

// leastLane returns the least of v's lanes in every lane.
func leastLane(v reg.VecVirtual) reg.VecVirtual {
	return acrossLanes(v, g.VMINPD)
}

// acrossLanes combines all of v's lanes into every lane.
func acrossLanes(v reg.VecVirtual, combine func(...op.Op)) reg.VecVirtual {
	all, other := vector(), vector()
	if isWide() {
		g.VSHUFF64X2(op.U8(0b01_00_11_10), v, v, other)
		combine(other, v, all)
		g.VSHUFF64X2(op.U8(0b10_11_00_01), all, all, other)
		combine(other, all, all)
	} else {
		g.VPERM2F128(op.U8(1), v, v, other)
		combine(other, v, all)
	}
	g.VPERMILPD(op.U8(0b01010101), all, other)
	combine(other, all, all)
	return all
}
