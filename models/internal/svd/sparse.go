package svd

import (
	"github.com/condense-go/condense/internal/parallel"
	"github.com/condense-go/condense/kernels"
)

// Sparse is a matrix in compressed sparse rows.
type Sparse struct {
	Columns int
	// Indexes and Values hold the entries, row after row. Row i ends before entry Ends[i].
	Indexes []uint32
	Values  []float32
	Ends    []int
}

// rowsBetweenChecks take a few milliseconds.
const rowsBetweenChecks = 1 << 12

// normalProduct sets dst to AᵀA·x. Each row of A is used twice while it is at hand, so A·x is never stored.
func (w workers) normalProduct(dst *tall, a *Sparse, x *tall) error {
	return parallel.For(w.ctx, w.threads, len(x.panels), func(_, panel int) error {
		clear(dst.panels[panel])
		start := 0
		for row, end := range a.Ends {
			if row%rowsBetweenChecks == 0 && w.ctx.Err() != nil {
				return w.ctx.Err()
			}
			var product kernels.PanelRow
			kernels.GatherRows(&product, x.panels[panel], a.Indexes[start:end], a.Values[start:end])
			kernels.ScatterRows(dst.panels[panel], &product, a.Indexes[start:end], a.Values[start:end])
			start = end
		}
		return nil
	})
}
