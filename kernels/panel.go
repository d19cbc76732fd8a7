package kernels

// PanelRow is a row of a panel: 64 columns of a dense matrix.
type PanelRow = [64]float32

// panelChunk rows are as many values as another kernel's chunk.
const panelChunk = chunk / len(PanelRow{})

// GatherRows adds w[i]·panel[rows[i]] to sum, for each i in order. sum must not be one of those rows.
func GatherRows(sum *PanelRow, panel []PanelRow, rows []uint32, w []float32) {
	must(len(w) == len(rows), "GatherRows needs a weight for each row")
	for lo := 0; lo < len(rows); lo += panelChunk {
		hi := min(lo+panelChunk, len(rows))
		gatherRows(sum, panel, rows[lo:hi], w[lo:hi])
	}
}

//go:noinline
func gatherRows(sum *PanelRow, panel []PanelRow, rows []uint32, w []float32) {
	for i := gatherRowsVector(sum, panel, rows, w); i < len(rows); i++ {
		addMultiple(sum, &panel[rows[i]], w[i])
	}
}

// ScatterRows adds w[i]·x to panel[rows[i]], for each i in order. x must not be one of those rows.
func ScatterRows(panel []PanelRow, x *PanelRow, rows []uint32, w []float32) {
	must(len(w) == len(rows), "ScatterRows needs a weight for each row")
	for lo := 0; lo < len(rows); lo += panelChunk {
		hi := min(lo+panelChunk, len(rows))
		scatterRows(panel, x, rows[lo:hi], w[lo:hi])
	}
}

//go:noinline
func scatterRows(panel []PanelRow, x *PanelRow, rows []uint32, w []float32) {
	for i := scatterRowsVector(panel, x, rows, w); i < len(rows); i++ {
		addMultiple(&panel[rows[i]], x, w[i])
	}
}

// addMultiple takes four columns a step, which halves the cost of the loop.
func addMultiple(dst, x *PanelRow, w float32) {
	for j := 0; j <= len(dst)-4; j += 4 {
		dst[j] += float32(w * x[j])
		dst[j+1] += float32(w * x[j+1])
		dst[j+2] += float32(w * x[j+2])
		dst[j+3] += float32(w * x[j+3])
	}
}
