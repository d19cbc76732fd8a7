package kernels

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

// versus reports how many times as fast the kernel is as the plain loop, the two
// taking turns.
func versus(b *testing.B, plain, kernel func()) {
	var spent [2]time.Duration
	for b.Loop() {
		for i, f := range []func(){plain, kernel} {
			start := time.Now()
			for range 100 {
				f()
			}
			spent[i] += time.Since(start)
		}
	}
	b.ReportMetric(float64(spent[1])/float64(100*b.N), "ns/op")
	b.ReportMetric(float64(spent[0])/float64(spent[1]), "loop/kernel")
}

func BenchmarkAgainstPlainLoop(b *testing.B) {
	const n = 1024
	r := rand.New(rand.NewPCG(1, 2))
	x := fill(n, r.Float64)
	w := fill(n, r.Float64)
	inv := fill(n, r.Float64)
	dst := make([]float64, n)

	b.Run("BestSplit", func(b *testing.B) {
		versus(b,
			func() { _, dst[0] = plainSplit(x, w, inv, 0.5, 2) },
			func() { _, dst[0] = BestSplit(x, w, inv, 0.5, 2) })
	})
	b.Run("PrefixSum", func(b *testing.B) {
		versus(b, func() {
			sum := 0.0
			for i, v := range x {
				sum += v
				dst[i] = sum
			}
		}, func() { PrefixSum(dst, x) })
	})
	b.Run("WeightedPrefixSum", func(b *testing.B) {
		versus(b, func() {
			sum := 0.0
			for i, v := range x {
				sum += v * w[i]
				dst[i] = sum
			}
		}, func() { WeightedPrefixSum(dst, x, w) })
	})
	b.Run("Assign", func(b *testing.B) {
		values := fill(n, r.Float32)
		thresholds := fill(15, r.Float32)
		codes := make([]uint8, n)
		slices.Sort(thresholds)
		versus(b, func() {
			for i, v := range values {
				code := uint8(0)
				for _, t := range thresholds {
					if t < v {
						code++
					}
				}
				codes[i] = code
			}
		}, func() { Assign(codes, values, thresholds) })
	})
}
