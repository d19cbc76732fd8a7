package store

import (
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem/memfs"
	"github.com/stretchr/testify/require"
)

func TestReadsAtAnyOffset(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	data := make([]byte, 1000)
	for i := range data {
		data[i] = byte(r.Uint32())
	}
	for _, path := range []string{"memfs://file", filepath.Join(t.TempDir(), "file")} {
		require.NoError(t, Write(t.Context(), path, data))
		file, err := Open(t.Context(), path)
		require.NoError(t, err)
		for range 200 {
			offset, got := r.IntN(len(data)+1), make([]byte, 1+r.IntN(100))
			n, err := file.ReadAt(got, int64(offset))
			require.Equal(t, data[offset:min(offset+len(got), len(data))], got[:n])
			require.Equal(t, n < len(got), err == io.EOF)
			require.LessOrEqual(t, len(file.streams), mostStreams)
		}
		file.Close()
	}
}

func TestFileThatShrinksIsNoEnd(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, Write(t.Context(), path, []byte("0123456789")))
	file, err := Open(t.Context(), path)
	require.NoError(t, err)
	defer file.Close()
	require.NoError(t, os.Truncate(path, 4))
	_, err = io.ReadAll(io.NewSectionReader(file, 0, file.Size()))
	require.ErrorContains(t, err, "reading at byte 4 of 10")
}

func TestFailedWriteLeavesNothing(t *testing.T) {
	folder := t.TempDir()
	taken := filepath.Join(folder, "taken")
	require.NoError(t, os.Mkdir(taken, 0o700))
	require.Error(t, Write(t.Context(), taken, []byte("x")))
	left, err := List(t.Context(), []string{filepath.Join(folder, "*")})
	require.NoError(t, err)
	require.Equal(t, []string{taken}, left)
}
