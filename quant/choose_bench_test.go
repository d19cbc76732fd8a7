package quant

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// BenchmarkChoosingAgainstSort times each way to choose k, on a million values and one thread.
func BenchmarkChoosingAgainstSort(b *testing.B) {
	const n = 1_000_000
	sorting := sortTime[float64](b, n)
	for _, name := range []string{"normal", "weighted", "lognormal", "cauchy", "uniform", "few", "groups", "octaves"} {
		b.Run(name, func(b *testing.B) {
			x, opts := choosingInput(b, name, n)
			run := func(name string, choose func() (any, error)) {
				b.Run(name, func(b *testing.B) {
					against(b, sorting, n, func() error {
						_, err := choose()
						return err
					})
				})
			}
			for _, maxK := range []int{9, 50} {
				run(fmt.Sprint("BIC,k=1..", maxK), func() (any, error) { return FitByBIC(x, 1, maxK, opts...) })
				run(fmt.Sprint("Curve,k=1..", maxK), func() (any, error) { return Curve(x, 1, maxK, opts...) })
			}
			run("FitExplaining", func() (any, error) { return FitExplaining(x, 0.99, MaxLevels, opts...) })
			book, err := Fit(x, 16, opts...)
			require.NoError(b, err)
			run("Explained", func() (any, error) { return Explained(x, book, opts...) })
		})
	}
}

// choosingInput returns a synthetic shape, or for "weighted" normal values with uniform weights.
func choosingInput(b *testing.B, name string, n int) ([]float64, []Option) {
	if name == "weighted" {
		w := sample(b, "uniform", n)
		slices.Reverse(w) // the samples share a seed
		return sample(b, "normal", n), []Option{WithThreads(1), WithWeights(w)}
	}
	return sample(b, name, n), []Option{WithThreads(1)}
}
