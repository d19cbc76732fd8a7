package main

import (
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// panelRowBytes is a row of 64 float32, which takes half of AVX2's registers.
const panelRowBytes = 256

// panelProducts are the two halves of a sparse matrix's product with a panel. One row stays in registers throughout.
func panelProducts() {
	const doc = "stops at a row that the panel lacks, and returns how many are done. It needs at least one."
	begin("GatherRows", "func(sum *[64]float32, panel [][64]float32, rows []uint32, w []float32) int", doc)
	sum := integer("sum")
	held := loadPanelRow(sum)
	eachPanelRow(func(row op.Mem, weight reg.VecVirtual) {
		for i, v := range held {
			term := vector()
			g.VMULPS(row.Offset(i*vectorBytes), weight, term)
			g.VADDPS(term, v, v)
		}
	})
	for i, v := range held {
		g.VMOVUPS(v, op.Mem{Base: sum, Disp: i * vectorBytes})
	}
	end()

	begin("ScatterRows", "func(panel [][64]float32, x *[64]float32, rows []uint32, w []float32) int", doc)
	held = loadPanelRow(integer("x"))
	eachPanelRow(func(row op.Mem, weight reg.VecVirtual) {
		for i, v := range held {
			term := vector()
			g.VMULPS(v, weight, term)
			g.VADDPS(row.Offset(i*vectorBytes), term, term)
			g.VMOVUPS(term, row.Offset(i*vectorBytes))
		}
	})
	end()
}

func loadPanelRow(row reg.Register) (vectors []reg.VecVirtual) {
	for offset := 0; offset < panelRowBytes; offset += vectorBytes {
		vectors = append(vectors, loaded(op.Mem{Base: row, Disp: offset}))
	}
	return vectors
}

// eachPanelRow emits the loop over the listed rows, and stores the result.
func eachPanelRow(body func(row op.Mem, weight reg.VecVirtual)) {
	panel, height := pointer("panel"), length("panel")
	rows, count := pointer("rows"), length("rows")
	w, i := pointer("w"), zeroed()
	row := g.GP64()
	g.Label("next")
	g.MOVL(at32(rows, i), row.As32())
	g.CMPQ(row, height)
	g.JCC(op.LabelRef("done"))
	g.SHLQ(op.U8(8), row) // times panelRowBytes
	g.ADDQ(panel, row)
	body(op.Mem{Base: row}, repeated(at32(w, i), 4))
	g.INCQ(i)
	g.CMPQ(i, count)
	g.JLT(op.LabelRef("next"))
	g.Label("done")
	g.Store(i, g.ReturnIndex(0))
}
