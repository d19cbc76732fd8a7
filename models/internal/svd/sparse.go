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

// Times returns A·x. Both x and the result have so many columns, and lie row after row.
func (a *Sparse) Times(x []float32, columns int) []float32 {
	product := make([]float32, len(a.Ends)*columns)
	start := 0
	for row, end := range a.Ends {
		sums := product[row*columns:][:columns]
		for i := start; i < end; i++ {
			for j, v := range x[int(a.Indexes[i])*columns:][:columns] {
				sums[j] += a.Values[i] * v
			}
		}
		start = end
	}
	return product
}
