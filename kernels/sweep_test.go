package kernels

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/internal/guarded"
)

// sweepOver returns a sweep over ascending points, for runs of about the given length.
func sweepOver(t *testing.T, r *rand.Rand, side guarded.Side, points, run int, gap func() float64) *Sweep {
	size := points + 1 + SweepRoom
	column := func() []float64 { return guarded.Copy(t, side, make([]float64, size)) }
	s := &Sweep{
		Cost: column(), Weight: column(), Moment: column(), Squares: column(),
		Start:   guarded.Copy(t, side, make([]int32, size)),
		Penalty: math.Pow(float64(run), 3) / 6, Margin: 1e-3, Work: math.MaxInt32,
	}
	x := -float64(points) / 2
	for i := 1; i < size; i++ {
		w := 0.0
		if i <= points {
			w = float64(1 + r.IntN(2))
		}
		x += gap()
		s.Weight[i], s.Moment[i] = s.Weight[i-1]+w, s.Moment[i-1]+float64(w*x)
		s.Squares[i] = s.Squares[i-1] + float64(w*x*x)
	}
	s.Base, s.From = s.Cost, s.Weight
	return s
}

// requireLeast compares the rows with a scan of every candidate up to last.
func requireLeast(t *testing.T, s *Sweep, lo, hi, last int) {
	for i := lo; i < hi; i++ {
		least, best := math.Inf(1), 0
		for j := range min(i, last+1) {
			apart := s.Moment[j] - s.Moment[i]
			cost := s.Base[j] + apart*apart/(s.From[j]-s.Weight[i])
			if cost < least {
				least, best = cost, j
			}
		}
		if s.Cost[i] != least+s.Penalty || int(s.Start[i]) > best {
			t.Fatalf("row %d costs %v from %d, and not %v from %d", i, s.Cost[i], s.Start[i], least+s.Penalty, best)
		}
	}
}

func TestSweep(t *testing.T) {
	everywhere(t, func(t *testing.T, r *rand.Rand, n int, side guarded.Side) (out []float64) {
		points := n * 7 % 701
		for _, gap := range []func() float64{
			r.ExpFloat64,
			func() float64 { return 1 }, // many ties
			func() float64 { return math.Pow(r.ExpFloat64(), 3) / 6 },
		} {
			s := sweepOver(t, r, side, points, 1+r.IntN(120), gap)
			require.True(t, s.Rows(1, points+1, 0, points+1))
			requireLeast(t, s, 1, points+1, points)
			out = append(out, s.Cost[:points+1]...)

			// One more run, after the cuts of the first half.
			s.Base, s.Cost = slices.Clone(s.Cost), slices.Clone(s.Cost)
			require.True(t, s.Rows(points/2+1, points+1, 0, points/2))
			requireLeast(t, s, points/2+1, points+1, points/2)
			out = append(out, float64(s.Work))
		}
		return out
	})
}

func TestSweepStopsWhenItsWorkRunsOut(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	s := sweepOver(t, r, guarded.End, 2000, 100, r.ExpFloat64)
	s.Work = 500
	require.False(t, s.Rows(1, 2001, 0, 2001))
	require.Zero(t, s.Cost[2000])
}
