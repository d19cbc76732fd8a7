package packed

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/kernels"
)

func unpacked(rows, columns int) *Tensor {
	return &Tensor{shape: []int{rows, columns}, rows: rows, columns: columns, plain: normal(1, rows*columns)}
}

// requireProducts compares MulBatch on every backend with float64 arithmetic on the decoded weights.
func requireProducts(t *testing.T, tensor *Tensor, vectors int) {
	defer func(was kernels.Backend) { require.NoError(t, kernels.Use(was)) }(kernels.Active())
	rows, columns := tensor.Dims()
	require.NoError(t, kernels.Use(kernels.Generic))
	weights, x := decoded(t, tensor), normal(2, vectors*columns)
	want, size := make([]float64, vectors*rows), make([]float64, vectors*rows)
	for i := range want {
		vector := x[i/rows*columns:]
		for j, w := range weights[i%rows*columns:][:columns] {
			term := float64(w) * float64(vector[j])
			want[i] += term
			size[i] += math.Abs(term)
		}
	}
	for _, backend := range kernels.Detected().Backends {
		require.NoError(t, kernels.Use(backend))
		dst := slices.Repeat([]float32{float32(math.NaN())}, len(want))
		require.NoError(t, tensor.MulBatch(dst, x))
		for i, got := range dst {
			if !(math.Abs(float64(got)-want[i]) <= 1e-6*size[i]) {
				t.Fatalf("on %s, row %d times vector %d of %d is %g, not %g",
					backend, i%rows, i/rows, vectors, got, want[i])
			}
		}
	}
}

func TestMulBatch(t *testing.T) {
	shapes := [][2]int{{1, 1}, {7, 40}, {8, 1}, {19, 77}, {9, tileColumns + 1}}
	if !testing.Short() {
		shapes = append(shapes, [][2]int{{64, 256}, {17, 2*tileColumns + 32}, {16, 2500}, {9, 40001}}...)
	}
	options := []Option{{}, WithBlock(24), WithBlock(128), WithOneTable(), WithRowTables(1), WithRowTables(3)}
	for s, shape := range shapes {
		t.Run(fmt.Sprint(shape), func(t *testing.T) {
			for _, vectors := range []int{0, 1, 2, 3, 4, 5, 50} {
				requireProducts(t, unpacked(shape[0], shape[1]), vectors)
			}
			values := normal(1, shape[0]*shape[1])
			for bits := 1; bits <= 8; bits++ {
				for i, layout := range options {
					if (testing.Short() || len(values) > 10000) && i != (s+bits)%len(options) {
						continue // packing would take too long
					}
					tensor, _, err := Pack(values, shape[:], bits, layout)
					require.NoError(t, err)
					for _, vectors := range []int{0, 1, fewestTiled + i} {
						requireProducts(t, tensor, vectors)
					}
				}
			}
		})
	}
}

func TestMulBatchOfEmptyTensors(t *testing.T) {
	for _, shape := range [][2]int{{0, 0}, {0, 5}, {3, 0}, {9, 0}} {
		requireProducts(t, unpacked(shape[0], shape[1]), 4)
	}
}

func TestMulBatchKeepsNaNToItsOwnVector(t *testing.T) {
	const rows, columns, vectors = 8, 21, 4
	tensor, _, err := Pack(normal(1, rows*columns), []int{rows, columns}, 4)
	require.NoError(t, err)
	x, dst := normal(2, vectors*columns), make([]float32, vectors*rows)
	x[columns] = float32(math.NaN())
	require.NoError(t, tensor.MulBatch(dst, x))
	for i, product := range dst {
		require.Equal(t, i/rows == 1, math.IsNaN(float64(product)), "product %d", i)
	}
}

func TestMulBatchChecksLengths(t *testing.T) {
	room := func(n int) []float32 { return make([]float32, n) }
	tensor := unpacked(4, 10)
	require.EqualError(t, tensor.MulBatch(room(8), room(25)),
		"the tensor takes vectors of 10 values, and 25 is no multiple of that")
	require.EqualError(t, tensor.MulBatch(room(9), room(20)),
		"the tensor takes 2 vectors to 4 values each, but there is room for 9 in all")
	require.Error(t, tensor.MulBatch(room(4), nil))
	require.Error(t, unpacked(4, 0).MulBatch(room(4), room(1)))
	require.Error(t, unpacked(0, 10).MulBatch(room(1), room(10)))
	require.Error(t, unpacked(1<<16, 1).MulBatch(nil, room(1<<16)), "the product is 0 in 32 bits")
}

func TestMulBatchIsConcurrentAndAllocatesNothing(t *testing.T) {
	const rows, columns, vectors = 20, tileColumns + 7, 5
	for _, layout := range layouts {
		tensor, _, err := Pack(normal(1, rows*columns), []int{rows, columns}, 4, layout)
		require.NoError(t, err)
		x, want := normal(2, vectors*columns), make([]float32, vectors*rows)
		require.Zero(t, testing.AllocsPerRun(5, func() { err = tensor.MulBatch(want, x) }))
		require.NoError(t, err)

		var callers sync.WaitGroup
		for range 4 {
			callers.Go(func() {
				got := make([]float32, len(want))
				for range 50 {
					if tensor.MulBatch(got, x) != nil || !slices.Equal(want, got) {
						t.Error("a concurrent call gave other products")
						return
					}
				}
			})
		}
		callers.Wait()
	}
}
