package quant

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/condense-go/condense/internal/synth"
)

// tightLimit leaves a sketch some 6,000 cells, so that small inputs take several passes.
const tightLimit = 4 << 20

func newSketch(t require.TestingT, p problem, opts ...Option) *Sketch {
	p.w = nil
	s, err := NewSketch(p.k, p.options(opts...)...)
	require.NoError(t, err)
	return s
}

func marshal(t require.TestingT, s *Sketch) []byte {
	data, err := s.MarshalBinary()
	require.NoError(t, err)
	return data
}

func shipped(t require.TestingT, s *Sketch) *Sketch {
	copied := new(Sketch)
	require.NoError(t, copied.UnmarshalBinary(marshal(t, s)))
	return copied
}

// passByShards sends a fork to each of three shards and merges what comes back.
func passByShards(t require.TestingT, s *Sketch, p problem) (Estimate, error) {
	cuts := []int{0, len(p.x) / 7, len(p.x) / 2, len(p.x)}
	for i, lo := range cuts[:3] {
		var w []float64
		if p.w != nil {
			w = p.w[lo:cuts[i+1]]
		}
		fork := shipped(t, s.Fork())
		if err := Add(fork, p.x[lo:cuts[i+1]], WithWeights(w)); err != nil {
			return Estimate{}, err
		}
		require.NoError(t, s.Merge(shipped(t, fork)))
	}
	return s.EndPass()
}

// requireSketchFinds checks every estimate on the way, and returns the passes taken.
func requireSketchFinds(t require.TestingT, p problem, opts ...Option) (passes int, err error) {
	s, optimum := newSketch(t, p, opts...), bySorting(t, p).SSE
	for passes = 1; ; passes++ {
		estimate, err := passByShards(t, s, p)
		if err != nil {
			return passes, err
		}
		book := estimate.Codebook
		if estimate.Exact {
			requireAsSorted(t, p, book)
			require.Zero(t, estimate.Bound)
			return passes, nil
		}
		requireSound(t, p, book)
		require.GreaterOrEqual(t, book.SSE, optimum*(1-1e-10)-1e-315)
		require.LessOrEqual(t, book.SSE, optimum*(1+1e-10)+estimate.Bound+1e-315)
		require.Less(t, passes, 20)
	}
}

func TestSketchLosesNoOptimum(t *testing.T) {
	skipIfShort(t)
	tried, refined := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.SampledFrom([]int{9000, 12}).Draw(t, "size")
		p := drawProblem(t, 1+size*9/10, size+size/2, 12, len(weightShapes)-2)
		passes, err := requireSketchFinds(t, p, WithMemoryLimit(tightLimit))
		if err != nil {
			require.ErrorIs(t, err, ErrMemoryLimit)
		}
		tried++
		if passes > 1 && err == nil {
			refined++
		}
	})
	require.Greater(t, refined, tried/20)
}

func TestSketchOnEveryShape(t *testing.T) {
	skipIfShort(t)
	for _, name := range synth.Names() {
		passes, err := requireSketchFinds(t, problem{x: sample(t, name, 60_000), k: 16}, WithMemoryLimit(2*tightLimit))
		require.NoError(t, err, name)
		require.LessOrEqual(t, passes, 3, name)
	}
}

func TestFirstPassIsCloseAndTrue(t *testing.T) {
	p := problem{x: sample(t, "normal", 50_000), k: 8}
	s := newSketch(t, p, WithMemoryLimit(tightLimit))
	require.NoError(t, Add(s, p.x))
	estimate, err := s.EndPass()
	require.NoError(t, err)
	require.False(t, estimate.Exact)
	require.InEpsilon(t, p.sse(estimate.Codebook), estimate.Codebook.SSE, 1e-11)
	require.Positive(t, estimate.Bound)
	require.Less(t, estimate.Bound, estimate.Codebook.SSE/100)
}

