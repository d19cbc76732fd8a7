package quant

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/kernels"
)

// The lengths that reach the sort, and the histogram in one stripe and in two.
var frontEndLengths = []int{50, 20_000, 270_000}

func narrow(x []float64) []float32 {
	out := make([]float32, len(x))
	for i, v := range x {
		out[i] = float32(v)
	}
	return out
}

func TestRefusals(t *testing.T) {
	x := []float64{1, 2, 3}
	for want, err := range map[string]error{
		"no values":            FitInto(nil, nil, x[:0], 2),
		"k is 0":               FitInto(nil, nil, x, 0),
		"k is 65537":           FitInto(nil, nil, x, MaxLevels+1),
		"odd k":                FitInto(nil, nil, x, 4, WithZero(), WithSymmetry()),
		"2 weights for 3":      FitInto(nil, nil, x, 2, WithWeights(x[:2])),
		"0 weights for 3":      FitInto(nil, nil, x, 2, WithWeights([]float32{})),
		"every weight is zero": FitInto(nil, nil, x, 2, WithWeights(make([]float32, 3)), WithZero()),
		"none is finite":       FitInto(nil, nil, []float64{math.NaN()}, 2, WithSkipNonFinite()),
		"unknown Method(7)":    FitInto(nil, nil, x, 2, WithMethod(7)),
		"too small to scale":   FitInto(nil, nil, x, 2, WithWeights([]float64{1e308, 1e308, 1e-320})),
	} {
		require.ErrorContains(t, err, want)
	}
}

func TestFirstBadInputIsNamed(t *testing.T) {
	for _, n := range frontEndLengths {
		for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
			x := sample(t, "normal", n)
			w := slices.Repeat([]float64{1}, n)
			at := n * 2 / 3
			x[at], x[n-1] = bad, bad
			_, err := Fit(x, 4, WithThreads(3))
			require.Equal(t, &InputError{int64(at), ErrNotFinite}, err)

			w[at-1], w[at+1] = -math.Abs(bad), -1
			_, err = Fit(narrow(x), 4, WithWeights(narrow(w)), WithSkipNonFinite())
			require.Equal(t, &InputError{int64(at - 1), ErrWeight}, err)
			if testing.Short() {
				break
			}
		}
	}
}

func TestSkippedValuesAreCountedAndIgnored(t *testing.T) {
	for _, n := range frontEndLengths[:2] {
		for _, name := range []string{"normal", "sorted", "few"} {
			for _, p := range []problem{{k: 5}, {k: 5, symmetric: true}, {k: 300}} {
				p.x = sample(t, name, n)
				dirty := slices.Insert(slices.Clone(p.x), n/3, math.NaN(), math.Inf(-1), math.Inf(1))
				book, err := Fit(dirty, p.k, p.options(WithSkipNonFinite())...)
				require.NoError(t, err)
				require.EqualValues(t, 3, book.Skipped)
				requireAsSorted(t, p, book)
			}
		}
	}
}

func TestFloat32IsFittedAsItsValues(t *testing.T) {
	type weight float32
	for _, n := range frontEndLengths[:2] {
		x, w := narrow(sample(t, "lognormal", n)), narrow(sample(t, "uniform", n))
		named, p := make([]weight, n), problem{k: 7}
		for i := range x {
			named[i] = weight(x[i])
			p.x = append(p.x, float64(x[i]))
			p.w = append(p.w, float64(w[i]))
		}
		want, err := Fit(p.x, p.k, p.options()...)
		require.NoError(t, err)
		book, err := Fit(named, p.k, WithWeights(w))
		require.NoError(t, err)
		require.Equal(t, want, book)
	}
}

