package kernels

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/internal/guarded"
)

func flagged(flags []uint32, i int) bool { return flags[i/32]>>(i%32)&1 == 1 }

// plainLocate is Grid.Locate from its definition.
func plainLocate(g Grid, v float64) (bucket int, fraction float64) {
	if g.Abs {
		v = math.Abs(v)
	}
	position := math.RoundToEven(v*g.Scale*0x1p32)*0x1p-32 - g.Origin
	if position >= 0 && position < float64(g.Buckets) {
		return int(position), position - math.Floor(position)
	}
	return g.Buckets, 0
}

// plainHistogram checks the flags, and returns the sums and the squares.
func plainHistogram[T Float](t *testing.T, g Grid, x []T, w []float64, strays []uint32) ([][2]float64, float64) {
	sums, squares := make([][2]float64, g.Buckets), 0.0
	for i, v := range x {
		bucket, fraction := plainLocate(g, float64(v))
		stray := bucket == g.Buckets || w[i] < 0 || math.IsNaN(w[i]) || math.IsInf(w[i], 0)
		if stray != flagged(strays, i) {
			t.Fatalf("wrong flag for %v of weight %v", v, w[i])
		}
		if !stray {
			sums[bucket][0] += w[i]
			sums[bucket][1] += float64(w[i] * fraction)
			squares += w[i] * fraction * fraction
		}
	}
	return sums, squares
}

func testGrid[T Float](t *testing.T) {
	everywhere(t, func(t *testing.T, r *rand.Rand, n int, side guarded.Side) []float64 {
		g := Grid{Scale: 16, Origin: -32, Buckets: 63, Abs: n%3 == 0}
		x := guarded.Copy(t, side, fill(n, awkward[T](r)))
		flags := func() []uint32 { return guarded.Copy(t, side, fill(flagWords(n), r.Uint32)) }

		set, chosen := guarded.Copy(t, side, fill(2, r.Uint32)), flags()
		Select(chosen, set, x, g)
		for i, v := range x {
			bucket, fraction := plainLocate(g, float64(v))
			b, f := g.Locate(float64(v))
			if b != bucket || f != fraction || flagged(set, bucket) != flagged(chosen, i) {
				t.Fatalf("%v is in the wrong place", v)
			}
		}

		sums, strays := guarded.Copy(t, side, make([][2]float64, 64)), flags()
		w := guarded.Copy(t, side, fill(n, awkward[float64](r)))
		weighted := Histogram(sums, strays, x, w, g)
		want, squares := plainHistogram(t, g, x, w, strays)
		require.True(t, slices.Equal(want, sums[:63]))
		require.InDelta(t, squares, weighted, squares*1e-12)

		counters, strays := []Counter{{grid: g, words: guarded.Copy(t, side, make([]uint64, 64))}}, flags()
		counted := Count(&counters[0], strays, x)
		Totals(sums[:63], counters)
		want, squares = plainHistogram(t, g, x, slices.Repeat([]float64{1}, n), strays)
		require.True(t, slices.Equal(want, sums[:63]))
		require.InDelta(t, squares, counted, float64(n)*1e-12)
		return []float64{weighted, counted}
	})
}

func TestGridKernels(t *testing.T) {
	t.Run("float32", testGrid[float32])
	t.Run("float64", testGrid[float64])
}

func TestCountsPastSixteenBits(t *testing.T) {
	defer restore(t, Active())
	const each, fraction = 3<<16 + 5, 1 - 0x1p-32
	x := slices.Repeat([]float64{fraction, 9, 1.25}, each)
	for _, backend := range Detected().Backends {
		require.NoError(t, Use(backend))
		counters, sums := make([]Counter, 2), make([][2]float64, 2)
		for i, part := range [][]float64{x[:200_001], x[200_001:]} {
			counters[i].Reset(Grid{Scale: 1, Buckets: 2})
			Count(&counters[i], make([]uint32, flagWords(len(part))), part)
		}
		Totals(sums, counters)
		require.Equal(t, [][2]float64{{each, each * fraction}, {each, each * 0.25}}, sums)
	}
}

func testPick[T Float](t *testing.T) {
	everywhere(t, func(t *testing.T, r *rand.Rand, n int, side guarded.Side) []float64 {
		// The grids have from fewer buckets than a sieve has bits to the most, and the sets are sparse or dense.
		octave := n % 19
		g := Grid{Scale: math.Ldexp(1, octave), Origin: -math.Ldexp(2, octave), Buckets: 4<<octave - n%2, Abs: n%3 == 0}
		x := guarded.Copy(t, side, fill(min(n, MaxPick), awkward[T](r)))
		set := make([]uint32, flagWords(g.Buckets+1))
		for i := 0; i < len(x); i += []int{1, 3, 40, 300}[n%4] {
			bucket, _ := plainLocate(g, float64(x[i]))
			set[bucket/32] |= 1 << (bucket % 32)
		}
		want := []uint16{}
		for i, v := range x {
			bucket, _ := plainLocate(g, float64(v))
			if flagged(set, bucket) {
				want = append(want, uint16(i))
			}
		}
		p := new(Picker)
		p.Reset(g, set)
		require.Equal(t, want, Pick(p, x))
		require.Equal(t, want, Pick(p, x), "after a dense set, with the sieve at rest")
		return nil
	})
}

func TestPick(t *testing.T) {
	t.Run("float32", testPick[float32])
	t.Run("float64", testPick[float64])
}
