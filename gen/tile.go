package main

import (
	"fmt"

	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	tileRows = 8
	// tileVectors meet the rows at once. With 4 rows for AVX2 and 8 for AVX-512, the sums take three
	// quarters of the registers.
	tileVectors = 3
)

// tile holds the registers of the product of a tile and a batch of vectors.
type tile struct {
	fused  bool
	dst, x reg.Register // at the next vector
	// The strides are in bytes.
	dstStride, xStride, rowStride, threeRows reg.Register
}

// mulTile is the register-blocked kernel of a matrix product, in the form of dot products: a lane is
// a column, so neither side needs transposing, and a batch of any size fills the lanes.
func mulTile() {
	choice := byWidth(", fused bool", "") // AVX-512 always has FMA
	begin("MulTile", "func(dst, tile, x []float32, width, vectors, dstStride, xStride int"+choice+")",
		fmt.Sprintf("needs %d rows of a positive width.", tileRows))
	inBytes := func(param string) reg.Register {
		r := integer(param)
		g.SHLQ(op.U8(2), r)
		return r
	}
	t := tile{
		dst: pointer("dst"), x: pointer("x"),
		dstStride: inBytes("dstStride"), xStride: inBytes("xStride"), rowStride: inBytes("width"), threeRows: g.GP64(),
	}
	g.LEAQ(op.Mem{Base: t.rowStride, Index: t.rowStride, Scale: 2}, t.threeRows)
	if !isWide() {
		g.CMPB(address("fused"), op.U8(0))
		g.JNE(op.LabelRef("fused"))
		t.eachVector("unfused")
		end()
		g.Label("fused")
	}
	t.fused = true
	t.eachVector("fused")
	end()
}

// eachVector takes tileVectors at a time, and then those that are left.
func (t tile) eachVector(name string) {
	left := integer("vectors")
	rows := byWidth(4, 8)
	for vectors := tileVectors; vectors > 0; vectors-- {
		label := fmt.Sprint(name, vectors)
		g.Label(label)
		g.CMPQ(left, op.U8(vectors))
		g.JLT(op.LabelRef(fmt.Sprint(name, vectors-1)))
		for first := 0; first < tileRows; first += rows {
			sums := t.multiply(fmt.Sprint(label, "From", first), first, rows, vectors)
			t.addToResults(sums, first)
		}
		for range vectors {
			g.ADDQ(t.dstStride, t.dst)
			g.ADDQ(t.xStride, t.x)
		}
		g.SUBQ(op.U8(vectors), left)
		g.JMP(op.LabelRef(label))
	}
	g.Label(name + "0")
}

// multiply returns the lanes of each product, by vector and then by row from first on.
func (t tile) multiply(label string, first, rows, vectors int) [][]reg.VecVirtual {
	var bases []reg.Register
	var rowsAt []op.Mem
	for row := first; row < first+rows; row += 4 {
		base := pointer("tile")
		if row > 0 {
			g.LEAQ(op.Mem{Base: base, Index: t.rowStride, Scale: uint8(row)}, base)
		}
		bases = append(bases, base)
		rowsAt = append(rowsAt, fourStrides(base, t.rowStride, t.threeRows)...)
	}
	x := g.GP64()
	g.MOVQ(t.x, x)
	vectorsAt := fourStrides(x, t.xStride, nil)[:vectors]
	sums := make([][]reg.VecVirtual, vectors)
	for v := range sums {
		sums[v] = zeroVectors(rows)
	}

	lanes, left := vectorBytes/4, integer("width")
	g.SUBQ(op.U8(lanes), left)
	g.JLT(op.LabelRef(label + "Tail"))
	g.Label(label + "Whole")
	t.step(sums, rowsAt, vectorsAt, loaded)
	for _, base := range append(bases, x) {
		g.ADDQ(op.U8(vectorBytes), base)
	}
	g.SUBQ(op.U8(lanes), left)
	g.JGE(op.LabelRef(label + "Whole"))
	g.Label(label + "Tail")
	g.ADDQ(op.U8(lanes), left)
	g.JZ(op.LabelRef(label + "Done"))
	t.step(sums, rowsAt, vectorsAt, partialLoader(left))
	g.Label(label + "Done")
	return sums
}

// step adds a vector's worth of columns to the sums.
func (t tile) step(sums [][]reg.VecVirtual, rowsAt, vectorsAt []op.Mem, load func(op.Mem) reg.VecVirtual) {
	var values []reg.VecVirtual
	for _, at := range vectorsAt {
		values = append(values, load(at))
	}
	for row, at := range rowsAt {
		var weights reg.VecVirtual
		for v, value := range values {
			if v == 0 || !t.fused { // there is no spare register, so a product overwrites its weights
				weights = load(at)
			}
			if t.fused {
				g.VFMADD231PS(value, weights, sums[v][row])
			} else {
				g.VMULPS(value, weights, weights)
				g.VADDPS(weights, sums[v][row], sums[v][row])
			}
		}
	}
}

// partialLoader returns what loads count doublewords, fewer than a vector's, and clears the other
// lanes. It takes no vector register but the one that it returns.
func partialLoader(count reg.Register) func(op.Mem) reg.VecVirtual {
	if isWide() {
		mask := firstLanes(count)
		return func(src op.Mem) reg.VecVirtual {
			v := vector()
			g.VMOVUPS_Z(src, mask, v)
			return v
		}
	}
	const set = 1<<64 - 1
	origin := g.GP64()
	g.LEAQ(table("setThenClear", set, set, set, set, 0, 0, 0, 0).Offset(32), origin)
	g.NEGQ(count)
	return func(src op.Mem) reg.VecVirtual {
		v := loaded(at32(origin, count))
		g.VMASKMOVPS(src, v, v)
		return v
	}
}

// addToResults adds up the lanes of four rows at a time.
func (t tile) addToResults(sums [][]reg.VecVirtual, first int) {
	for v, dst := range fourStrides(t.dst, t.dstStride, nil)[:len(sums)] {
		for row := 0; row < len(sums[v]); row += 4 {
			four := sums[v][row:]
			quarters := addNeighbours(addNeighbours(four[0], four[1]), addNeighbours(four[2], four[3]))
			totals, place := foldToSixteenBytes(quarters, g.VADDPS), dst.Offset(4*(first+row))
			g.VADDPS(place, totals, totals)
			g.VMOVUPS(totals, place)
		}
	}
}

// addNeighbours returns, in each 16 bytes, the sums of a's two pairs of lanes and then of b's.
// It is VHADDPS, which AVX-512 lacks.
func addNeighbours(a, b reg.VecVirtual) reg.VecVirtual {
	even := vector()
	g.VSHUFPS(lowHalves, b, a, even)
	g.VSHUFPS(highHalves, b, a, a)
	g.VADDPS(even, a, a)
	return a
}