func testHalves[T interface {
	Float16 | BFloat16
	Float32() float32
}](t *testing.T) {
	for _, n := range frontEndLengths[:2] {
		x := make([]T, n)
		wide := sample(t, "cauchy", n)
		kind := columnOf([]T{0}).Kind
		for i, v := range wide {
			x[i] = T(kind.Narrow(min(max(v, -6e4), 6e4)))
			wide[i] = float64(x[i].Float32())
		}
		w := sample(t, "few", n)
		for _, p := range []problem{{k: 16}, {k: 9, symmetric: true}, {k: 6, zero: true, w: w}} {
			p.x = wide
			book, err := Fit(x, p.k, p.options()...)
			require.NoError(t, err)
			requireAsSorted(t, p, book)
		}
		x[n-7] = T(kind.Narrow(math.Inf(-1)))
		_, err := Fit(x, 4)
		require.Equal(t, &InputError{int64(n - 7), ErrNotFinite}, err)
		book, err := Fit(x, 4, WithSkipNonFinite(), WithSymmetry())
		require.NoError(t, err)
		require.EqualValues(t, 1, book.Skipped)
		w[3] = -1
		_, err = Fit(x, 4, WithWeights(w))
		require.Equal(t, &InputError{3, ErrWeight}, err)
	}
}

func TestHalves(t *testing.T) {
	t.Run("float16", testHalves[Float16])
	t.Run("bfloat16", testHalves[BFloat16])
}

func TestWorkspaceStopsAllocation(t *testing.T) {
	var book Codebook
	var ws Workspace
	for _, n := range frontEndLengths[:2] {
		for _, name := range []string{"normal", "zeros", "groups"} {
			x := sample(t, name, n)
			w := narrow(sample(t, "uniform", n))
			halves := make([]Float16, n)
			for i := range halves {
				halves[i] = Float16(i % 9000)
			}
			codes := make([]uint8, n)
			// The count is of the whole process. Its mean is rounded down, which drops one stray of the runtime.
			require.Zero(t, testing.AllocsPerRun(3, func() {
				for _, err := range [...]error{
					FitInto(&book, &ws, x, 16, WithThreads(1)),
					FitInto(&book, &ws, w, 9, WithThreads(1), WithSymmetry(), WithWeights(w)),
					FitInto(&book, &ws, halves, 8, WithThreads(1), WithZero(), WithContext(context.Background())),
					Encode(codes, halves, &book), Encode(codes, w, &book), Decode(halves[:0], codes[:0], &book),
				} {
					if err != nil {
						t.Fatal(err)
					}
				}
			}), name)
		}
	}
}

func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestMemory(t *testing.T) {
	skipIfShort(t)
	x := sample(t, "normal", tenMillion)
	limit := WithMemoryLimit(16 << 20)
	fitted := allocated(func() { require.NoError(t, FitInto(nil, new(Workspace), x, 16, WithThreads(1), limit)) })
	require.Less(t, fitted, uint64(len(x)*8/10))
	refused := allocated(func() { require.ErrorIs(t, fitting(x, 4096, limit)(), ErrMemoryLimit) })
	require.Less(t, refused, uint64(16<<20))
	require.ErrorIs(t, fitting(x[:1e6], 4096, WithMethod(Quadratic))(), ErrTooLarge)
}

func TestCancellation(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, n := range frontEndLengths {
		book := Codebook{Levels: []float64{7}}
		require.ErrorIs(t, FitInto(&book, nil, sample(t, "normal", n), 4, WithContext(cancelled)), context.Canceled)
		require.Equal(t, Codebook{Levels: []float64{7}}, book)
	}
	if runtime.GOOS == "js" {
		t.Skip("timers do not interrupt a running goroutine")
	}
	soon, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := Fit(sample(t, "even", 400_000), 4, WithMethod(Quadratic), WithContext(soon))
	require.ErrorIs(t, err, context.DeadlineExceeded)
}

