package sketch

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/quant/internal/census"
	"github.com/condense-go/condense/quant/internal/job"
	"github.com/condense-go/condense/quant/internal/points"
)

// idealCells returns what n values that follow the normal density exactly put in the cells of a
// width, from lo up to hi.
func idealCells(n, lo, hi, width float64) (pieces []piece) {
	for edge := math.Floor(lo/width) * width; edge < hi; edge += width {
		centre := edge + width/2
		curvature := 1 + (centre*centre-1)*width*width/24
		weight := n * width * math.Exp(-centre*centre/2) / math.Sqrt(2*math.Pi) * curvature
		if weight < 1 {
			continue
		}
		inset := width / (weight + 2)
		p := piece{
			lo: edge + inset, hi: edge + width - inset, open: true,
			mean: points.DoubleDouble{High: centre}.Plus(-centre * width * width / 12), weight: weight,
			scatter: weight * width * width / 12,
		}
		p.sides[math.Float64bits(centre)>>63] = census.Tally{Count: int64(weight), Min: p.lo, Max: p.hi}
		pieces = append(pieces, p)
	}
	return pieces
}

func widthAt(level int) float64 { return math.Ldexp(1, level-1023-mantissaBits) }

// idealPass returns the pieces that a pass over such values ends with, and how many are its cells.
func idealPass(s *State, n float64) (pieces []piece, cells int) {
	if s.pass == 0 {
		for level := 1023 + mantissaBits; ; level-- {
			finer := idealCells(n, -10, 10, widthAt(level))
			if len(finer) > s.plan.capacity {
				return pieces, len(pieces)
			}
			pieces = finer
		}
	}
	for _, p := range s.pieces {
		if !p.open {
			pieces = append(pieces, p)
			continue
		}
		finer := idealCells(n, p.lo, p.hi, widthAt(s.plan.level))
		pieces = append(pieces, finer...)
		cells += len(finer)
	}
	slices.SortFunc(pieces, func(a, b piece) int { return cmp.Compare(a.lo, b.lo) })
	return pieces, cells
}

// simulate plans and prunes the passes over n such values, up to the last, which takes all
// that is open value by value. It returns the number of passes, and of values in the last. If
// that one is not among the first six, it returns 0 and the values that are still open.
func simulate(t testing.TB, n float64, k int) (passes int, last int64) {
	s, err := New(job.Job{Ctx: t.Context(), K: k, Threads: 1})
	require.NoError(t, err)
	for {
		pieces, cells := idealPass(&s, n)
		start := time.Now()
		outcome, err := s.advance(pieces)
		require.NoError(t, err)
		_, values := openSize(s.pieces)
		t.Logf("pass %d: %d cells, solved in %.2f s, bound %.1e of the SSE, %.1e values stay open",
			s.pass, cells, time.Since(start).Seconds(), outcome.Bound/outcome.SSE, float64(values))
		if s.plan.level == 0 {
			return s.pass + 1, values
		}
		if s.pass == 5 {
			return 0, values
		}
	}
}

// Rounding alone would keep 10⁸ of these values open, were all cells pruned in one round.
func TestFewOfATrillionValuesStayOpen(t *testing.T) {
	passes, last := simulate(t, 1e12, 15)
	require.Equal(t, 4, passes)
	require.Less(t, last, int64(2e7))
}

// BenchmarkPassesAtScale is behind the estimate in docs/beam.md. At an even k a boundary lies at 0, where
// pieces are cut anyway, which makes it the easier case.
func BenchmarkPassesAtScale(b *testing.B) {
	for _, k := range []int{15, 16, 256} {
		for _, n := range []float64{1e7, 1e9, 1e12} {
			b.Run(fmt.Sprintf("k=%d,n=%g", k, n), func(b *testing.B) {
				passes, last := simulate(b, n, k)
				b.ReportMetric(float64(passes), "passes")
				b.ReportMetric(float64(last), "last-values")
			})
		}
	}
}
