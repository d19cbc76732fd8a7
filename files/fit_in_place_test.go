package files_test

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/files"
	"github.com/condense-go/condense/internal/dtype"
	"github.com/condense-go/condense/internal/npy"
	"github.com/condense-go/condense/internal/synth"
	"github.com/condense-go/condense/quant"
)

func npyOf(t *testing.T, x []float64, order binary.ByteOrder) []byte {
	header, err := npy.EncodeHeader(dtype.Float64, order == binary.BigEndian, []int64{int64(len(x))})
	require.NoError(t, err)
	data, err := binary.Append(header, order, x)
	require.NoError(t, err)
	return data
}

func npzOf(t *testing.T, member []byte, method uint16) []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	w, err := archive.CreateHeader(&zip.FileHeader{Name: "x.npy", Method: method})
	require.NoError(t, err)
	_, err = w.Write(member)
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	return data.Bytes()
}

func TestLargeArraysAreReadTwiceWhereTheyLie(t *testing.T) {
	const n, split = 300_000, 100_003
	x, err := synth.Values("normal", n, 1)
	require.NoError(t, err)
	want, err := quant.Fit(x, 4)
	require.NoError(t, err)

	var stages []string
	fit := func(contents ...[]byte) (*files.FitResult, error) {
		var in []*files.File
		for i, data := range contents {
			name := string(rune('a' + i))
			in = append(in, closing(t)(files.OpenReaderAt(t.Context(), name, bytes.NewReader(data), int64(len(data)))))
		}
		stages = nil
		return files.Fit(t.Context(), in, files.FitSettings{
			K: 4, Quantizer: quant.Settings{MemoryLimit: 6 << 20},
			Progress: func(p files.Progress) { stages = append(stages, p.Stage) },
		})
	}
	plain := npyOf(t, x, binary.LittleEndian)
	for name, contents := range map[string][][]byte{
		"plain":   {plain},
		"archive": {npzOf(t, plain, zip.Store)},
		"pooled": {
			npyOf(t, x[:split], binary.BigEndian), npyOf(t, nil, binary.BigEndian),
			npyOf(t, x[split:], binary.LittleEndian),
		},
	} {
		got, err := fit(contents...)
		require.NoError(t, err, name)
		require.Equal(t, *want, got.Classes.Codebook, name)
		require.Equal(t, []any{2, int64(n)}, []any{got.Passes, got.Count}, name)
		require.Equal(t, []string{"pass 1", "pass 2"}, slices.Compact(stages), name)
	}

	got, err := fit(npzOf(t, plain, zip.Deflate))
	require.NoError(t, err)
	require.Equal(t, want.Counts, got.Classes.Codebook.Counts, "a compressed array goes through a sketch")

	damaged := npzOf(t, plain, zip.Store)
	damaged[len(damaged)/2] ^= 1
	_, err = fit(damaged)
	require.ErrorIs(t, err, zip.ErrChecksum)

	x[split+7] = math.Inf(1)
	_, err = fit(npyOf(t, x[:split], binary.LittleEndian), npyOf(t, x[split:], binary.LittleEndian))
	require.ErrorContains(t, err, "b: index 7: the value is NaN or infinite")
}
