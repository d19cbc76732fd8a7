package quant

import (
	"context"
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"os"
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

// storedData is what the stored sketches were made from.
func storedData() problem {
	p := problem{k: 3, zero: true}
	for i := range 20_000 {
		p.x, p.w = append(p.x, float64(i*7919%20_011)/64-40), append(p.w, float64(i%5))
	}
	return p
}

// The stored sketches have ended one pass, and seen the first half of the data again.
func TestStoredSketchesOfVersion1(t *testing.T) {
	p := storedData()
	for name, w := range map[string][]float64{"weighted": p.w, "plain": nil} {
		data, err := os.ReadFile("testdata/sketch-v1-" + name + ".bin")
		require.NoError(t, err)
		s, half := new(Sketch), len(p.x)/2
		require.NoError(t, s.UnmarshalBinary(data))
		p.w = w
		if w != nil {
			w = w[half:]
		}
		require.NoError(t, Add(s, p.x[half:], WithWeights(w)))
		estimate, err := s.EndPass()
		require.NoError(t, err)
		require.True(t, estimate.Exact)
		requireAsSorted(t, p, estimate.Codebook)

		require.ErrorContains(t, s.UnmarshalBinary(data[:len(data)-9]), "length")
		data[len(data)-9]++
		require.ErrorContains(t, s.UnmarshalBinary(data), "checksum")
		data[8]++
		require.ErrorContains(t, s.UnmarshalBinary(data), "version 2")
	}
}

func FuzzSketch(f *testing.F) {
	for _, p := range []problem{{k: 2}, {k: 3, symmetric: true, w: []float64{1, 0, 2, 3, 4}}} {
		s, x := newSketch(f, p), []float64{-1, 0, 1, 1.5, 7}
		require.NoError(f, Add(s, x, WithWeights(p.w)))
		f.Add(marshal(f, s))
		_, err := s.EndPass()
		require.NoError(f, err)
		require.NoError(f, Add(s, x, WithWeights(p.w)))
		f.Add(marshal(f, s))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		// Mend the checksum, or no change would get past it.
		body := slices.Clone(data[:max(len(data)-crc32.Size, 0)])
		s := new(Sketch)
		if s.UnmarshalBinary(binary.LittleEndian.AppendUint32(body, crc32.ChecksumIEEE(body))) != nil {
			return
		}
		require.Equal(t, marshal(t, s), marshal(t, shipped(t, s)))
		estimate, err := s.EndPass()
		if err == nil {
			require.NoError(t, estimate.Codebook.checkCoding())
		}
	})
}
