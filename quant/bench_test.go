package quant

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/internal/synth"
)

const tenMillion = 10_000_000

// quickest returns the least time of a few calls.
func quickest(calls int, f func()) time.Duration {
	least := time.Duration(1 << 62)
	for range calls {
		start := time.Now()
		f()
		least = min(least, time.Since(start))
	}
	return least
}

// sortTime is what slices.Sort takes for n shuffled normal values.
func sortTime[T float32 | float64](b *testing.B, n int) time.Duration {
	x, least := make([]T, n), time.Duration(1<<62)
	for range 2 {
		for i, v := range sample(b, "normal", n) {
			x[i] = T(v)
		}
		least = min(least, quickest(1, func() { slices.Sort(x) }))
	}
	return least
}

// against reports how many times as fast as a baseline the quickest call of fit
// is, and the bytes that the first call allocates for each of n values.
func against(b *testing.B, baseline time.Duration, n int, fit func() error) {
	// Two collections empty the pool, so the first call has no workspace.
	runtime.GC()
	runtime.GC()
	bytes := allocated(func() { require.NoError(b, fit()) })
	least := time.Duration(1 << 62)
	for b.Loop() {
		least = min(least, quickest(1, func() { require.NoError(b, fit()) }))
	}
	b.ReportMetric(float64(baseline)/float64(least), "×")
	b.ReportMetric(least.Seconds()*1000, "best-ms")
	b.ReportMetric(float64(bytes)/float64(n), "B/value")
}

func fitting[T Value](x []T, k int, opts ...Option) func() error {
	return func() error {
		_, err := Fit(x, k, append([]Option{WithThreads(1)}, opts...)...)
		return err
	}
}

func BenchmarkAgainstSort(b *testing.B) {
	sorting := sortTime[float64](b, tenMillion)
	for _, name := range synth.Names() {
		b.Run(name, func(b *testing.B) {
			x := sample(b, name, tenMillion)
			for _, k := range []int{16, 256, 1024, 4096} {
				b.Run(fmt.Sprint("k=", k), func(b *testing.B) { against(b, sorting, len(x), fitting(x, k)) })
			}
			if name == "normal" {
				w := sample(b, "uniform", len(x))
				b.Run("weighted", func(b *testing.B) { against(b, sorting, len(x), fitting(x, 16, WithWeights(w))) })
				b.Run("symmetric", func(b *testing.B) { against(b, sorting, len(x), fitting(x, 9, WithSymmetry())) })
			}
		})
	}
}

func BenchmarkVectorsAgainstSort(b *testing.B) {
	x := readTensor(b, "weights/en_core_web_md.safetensors", "vocab.vectors")
	sorting := sortTime[float32](b, len(x))
	w := make([]float32, len(x))
	halved := make([]BFloat16, len(x))
	for i, v := range sample(b, "uniform", len(x)) {
		w[i], halved[i] = float32(v), BFloat16(columnOf(halved).Kind.Narrow(float64(x[i])))
	}
	b.Run("plain", func(b *testing.B) { against(b, sorting, len(x), fitting(x, 16)) })
	b.Run("weighted", func(b *testing.B) { against(b, sorting, len(x), fitting(x, 16, WithWeights(w))) })
	b.Run("bfloat16", func(b *testing.B) { against(b, sorting, len(x), fitting(halved, 16)) })
}

func BenchmarkObjectivesAgainstSort(b *testing.B) {
	sorting := sortTime[float64](b, tenMillion)
	for _, name := range []string{"normal", "lognormal", "even", "outlier", "zeros", "groups", "octaves"} {
		b.Run(name, func(b *testing.B) {
			x := sample(b, name, tenMillion)
			for _, o := range []Objective{Median, Stochastic} {
				b.Run(o.String(), func(b *testing.B) { against(b, sorting, len(x), fitting(x, 16, WithObjective(o))) })
			}
		})
	}
}

