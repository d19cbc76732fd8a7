package quant

import (
	"encoding/binary"
	"hash/crc32"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFirstMessageIsSmall(t *testing.T) {
	skipIfShort(t)
	normal := sample(t, "normal", 2_000_000)
	size := func(k int, x []float64, opts ...Option) int {
		s := newSketch(t, problem{k: k})
		require.NoError(t, Add(s, x, opts...))
		return len(marshal(t, s))
	}
	require.LessOrEqual(t, size(256, normal[:1000]), 8000)
	require.LessOrEqual(t, size(16, normal[:1000], WithWeights(sample(t, "uniform", 1000))), 16_200)
	require.LessOrEqual(t, size(16, normal[:16_000]), 150_000)
	// A grid's width is a power of two, so its cells double in number between these scales.
	x := make([]float64, len(normal))
	for scale := 1.0; scale < 2; scale += 0.06 {
		for i, v := range normal {
			x[i] = v * scale
		}
		require.LessOrEqual(t, size(16, x), 150_000, scale)
		require.LessOrEqual(t, size(256, x), 4_000_000, scale)
	}
	for i, v := range normal {
		x[i] = float64(float32(v))
	}
	require.Less(t, size(16, x), size(16, normal)/2)
}

// storedData is what the stored sketches were made from.
func storedData() problem {
	p := problem{k: 3, zero: true}
	for i := range 20_000 {
		p.x, p.w = append(p.x, float64(i*7919%20_011)/64-40), append(p.w, float64(i%5))
	}
	return p
}

func readStored(t testing.TB, name string) []byte {
	data, err := os.ReadFile("testdata/sketch-" + name + ".bin")
	require.NoError(t, err)
	return data
}

// These stored sketches have ended one pass, and seen the first half of the data again.
func TestStoredSketches(t *testing.T) {
	p := storedData()
	weights := map[string][]float64{"v1-weighted": p.w, "v1-plain": nil, "v2-weighted": p.w, "v2-plain": nil}
	for name, w := range weights {
		data := readStored(t, name)
		s, half := new(Sketch), len(p.x)/2
		require.NoError(t, s.UnmarshalBinary(data))
		p.w = w
		if w != nil {
			w = w[half:]
		}
		fork := shipped(t, s.Fork())
		require.NoError(t, Add(fork, p.x[half:], WithWeights(w)))
		require.NoError(t, s.Merge(fork))
		estimate, err := s.EndPass()
		require.NoError(t, err)
		require.True(t, estimate.Exact)
		requireAsSorted(t, p, estimate.Codebook)

		require.ErrorContains(t, s.UnmarshalBinary(data[:len(data)-9]), "length")
		data[len(data)-9]++
		require.ErrorContains(t, s.UnmarshalBinary(data), "checksum")
		data[8] = 3
		require.ErrorContains(t, s.UnmarshalBinary(data), "version 3")
	}
}

// This stored sketch is in its first pass, and has seen the first 100 values.
func TestFirstPassOfVersion1MergesWithANewSketch(t *testing.T) {
	p := storedData()
	old := new(Sketch)
	s, whole := newSketch(t, p), newSketch(t, p)
	require.NoError(t, old.UnmarshalBinary(readStored(t, "v1-first")))
	require.NoError(t, Add(s, p.x[100:]))
	require.NoError(t, s.Merge(old))
	require.NoError(t, Add(whole, p.x))
	require.Equal(t, marshal(t, whole), marshal(t, s))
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
	f.Add(readStored(f, "v1-first"))
	f.Add(readStored(f, "v1-weighted"))
	f.Fuzz(func(t *testing.T, data []byte) {
		// Mend the checksum, or no change would get past it.
		body := slices.Clone(data[:max(len(data)-crc32.Size, 0)])
		s := new(Sketch)
		if s.UnmarshalBinary(binary.LittleEndian.AppendUint32(body, crc32.ChecksumIEEE(body))) != nil {
			return
		}
		require.Equal(t, marshal(t, s), marshal(t, shipped(t, s)))
		_ = Add(s, []float64{-1, 0, 1.25}) // it may be refused, but not panic
		estimate, err := s.EndPass()
		if err == nil {
			require.NoError(t, estimate.Codebook.checkCoding())
		}
	})
}
