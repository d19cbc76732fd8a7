package packed

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/blas/blas32"
)

// BenchmarkError reports the size and error of known formats and of ours.
func BenchmarkError(b *testing.B) {
	for _, name := range models {
		run := func(format string, figures func(*testing.B, []weights) (bits, meanError float64)) {
			b.Run(name+"/"+format, func(b *testing.B) {
				model := loadModel(b, name)
				var bits, meanError float64
				for b.Loop() {
					bits, meanError = figures(b, model)
				}
				b.ReportMetric(bits, "bits/weight")
				b.ReportMetric(1e6*meanError, "ppm-error")
			})
		}
		ours := func(format string, bits int, layout Option) {
			run(format, func(b *testing.B, model []weights) (float64, float64) {
				return packModel(b, model, bits, layout)
			})
		}
		for _, known := range knowns {
			run(known.name, func(_ *testing.B, model []weights) (float64, float64) {
				return known.bits(), known.errorOn(model)
			})
		}
		for _, bits := range []int{2, 3, 4, 6, 8} {
			ours(fmt.Sprintf("bits=%d", bits), bits, Option{})
		}
		ours("bits=4,block=64", 4, WithBlock(64))
		ours("bits=4,one-table", 4, WithOneTable())
	}
}

func timed(total *time.Duration, work func()) {
	start := time.Now()
	work()
	*total += time.Since(start)
}

// BenchmarkPack compares default packing on one thread with sorting as many
// random float64 values.
func BenchmarkPack(b *testing.B) {
	run := func(name string, load func(*testing.B) []weights) {
		b.Run(name, func(b *testing.B) {
			model := load(b)
			var random []float64
			r := rand.New(rand.NewPCG(1, 2))
			for _, w := range model {
				for range w.values {
					random = append(random, r.NormFloat64())
				}
			}
			var packing, sorting time.Duration
			for b.Loop() {
				unsorted := slices.Clone(random)
				timed(&sorting, func() { slices.Sort(unsorted) })
				timed(&packing, func() {
					for _, w := range model {
						_, _, err := Pack(w.values, w.shape, 4, WithThreads(1))
						require.NoError(b, err)
					}
				})
			}
			b.ReportMetric(float64(packing)/float64(b.N*len(random)), "ns/weight")
			b.ReportMetric(float64(packing)/float64(sorting), "pack/sort")
		})
	}
	for _, name := range models {
		run(name, func(b *testing.B) []weights { return loadModel(b, name) })
	}
	run("normal-2048x2048", func(*testing.B) []weights {
		return []weights{{shape: []int{2048, 2048}, values: normal(1, 2048*2048)}}
	})
}

// BenchmarkRow looks up rows of 300 weights.
func BenchmarkRow(b *testing.B) {
	const rows, columns = 1000, 300
	tensor, _, err := Pack(normal(1, rows*columns), []int{rows, columns}, 4)
	require.NoError(b, err)
	row := make([]float32, columns)
	for i := 0; b.Loop(); i++ {
		err = tensor.Row(row, i%rows)
	}
	require.NoError(b, err)
}

// BenchmarkNeighbours reports how many of a word vector's ten nearest
// neighbours by cosine are still among them, over the distinct rows.
func BenchmarkNeighbours(b *testing.B) {
	model := loadModel(b, "en_core_web_md")
	w := model[slices.IndexFunc(model, func(w weights) bool { return w.name == "vocab.vectors" })]
	columns := w.shape[1]
	var distinct []int
	seen := map[string]bool{}
	for row := range w.shape[0] {
		if key := fmt.Sprint(w.values[row*columns:][:columns]); !seen[key] {
			seen[key], distinct = true, append(distinct, row)
		}
	}
	var original [][]int
	run := func(format string, restore func() []float32) {
		b.Run(format, func(b *testing.B) {
			if original == nil {
				original = tenNearest(w.values, columns, distinct)
			}
			kept := 0
			for b.Loop() {
				for row, neighbours := range tenNearest(restore(), columns, distinct) {
					kept += len(slices.DeleteFunc(neighbours, func(other int) bool {
						return !slices.Contains(original[row], other)
					}))
				}
			}
			b.ReportMetric(float64(kept)/float64(b.N*len(distinct)), "of-10")
			b.ReportMetric(float64(len(distinct)), "rows")
		})
	}
	for _, known := range knowns {
		run(known.name, func() []float32 { return known.restored(w.values) })
	}
	for _, format := range [][2]int{{2, 32}, {3, 32}, {4, 64}, {4, 32}, {6, 32}, {8, 32}} {
		run(fmt.Sprintf("bits=%d,block=%d", format[0], format[1]), func() []float32 {
			tensor, _, err := Pack(w.values, w.shape, format[0], WithBlock(format[1]))
			require.NoError(b, err)
			return decoded(b, tensor)
		})
	}
}

// tenNearest returns, for each of the listed rows, its neighbours' places in that list.
func tenNearest(values []float32, columns int, rows []int) [][]int {
	units := make([][]float32, len(rows))
	for i, row := range rows {
		v := blas32.Vector{N: columns, Inc: 1, Data: slices.Clone(values[row*columns:][:columns])}
		blas32.Scal(1/max(blas32.Nrm2(v), 1e-30), v)
		units[i] = v.Data
	}
	type neighbour struct {
		place  int
		cosine float32
	}
	best := make([][]neighbour, len(rows))
	offer := func(row int, n neighbour) {
		if list := best[row]; len(list) < 10 || n.cosine > list[9].cosine {
			list = append(list[:min(len(list), 9)], n)
			slices.SortStableFunc(list, func(a, b neighbour) int { return cmp.Compare(b.cosine, a.cosine) })
			best[row] = list
		}
	}
	for i := range units {
		for j := range i {
			cosine := blas32.Implementation().Sdot(columns, units[i], 1, units[j], 1)
			offer(i, neighbour{j, cosine})
			offer(j, neighbour{i, cosine})
		}
	}
	places := make([][]int, len(rows))
	for i, list := range best {
		for _, n := range list {
			places[i] = append(places[i], n.place)
		}
	}
	return places
}