func BenchmarkSketchAgainstSort(b *testing.B) {
	x := sample(b, "normal", tenMillion)
	baseline := sortTime[float64](b, len(x))
	for _, k := range []int{16, 64, 256} {
		b.Run(fmt.Sprintf("k=%d", k), func(b *testing.B) {
			passes := 0
			against(b, baseline, len(x), func() error {
				s, err := NewSketch(k, WithThreads(1))
				passes = 0
				for estimate := (Estimate{}); err == nil && !estimate.Exact; passes++ {
					err = Add(s, x)
					if err == nil {
						estimate, err = s.EndPass()
					}
				}
				return err
			})
			b.ReportMetric(float64(passes), "passes")
		})
	}
}

// BenchmarkRowsAgainstSort takes many different rows, so that no branch predictor learns one.
func BenchmarkRowsAgainstSort(b *testing.B) {
	const n = 3 << 18
	normal, weights := sample(b, "normal", n), sample(b, "uniform", n)
	slices.Reverse(weights)
	for _, c := range []struct {
		name     string
		row, k   int
		weighted bool
	}{
		{"normal", 4096, 16, false}, {"student", 4096, 16, true}, {"normal", 768, 16, false},
		{"normal", 128, 8, false}, {"student", 128, 8, true}, {"normal", 32, 4, false},
		{"normal", 16384, 16, false}, {"normal", 100_000, 16, false},
	} {
		b.Run(fmt.Sprintf("%s,n=%d,k=%d,weighted=%v", c.name, c.row, c.k, c.weighted), func(b *testing.B) {
			x, scratch := sample(b, c.name, n), make([]float64, c.row)
			eachRow := func(do func(lo, hi int)) time.Duration {
				return quickest(1, func() {
					for hi := c.row; hi <= n; hi += c.row {
						do(hi-c.row, hi)
					}
				})
			}
			sorting, fitting := time.Hour, time.Hour
			for b.Loop() {
				sorting = min(sorting, eachRow(func(lo, hi int) {
					copy(scratch, normal[lo:hi])
					slices.Sort(scratch)
				}))
				fitting = min(fitting, eachRow(func(lo, hi int) {
					var w []float64
					if c.weighted {
						w = weights[lo:hi]
					}
					if _, err := Fit(x[lo:hi], c.k, WithThreads(1), WithWeights(w)); err != nil {
						b.Fatal(err)
					}
				}))
			}
			b.ReportMetric(float64(sorting)/float64(fitting), "×")
			b.ReportMetric(float64(fitting)/float64(n/c.row*c.row), "ns/value")
		})
	}
}

var sink float64

// read is one plain pass over x, quick enough that memory sets its pace.
func read(x []float64) {
	var a, b, c, d, e, f, g, h float64
	for ; len(x) >= 8; x = x[8:] {
		a, b = a+x[0], b+x[1]
		c, d = c+x[2], d+x[3]
		e, f = e+x[4], f+x[5]
		g, h = g+x[6], h+x[7]
	}
	sink = a + b + c + d + e + f + g + h
}

func BenchmarkScaling(b *testing.B) {
	x := sample(b, "normal", 10*tenMillion)
	fit := func(n, threads int) func() {
		return func() { require.NoError(b, fitting(x[:n], 16, WithThreads(threads))()) }
	}
	for b.Loop() {
		small := quickest(9, fit(tenMillion, 1))
		large := quickest(5, fit(len(x), 1))
		shared := quickest(5, fit(len(x), 2))
		b.ReportMetric(float64(large)/float64(small), "100M/10M")
		b.ReportMetric(float64(large)/float64(shared), "1/2-threads")
		b.ReportMetric(float64(small)/float64(quickest(9, func() { read(x[:tenMillion]) })), "10M-reads")
		b.ReportMetric(float64(large)/float64(quickest(5, func() { read(x) })), "100M-reads")
	}
}
