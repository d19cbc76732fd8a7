package kernels

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/internal/guarded"
)

// lengths covers every tail of every batch size, and the seams between chunks.
func lengths() []int {
	var all []int
	for n := range 100 {
		all = append(all, n)
	}
	if testing.Short() {
		return append(all[:41], 64, 99, 1025)
	}
	for n := 512; n < 528; n++ { // some kernels of AVX-512 take only long inputs
		all = append(all, n)
	}
	return append(all, 127, 128, 129, 1023, 1024, 1025, chunk-1, chunk, chunk+1, 2*chunk+37)
}

// everywhere runs body at every length, on every backend, against either guard
// page, and demands equal bits of what it returns.
func everywhere(t *testing.T, body func(t *testing.T, r *rand.Rand, n int, side guarded.Side) []float64) {
	defer restore(t, Active())
	for _, n := range lengths() {
		var want []uint64
		for _, backend := range Detected().Backends {
			require.NoError(t, Use(backend))
			for _, side := range []guarded.Side{guarded.Start, guarded.End} {
				got := []uint64{}
				for _, v := range body(t, rand.New(rand.NewPCG(1, uint64(n))), n, side) {
					got = append(got, math.Float64bits(v))
				}
				if want == nil {
					want = got
				}
				require.True(t, slices.Equal(want, got), "%s differs at length %d", backend, n)
			}
		}
	}
}

func restore(t testing.TB, b Backend) { require.NoError(t, Use(b)) }

func fill[T any](n int, next func() T) []T {
	x := make([]T, n)
	for i := range x {
		x[i] = next()
	}
	return x
}

func TestRunningSums(t *testing.T) {
	everywhere(t, func(t *testing.T, r *rand.Rand, n int, side guarded.Side) []float64 {
		x, w := guarded.Copy(t, side, fill(n, r.NormFloat64)), guarded.Copy(t, side, fill(n, r.Float64))
		var got [4][]float64
		for i := range got {
			got[i] = guarded.Copy(t, side, x)
		}
		PrefixSum(got[0], got[0])
		WeightedPrefixSum(got[1], x, w)
		SuffixSum(got[2], got[2])
		WeightedSuffixSum(got[3], x, w)
		var want [4]float64
		worst := 0.0
		for i := range x {
			back := n - 1 - i
			want = [4]float64{want[0] + x[i], want[1] + x[i]*w[i], want[2] + x[back], want[3] + x[back]*w[back]}
			for kind, at := range [4]int{i, i, back, back} {
				worst = max(worst, math.Abs(got[kind][at]-want[kind]))
			}
		}
		require.Less(t, worst, 1e-10)
		return slices.Concat(got[:]...)
	})
}

func TestMeanSteps(t *testing.T) {
	everywhere(t, func(t *testing.T, r *rand.Rand, n int, side guarded.Side) []float64 {
		a := fill(6, func() []float64 { return guarded.Copy(t, side, fill(n, r.ExpFloat64)) })
		MeanSteps(a[0], a[1], a[2], a[3], a[4], a[5])
		for i := range min(n, 130) {
			require.InEpsilon(t, a[2][i]*a[3][i]/(a[4][i]*a[5][i]), a[0][i], 1e-14)
			require.Equal(t, 1/a[5][i], a[1][i])
		}
		return slices.Concat(a[0], a[1])
	})
}

func TestPrefixMoments(t *testing.T) {
	everywhere(t, func(t *testing.T, r *rand.Rand, n int, side guarded.Side) []float64 {
		a := fill(5, func() []float64 { return guarded.Copy(t, side, fill(n, r.Float64)) })
		PrefixMoments(a[0], a[1], a[2], a[3], a[4], 0.25, 2, 0.5, 1e12) // a bias that needs the compensation
		var want [3]float64
		for i, x := range a[3] {
			term := a[4][i] / 2
			for power := range want {
				want[power] += term
				term *= 2*x - 0.5
				if math.Abs(a[power][i]-want[power]) > 1e-12*float64(i+1) {
					t.Fatalf("sum %d of power %d is %g, not %g", i, power, a[power][i], want[power])
				}
			}
		}
		return slices.Concat(a[:3]...)
	})
}

func plainSplit(base, dist, inv []float64, d, u float64) (best int, least float64) {
	least = math.Inf(1)
	for j := range base {
		cost := base[j] + (dist[j]+d)*(dist[j]+d)/(inv[j]+u)
		if cost < least {
			best, least = j, cost
		}
	}
	return best, least
}

func TestBestSplit(t *testing.T) {
	everywhere(t, func(t *testing.T, r *rand.Rand, n int, side guarded.Side) (out []float64) {
		for _, next := range []func() float64{
			r.Float64,
			func() float64 { return float64(r.IntN(3)) },
			func() float64 { return []float64{math.NaN(), math.Inf(1), 1, 2}[r.IntN(4)] },
			math.NaN,
		} {
			a := fill(3, func() []float64 { return guarded.Copy(t, side, fill(n, next)) })
			j, cost := BestSplit(a[0], a[1], a[2], 0.5, 2)
			wantJ, want := plainSplit(a[0], a[1], a[2], 0.5, 2)
			require.Equal(t, wantJ, j)
			require.Equal(t, want, cost)
			out = append(out, cost)
		}
		return out
	})
}

