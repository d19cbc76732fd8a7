package prefix

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// runErrors returns the squared error of the run that ends at a cut, for each start. It adds one
// point at a time, as in Welford's algorithm, so nothing cancels.
func runErrors(p Points, end int) []float64 {
	errors := make([]float64, end)
	var weight, mean, aboutMean, aboutPin float64
	for i := end - 1; i >= 0; i-- {
		x := p.X[i] - p.X[end-1]
		if p.W[i] > 0 {
			aboutMean += weight * p.W[i] / (weight + p.W[i]) * (x - mean) * (x - mean)
			weight += p.W[i]
			mean += (x - mean) * p.W[i] / weight
		}
		aboutPin += p.W[i] * (p.X[i] - p.X[p.Centre]) * (p.X[i] - p.X[p.Centre])
		errors[i] = aboutMean
		if p.Pinned && i <= p.Centre && p.Centre < end {
			errors[i] = aboutPin
		}
	}
	return errors
}

// leastError is the O(k·n²) dynamic program.
func leastError(p Points, k int) float64 {
	best := make([][]float64, len(p.X)+1) // by cut, and then by number of runs
	for end := range best {
		best[end] = slices.Repeat([]float64{math.Inf(1)}, k+1)
		best[0][0] = 0
		for start, err := range runErrors(p, end) {
			for runs, before := range best[start][:k] {
				if before+err < best[end][runs+1] {
					best[end][runs+1] = before + err
				}
			}
		}
	}
	return best[len(p.X)][k]
}

func errorOf(p Points, ends []int32) (sum float64) {
	start := int32(0)
	for _, end := range ends {
		sum += runErrors(p, int(end))[start]
		start = end
	}
	return sum
}

var shapes = map[string]func(r *rand.Rand, i int) float64{
	"normal":    func(r *rand.Rand, _ int) float64 { return r.NormFloat64() },
	"lognormal": func(r *rand.Rand, _ int) float64 { return math.Exp(r.NormFloat64()) },
	"cauchy":    func(r *rand.Rand, _ int) float64 { return r.NormFloat64() / r.NormFloat64() },
	"even":      func(_ *rand.Rand, i int) float64 { return float64(i) },
	"offset":    func(r *rand.Rand, _ int) float64 { return 1e9 + r.Float64() },
	"groups":    func(r *rand.Rand, _ int) float64 { return float64(10*r.IntN(3)) + r.NormFloat64() },
	"far":       func(r *rand.Rand, _ int) float64 { return float64(r.IntN(3))*1e6 + r.NormFloat64() },
}

func randomPoints(r *rand.Rand, shape string, n int) Points {
	p := Points{Counts: r.IntN(2) == 0, Pinned: r.IntN(3) == 0}
	for i := range n {
		p.X = append(p.X, shapes[shape](r, i))
	}
	slices.Sort(p.X)
	p.X = slices.Compact(p.X)
	for range p.X {
		if p.Counts {
			p.W = append(p.W, 1)
		} else {
			p.W = append(p.W, r.ExpFloat64())
		}
	}
	p.Centre = len(p.X) / 2
	if p.Pinned {
		p.Centre = r.IntN(len(p.X))
		p.W[p.Centre] *= float64(r.IntN(2))
	}
	return p
}

func TestPartitionIsOptimalOrDeclined(t *testing.T) {
	trials := 100
	if testing.Short() {
		trials = 48
	}
	for shape := range shapes {
		t.Run(shape, func(t *testing.T) {
			var s Solver
			r := rand.New(rand.NewPCG(1, 2))
			solved := 0
			pruned := 0
			for trial := range trials {
				k := 2 + r.IntN(11)
				p := randomPoints(r, shape, k+2+r.IntN(10<<(trial%8)))
				ends := s.Partition(p, k, float64(trial%5/4)*math.Exp(3*r.NormFloat64()))
				if ends == nil {
					continue
				}
				solved++
				pruned += min(len(s.whole.kept), 1)
				require.Len(t, slices.Compact(ends), k)
				require.EqualValues(t, len(p.X), ends[k-1])
				require.InEpsilon(t, leastError(p, k), errorOf(p, ends), 1e-9, "trial %d", trial)
			}
			if shape == "far" {
				require.Less(t, solved, trials/2, "its sums cancel")
				return
			}
			require.Greater(t, solved, trials/2)
			require.Greater(t, pruned, trials/20)
		})
	}
}
