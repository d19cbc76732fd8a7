package packed

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"github.com/condense-go/condense/kernels"
)

// productCase is a matrix to time.
type productCase struct{ rows, columns, bits, block int }

// run packs the matrix once, and times it on each backend, on one thread.
func (c productCase) run(b *testing.B, body func(*testing.B, *Tensor, blas32.General)) {
	b.Run(fmt.Sprintf("%dx%d,bits=%d,block=%d", c.rows, c.columns, c.bits, c.block), func(b *testing.B) {
		tensor, _, err := Pack(normal(1, c.rows*c.columns), []int{c.rows, c.columns}, c.bits, WithBlock(c.block))
		require.NoError(b, err)
		matrix := blas32.General{Rows: c.rows, Cols: c.columns, Stride: c.columns, Data: decoded(b, tensor)}
		defer func(was kernels.Backend) { require.NoError(b, kernels.Use(was)) }(kernels.Active())
		for _, backend := range kernels.Detected().Backends {
			b.Run(string(backend), func(b *testing.B) {
				require.NoError(b, kernels.Use(backend))
				body(b, tensor, matrix)
			})
		}
	})
}

// inTurns runs each piece of work in turn, and returns the least and the median seconds of each.
func inTurns(b *testing.B, work ...func()) (least, median []float64) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // gonum's Gemm would use them all
	times := make([][]float64, len(work))
	for b.Loop() {
		for i, f := range work {
			start := time.Now()
			f()
			times[i] = append(times[i], time.Since(start).Seconds())
		}
	}
	for _, seconds := range times {
		slices.Sort(seconds)
		least, median = append(least, seconds[0]), append(median, seconds[len(seconds)/2])
	}
	return least, median
}

// BenchmarkMulVec compares a product with gonum's in float32, by their median times and by their best.
func BenchmarkMulVec(b *testing.B) {
	cases := []productCase{{4096, 4096, 4, 64}, {4096, 4096, 8, 16}, {20000, 300, 4, 32}, {20000, 300, 8, 32}}
	for bits := 2; bits <= 8; bits++ {
		cases = append(cases, productCase{4096, 4096, bits, 32})
	}
	for _, c := range cases {
		c.run(b, func(b *testing.B, tensor *Tensor, matrix blas32.General) {
			x := blas32.Vector{N: c.columns, Inc: 1, Data: normal(2, c.columns)}
			y := blas32.Vector{N: c.rows, Inc: 1, Data: make([]float32, c.rows)}
			least, median := inTurns(b,
				func() { require.NoError(b, tensor.MulVec(y.Data, x.Data)) },
				func() { blas32.Gemv(blas.NoTrans, 1, matrix, x, 0, y) })
			b.ReportMetric(1e3*median[0], "ms/product")
			b.ReportMetric(median[1]/median[0], "x-gonum")
			b.ReportMetric(least[1]/least[0], "x-gonum-best")
		})
	}
}

// BenchmarkMulBatch compares a batch with a MulVec for each vector, and with gonum's Sgemm on the
// decoded matrix.
func BenchmarkMulBatch(b *testing.B) {
	cases := []productCase{{4096, 4096, 4, 32}, {4096, 4096, 8, 32}, {20000, 300, 4, 32}, {1000, 1500, 4, 32}}
	for _, c := range cases {
		c.run(b, func(b *testing.B, tensor *Tensor, matrix blas32.General) {
			for _, vectors := range []int{2, 4, 8, 32} {
				b.Run(fmt.Sprint("vectors=", vectors), func(b *testing.B) { timeBatch(b, tensor, matrix, vectors) })
			}
		})
	}
}

func timeBatch(b *testing.B, tensor *Tensor, matrix blas32.General, vectors int) {
	rows, columns := tensor.Dims()
	x := blas32.General{Rows: vectors, Cols: columns, Stride: columns, Data: normal(2, vectors*columns)}
	y := blas32.General{Rows: vectors, Cols: rows, Stride: rows, Data: make([]float32, vectors*rows)}
	oneByOne := func() {
		for v := range vectors {
			require.NoError(b, tensor.MulVec(y.Data[v*rows:][:rows], x.Data[v*columns:][:columns]))
		}
	}
	least, median := inTurns(b,
		func() { require.NoError(b, tensor.MulBatch(y.Data, x.Data)) },
		oneByOne,
		func() { blas32.Gemm(blas.NoTrans, blas.Trans, 1, x, matrix, 0, y) })
	b.ReportMetric(1e3*median[0]/float64(vectors), "ms/vector")
	b.ReportMetric(median[1]/median[0], "x-MulVec")
	b.ReportMetric(least[1]/least[0], "x-MulVec-best")
	b.ReportMetric(median[2]/median[0], "x-gonum")
}