func TestMatrixPartsAreFittedAlone(t *testing.T) {
	const rows, columns = 23, 10
	x, w := narrow(sample(t, "normal", rows*columns)), sample(t, "uniform", rows*columns)
	for _, group := range []int{1, 4, 1000} {
		for _, byColumn := range []bool{false, true} {
			fit, partOf := FitRows[float32], func(i int) int { return i / columns / group }
			if byColumn {
				fit, partOf = FitColumns[float32], func(i int) int { return i % columns / group }
			}
			books, err := fit(x, columns, group, 3, WithWeights(w), WithThreads(3))
			require.NoError(t, err)
			require.Len(t, books, partOf(len(x)-1)+1)
			for part := range books {
				var p problem
				for i, v := range x {
					if partOf(i) == part {
						p.x, p.w = append(p.x, float64(v)), append(p.w, w[i])
					}
				}
				want, err := Fit(p.x, 3, p.options()...)
				require.NoError(t, err)
				require.Equal(t, *want, books[part])
			}
			bad := slices.Clone(x)
			bad[157] = float32(math.NaN())
			_, err = fit(bad, columns, group, 3)
			require.Equal(t, &InputError{157, ErrNotFinite}, err)
		}
	}
	_, err := FitRows(x, 7, 1, 3)
	require.ErrorContains(t, err, "rows of 7 columns")
	clear(w[20:30])
	_, err = FitRows(x, columns, 1, 3, WithWeights(w))
	require.ErrorContains(t, err, "row 2: no values")
}

// portable draws a skewed bell from integers alone, so that it is the same everywhere.
func portable(n int, seed uint64) []float64 {
	r, x := rand.NewPCG(seed, 0), make([]float64, n)
	for i := range x {
		x[i] = float64(int64(r.Uint64()>>20+r.Uint64()>>20+r.Uint64()>>19)-1<<44) / float64(1<<42+r.Uint64()>>22)
	}
	return x
}

// CI runs this on every architecture. A change of method may change the digest,
// which must then change on all of them alike.
func TestSameBitsEverywhere(t *testing.T) {
	defer func(b kernels.Backend) { require.NoError(t, kernels.Use(b)) }(kernels.Active())
	for threads, backend := range kernels.Detected().Backends {
		require.NoError(t, kernels.Use(backend))
		digest := crc32.NewIEEE()
		record := func(result any, err error) {
			require.NoError(t, err)
			require.NoError(t, json.NewEncoder(digest).Encode(result))
		}
		for _, n := range frontEndLengths {
			x := portable(n, 1)
			w := portable(n, 2)
			halves := make([]BFloat16, n)
			for i := range w {
				w[i], halves[i] = math.Abs(w[i]), BFloat16(math.Float32bits(float32(x[i]))>>16)
			}
			on := WithThreads(threads + 1)
			record(Fit(x, 16, on))
			record(Fit(narrow(x), 9, on, WithSymmetry(), WithWeights(w)))
			record(Fit(halves, 12, on, WithZero(), WithWeights(w)))
			far := slices.Clone(x)
			for i := 0; i < n; i += 3 {
				far[i] += 1e6
			}
			record(Fit(far, 10, on))
			record(Fit(far, 5, on, WithObjective(Median)))
			x, w = x[:min(n, 12_000)], w[:min(n, 12_000)]
			record(Fit(x, 1000, on, WithWeights(w)))
			record(Fit(x, 7, WithObjective(Median), WithWeights(w)))
			record(Fit(x, 7, WithObjective(Stochastic), WithWeights(w)))
			record(Fit(x[:min(n, 500)], 5, WithMethod(Quadratic)))
			record(Fit(x[:min(n, 500)], 5, WithMethod(Bisection)))
			if n == frontEndLengths[1] {
				for _, p := range []problem{{x: x, k: 4}, {x: x, w: w, k: 5, symmetric: true}} {
					s := newSketch(t, p, WithMemoryLimit(tightLimit))
					record(passByShards(t, s, p))
					record(marshal(t, s), nil)
				}
			}
		}
		require.Equal(t, "ee46b2c3", fmt.Sprintf("%08x", digest.Sum32()), backend)
	}
}