func TestBestSplits(t *testing.T) {
	everywhere(t, func(t *testing.T, r *rand.Rand, rows int, side guarded.Side) (out []float64) {
		for _, n := range []int{1, 1 + r.IntN(9), rows + 1} {
			// Parabolas with ascending vertices: the lowest one moves right with d.
			dist, d := fill(n, func() float64 { return -r.Float64() }), fill(rows, r.Float64)
			slices.Sort(dist)
			slices.Reverse(dist)
			slices.Sort(d)
			guard := func(x []float64) []float64 { return guarded.Copy(t, side, x) }
			base := guard(fill(n, func() float64 { return r.Float64() / 100 }))
			inv, u := guard(slices.Repeat([]float64{1}, n)), guard(slices.Repeat([]float64{2}, rows))
			cost, split := guard(d), guarded.Copy(t, side, make([]int32, rows))
			BestSplits(cost, split, base, guard(dist), inv, guard(d), u)
			for i := 0; i < rows; i += 1 + rows/16 {
				j, want := plainSplit(base, dist, inv, d[i], 2)
				require.Equal(t, [2]float64{float64(j), want}, [2]float64{float64(split[i]), cost[i]})
			}
			out = append(out, cost...)
		}
		return out
	})
}

// awkward draws mostly normal values, and some that kernels get wrong.
func awkward[T Float](r *rand.Rand) func() T {
	odd := []float64{
		math.NaN(), math.Inf(1), math.Inf(-1), 0, math.Copysign(0, -1), 3e38, -1e-42, -2, 2, 0.25, 1 << 31,
	}
	return func() T {
		if r.IntN(8) == 0 {
			return T(odd[r.IntN(len(odd))])
		}
		return T(r.NormFloat64())
	}
}

func TestBounds(t *testing.T) {
	everywhere(t, func(t *testing.T, r *rand.Rand, n int, side guarded.Side) []float64 {
		x := fill(n, awkward[float64](r))
		if n%2 == 0 {
			x = fill(n, r.NormFloat64)
		}
		least, greatest := Bounds(guarded.Copy(t, side, x))
		x = slices.DeleteFunc(x, math.IsNaN)
		require.Equal(t, slices.Min(append(x, math.Inf(1))), least)
		require.Equal(t, slices.Max(append(x, math.Inf(-1))), greatest)
		return []float64{least, greatest}
	})
}

func testAssign[C uint8 | uint16, T Float](t *testing.T) {
	everywhere(t, func(t *testing.T, r *rand.Rand, n int, side guarded.Side) (out []float64) {
		for _, count := range []int{0, 15, 1 + r.IntN(100), min(int(^C(0)), max(255, n))} {
			thresholds := fill(count, func() T { return T(math.Round(r.NormFloat64()*1024) / 1024) })
			slices.Sort(thresholds)
			x := guarded.Copy(t, side, fill(n, awkward[T](r)))
			codes := guarded.Copy(t, side, make([]C, n))
			Assign(codes, x, guarded.Copy(t, side, thresholds))
			for i, v := range x {
				want, _ := slices.BinarySearch(thresholds, v)
				if want != int(codes[i]) {
					t.Fatalf("%v got code %d of %d, want %d", v, codes[i], count, want)
				}
			}
		}
		return nil
	})
}

func TestAssign(t *testing.T) {
	t.Run("float32 to 8", testAssign[uint8, float32])
	t.Run("float32 to 16", testAssign[uint16, float32])
	t.Run("float64 to 8", testAssign[uint8, float64])
	t.Run("float64 to 16", testAssign[uint16, float64])
}

func TestUnequalLengthsAreRefused(t *testing.T) {
	four := make([]float64, 4)
	five := make([]float64, 5)
	g := Grid{Scale: 1, Buckets: 4}
	for name, call := range map[string]func(){
		"PrefixSum":         func() { PrefixSum(five, four) },
		"SuffixSum":         func() { SuffixSum(five, four) },
		"WeightedPrefixSum": func() { WeightedPrefixSum(four, four, five) },
		"WeightedSuffixSum": func() { WeightedSuffixSum(four, four, five) },
		"MeanSteps":         func() { MeanSteps(four, four, four, four, four, five) },
		"BestSplit":         func() { BestSplit(four, four, five, 0, 0) },
		"BestSplits":        func() { BestSplits(four, make([]int32, 4), nil, nil, nil, four, four) },
		"Assign":            func() { Assign(make([]uint8, 5), four, four) },
		"narrow codes":      func() { Assign(make([]uint8, 4), four, make([]float64, 256)) },
		"Histogram":         func() { Histogram(make([][2]float64, 4), make([]uint32, 1), four, four, g) },
		"Count":             func() { Count(new(Counter), make([]uint32, 1), four) },
		"odd scale":         func() { new(Counter).Reset(Grid{Scale: 3, Buckets: 4}) },
		"Select":            func() { Select(make([]uint32, 1), make([]uint32, 2), four, g) },
	} {
		require.Panics(t, call, name)
	}
}
