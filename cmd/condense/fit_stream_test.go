package main

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/internal/synth"
	"github.com/condense-go/condense/quant"
)

func TestStreamedFitEqualsLoadedFit(t *testing.T) {
	t.Chdir(t.TempDir())
	// So many values are too many to load within that memory.
	streamedLength, streamedMemory := 1_500_000, " --memory 16MB"
	lines := []string{
		"m --tensor wide", "m --tensor wide --weights-tensor w", "m --tensor wide --threads 1 --zero",
		"m --tensor narrow --symmetric", "m m --tensor bits", "text",
	}
	if testing.Short() {
		streamedLength = 260_000
		streamedMemory = " --memory 6MB"
		lines = lines[:2]
	}
	x, err := synth.Values("normal", streamedLength, 1)
	require.NoError(t, err)
	x[len(x)/2] = math.NaN()
	narrow := make([]float32, len(x))
	bits := make([]uint16, len(x))
	weights := make([]uint8, len(x))
	var text bytes.Buffer
	for i, v := range x {
		narrow[i], weights[i] = float32(v), uint8(i%5)
		bits[i] = uint16(math.Float32bits(narrow[i]) >> 16)
		fmt.Fprintf(&text, "%.4g\n", v)
	}
	shape := []int{len(x)}
	saveFitTensors(t, "m", fitTensor{"wide", "F64", shape, x}, fitTensor{"narrow", "F32", shape, narrow},
		fitTensor{"bits", "BF16", shape, bits}, fitTensor{"w", "U8", shape, weights})
	require.NoError(t, os.WriteFile("text", text.Bytes(), 0o666))

	for _, line := range lines {
		t.Run(line, func(t *testing.T) {
			line += " -k 9 --skip-non-finite --json --stats"
			loaded, streamed := fitLine(t, "", line), fitLine(t, "", line+streamedMemory)
			want, got := parseJSON[quant.Codebook](t, loaded), parseJSON[quant.Codebook](t, streamed)
			require.Equal(t, want.Counts, got.Counts)
			require.Equal(t, want.Skipped, got.Skipped)
			require.InDeltaSlice(t, want.Levels, got.Levels, 1e-10)
			require.InEpsilon(t, want.SSE, got.SSE, 1e-9)
			require.Equal(t, parseJSON[fitExtras](t, loaded).Values, parseJSON[fitExtras](t, streamed).Values)
			require.Contains(t, loaded.stdout, "load_seconds")
			require.NotContains(t, streamed.stdout, "load_seconds")
		})
	}

	fitLine(t, "", "m --tensor w --tensor wide"+streamedMemory).
		fails(t, fmt.Sprintf(`tensor "wide", index %d:`, len(x)/2))
	fitLine(t, "", "text"+streamedMemory).fails(t, fmt.Sprintf("text: line %d:", len(x)/2+1))
	fitLine(t, "", "m --tensor w --weights-tensor wide"+streamedMemory).
		fails(t, `tensor "wide", index `, "the weight is negative")
	fitLine(t, "", "m --tensor wide --skip-non-finite -k 5000 --memory 1MB").fails(t, "memory limit", "raise --memory")
}