func TestMergeOrderChangesNoByte(t *testing.T) {
	p := problem{k: 5, x: slices.Concat(
		sample(t, "normal", 8000), sample(t, "cauchy", 4000), sample(t, "offset", 4000), sample(t, "zeros", 99),
	)}
	whole := newSketch(t, p, WithMemoryLimit(tightLimit))
	empty := whole.Fork()
	require.NoError(t, Add(whole, p.x))
	r := rand.New(rand.NewPCG(3, 0))
	for _, size := range []int{700, 7000} {
		var parts []*Sketch
		for chunk := range slices.Chunk(p.x, size) {
			parts = append(parts, empty.Fork())
			require.NoError(t, Add(parts[len(parts)-1], chunk))
		}
		for ; len(parts) > 1; parts = parts[1:] {
			r.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
			require.NoError(t, parts[1].Merge(parts[0]))
		}
		require.True(t, slices.Equal(marshal(t, whole), marshal(t, parts[0])))
	}
}

func TestLaterPassNoticesChange(t *testing.T) {
	p := problem{x: sample(t, "normal", 20_000), w: sample(t, "uniform", 20_000), k: 4}
	s := newSketch(t, p, WithMemoryLimit(tightLimit))
	_, err := passByShards(t, s, p)
	require.NoError(t, err)
	for name, change := range map[string]func(q *problem){
		"last bit":        func(q *problem) { q.x[9] = math.Nextafter(q.x[9], 9) },
		"swapped weights": func(q *problem) { q.w[0], q.w[1] = q.w[1], q.w[0] },
		"value lost":      func(q *problem) { q.x, q.w = q.x[1:], q.w[1:] },
	} {
		q := problem{x: slices.Clone(p.x), w: slices.Clone(p.w)}
		change(&q)
		_, err = passByShards(t, s, q)
		require.ErrorIs(t, err, ErrChanged, name)
	}
	estimate, err := passByShards(t, s, p)
	require.NoError(t, err)
	require.True(t, estimate.Exact)
}

func TestSketchRefusals(t *testing.T) {
	p := problem{x: sample(t, "normal", 30_000), k: 2000}
	s := newSketch(t, p, WithMemoryLimit(tightLimit))
	_, err := s.EndPass()
	require.ErrorIs(t, err, ErrEmpty)

	before := marshal(t, s)
	require.Equal(t, &InputError{1, ErrNotFinite}, Add(s, []float32{1, float32(math.NaN())}))
	require.ErrorIs(t, Add(s, []float64{1}, WithWeights([]float64{1e300})), ErrTooLarge)
	require.ErrorContains(t, Add(s, p.x, WithZero()), "NewSketch")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, Add(s, p.x, WithContext(cancelled)), context.Canceled)
	require.Equal(t, before, marshal(t, s))

	require.NoError(t, Add(s, p.x))
	require.ErrorContains(t, Add(s, p.x, WithWeights(p.x)), "every chunk or with none")
	require.ErrorContains(t, s.Merge(newSketch(t, problem{k: 3})), "different k")
	require.ErrorContains(t, s.Merge(newSketch(t, p)), "memory limits")
	stale := s.Fork()
	estimate, err := s.EndPass()
	require.NoError(t, err)
	require.Len(t, estimate.Codebook.Levels, p.k)
	require.Error(t, s.Merge(stale))
	require.ErrorIs(t, Add(shipped(t, s), p.x), ErrMemoryLimit)

	_, err = NewSketch(2, WithMemoryLimit(1000))
	require.ErrorIs(t, err, ErrMemoryLimit)
	require.ErrorContains(t, Add(new(Sketch), p.x), "NewSketch")
}

// finish runs passes over x until the answer is exact.
func finish(t *testing.T, s *Sketch, x []float64) (book *Codebook, passes int) {
	for passes = 1; ; passes++ {
		require.NoError(t, Add(s, x))
		estimate, err := s.EndPass()
		require.NoError(t, err)
		if estimate.Exact {
			return estimate.Codebook, passes
		}
	}
}

func TestTenMillionValuesAreExactInThreePasses(t *testing.T) {
	skipIfShort(t)
	x := sample(t, "normal", 10_000_000)
	for _, k := range []int{16, 256} {
		want, err := Fit(x, k)
		require.NoError(t, err)
		book, passes := finish(t, newSketch(t, problem{k: k}), x)
		require.Equal(t, want.Counts, book.Counts)
		require.InEpsilon(t, want.SSE, book.SSE, 1e-12)
		require.LessOrEqual(t, passes, 3)
	}
}

func TestSmallDataIsExactInOnePass(t *testing.T) {
	distinct := sample(t, "normal", 16_000)
	p := problem{x: slices.Concat(distinct, distinct, distinct), k: 2}
	book, passes := finish(t, newSketch(t, p), p.x)
	require.Equal(t, 1, passes)
	requireAsSorted(t, p, book)
}

func TestOverflowedErrorIsInfinite(t *testing.T) {
	p := problem{x: sample(t, "uniform", 20_000), w: slices.Repeat([]float64{3e-310}, 20_000), k: 2}
	for i := range p.x {
		p.x[i] = (2*p.x[i] - 1) * math.MaxFloat64
	}
	estimate, err := passByShards(t, newSketch(t, p), p)
	require.NoError(t, err)
	require.Equal(t, math.Inf(1), estimate.Codebook.SSE)
}

func TestZeroSketchMerges(t *testing.T) {
	p := problem{x: sample(t, "normal", 30_000), k: 5, symmetric: true}
	s := newSketch(t, p)
	for range 2 {
		require.NoError(t, Add(s, p.x))
		want, total := marshal(t, s), shipped(t, new(Sketch))
		require.NoError(t, total.Merge(new(Sketch)))
		require.NoError(t, total.Merge(s))
		require.NoError(t, total.Merge(new(Sketch)))
		require.Equal(t, want, marshal(t, total))

		require.NoError(t, Add(total, p.x))
		require.Equal(t, want, marshal(t, s), "the copy shares no cell")
		_, err := s.EndPass()
		require.NoError(t, err)
	}
}

func TestThreadsOfASketch(t *testing.T) {
	x := sample(t, "normal", 800_000)
	stored := marshal(t, newSketch(t, problem{k: 8}))
	var one, three Sketch
	one.SetThreads(1)
	require.NoError(t, one.UnmarshalBinary(stored))
	require.NoError(t, three.UnmarshalBinary(stored))
	three.SetThreads(3)
	require.Equal(t, 1, one.Fork().state.Job.Threads)
	require.Equal(t, 3, three.Fork().state.Job.Threads)
	for range 2 {
		for _, s := range []*Sketch{&one, &three} {
			require.NoError(t, Add(s, x))
		}
		require.True(t, slices.Equal(marshal(t, &one), marshal(t, &three)))
		for _, s := range []*Sketch{&one, &three} {
			_, err := s.EndPass()
			require.NoError(t, err)
		}
	}
	x[300_000], x[700_000] = math.NaN(), math.NaN()
	require.Equal(t, &InputError{300_000, ErrNotFinite}, Add(&three, x))
}

// A long chunk goes through the index and the filter. Short ones, each in a sketch of its own, are only sorted.
func TestCountingAgreesWithSorting(t *testing.T) {
	skipIfShort(t)
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(t, 15_000, 25_000, 6, 1)
		for i := 0; i < len(p.x); i += 50 {
			p.x[i] = []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(-1)}[i/50%4]
		}
		whole := newSketch(t, p, WithMemoryLimit(tightLimit), WithSkipNonFinite())
		for range 2 {
			merged := whole.Fork()
			for chunk := range slices.Chunk(p.x, 500) {
				part := merged.Fork()
				if Add(part, chunk) != nil {
					require.ErrorIs(t, Add(whole, p.x), ErrMemoryLimit)
					return
				}
				require.NoError(t, merged.Merge(part))
			}
			require.NoError(t, Add(whole, p.x))
			require.True(t, slices.Equal(marshal(t, whole), marshal(t, merged)))
			_, err := whole.EndPass()
			require.NoError(t, err)
		}
	})
}

// Merged with itself 40 times, a sketch has sums that fill their highest words.
func TestSketchOfHugeCounts(t *testing.T) {
	p := problem{x: sample(t, "normal", 20_000), k: 3}
	want, err := Fit(p.x, p.k)
	require.NoError(t, err)
	s := newSketch(t, p)
	for estimate := (Estimate{}); !estimate.Exact; {
		require.NoError(t, Add(s, p.x))
		for range 40 {
			require.NoError(t, s.Merge(s))
		}
		s = shipped(t, s)
		estimate, err = s.EndPass()
		require.NoError(t, err)
		require.InEpsilon(t, p.sse(estimate.Codebook)*(1<<40), estimate.Codebook.SSE, 1e-11)
		if estimate.Exact {
			require.Equal(t, want.Counts[0]<<40, estimate.Codebook.Counts[0])
		}
	}
}
