package condense

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem/local"
	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/files"
	"github.com/condense-go/condense/quant"
)

func raw(t *testing.T, header string, values []float64) []byte {
	data, err := binary.Append([]byte(header), binary.LittleEndian, values)
	require.NoError(t, err)
	return data
}

func npy(t *testing.T, values []float64) []byte {
	header := fmt.Sprintf("{'descr': '<f8', 'fortran_order': False, 'shape': (%d,), }", len(values))
	return raw(t, fmt.Sprintf("\x93NUMPY\x01\x00\x76\x00%-117s\n", header), values)
}

// safetensors holds the tensors "x" and "w".
func safetensors(t *testing.T, x, w []float64) []byte {
	entry := func(at int) map[string]any {
		return map[string]any{"dtype": "F64", "shape": []int{len(x)}, "data_offsets": []int{at, at + 8*len(x)}}
	}
	header := toJSON(t, map[string]any{"x": entry(0), "w": entry(8 * len(x))})
	length := binary.LittleEndian.AppendUint64(nil, uint64(len(header)))
	return raw(t, string(length)+header, slices.Concat(x, w))
}

func lines(header, pattern string, values []float64) []byte {
	text := []byte(header)
	for _, v := range values {
		text = fmt.Appendf(text, pattern, v)
	}
	return text
}

// folderOf writes files, and returns the pattern of them all.
func folderOf(t *testing.T, contents ...[]byte) string {
	folder := t.TempDir()
	for i, data := range contents {
		require.NoError(t, os.WriteFile(filepath.Join(folder, fmt.Sprint("part-", i)), data, 0o600))
	}
	return filepath.Join(folder, "part-*")
}

func fitOfFiles(pattern string, split files.SplitSettings, passes int) func(beam.Scope) (beam.PCollection, error) {
	split.Size = 50_000
	return func(s beam.Scope) (beam.PCollection, error) {
		return FitFiles(s, []string{pattern, pattern}, split, Settings{K: 7, Passes: passes})
	}
}

func TestFilesOfEveryKind(t *testing.T) {
	x, w := normal(40_000, 6), normal(40_000, 7)
	for i := range w {
		w[i] = math.Abs(w[i])
	}
	mixed := folderOf(t, nil, npy(t, nil), npy(t, x[:25_000]), lines("Title\n", "%v\n", x[25_000:]))
	tensors := folderOf(t, safetensors(t, x[:100], w[:100]), safetensors(t, x[100:], w[100:]))
	tables := folderOf(t,
		[]byte("name,rate\n"),
		lines("name,rate\n", "\"a\nb\",%v\n", x[:25_000]),
		append(lines("Rate;year\r\n", "%v;2020\r\n", x[25_000:]), "NA;2021\r\n"...))
	onEachRunner(t, func(t *testing.T, runner string) {
		got, err := runFit(t, runner, fitOfFiles(mixed, files.SplitSettings{}, 2))
		require.NoError(t, err)
		requireAsFit(t, got, x, 7)

		weighted := files.SplitSettings{Tensors: []string{"x"}, WeightsTensors: []string{"w"}}
		got, err = runFit(t, runner, fitOfFiles("streamed://"+tensors, weighted, 2))
		require.NoError(t, err)
		requireAsFit(t, got, x, 7, quant.WithWeights(w))

		got, err = runFit(t, runner, fitOfFiles(tables, files.SplitSettings{}, 2))
		require.NoError(t, err)
		requireAsFit(t, got, x, 7)
		var classes quant.Classes
		require.NoError(t, json.Unmarshal([]byte(toJSON(t, got)), &classes))
		require.Equal(t, "rate", classes.Column)
		require.Len(t, classes.Breaks, 6)
		require.EqualValues(t, 1, classes.Codebook.Skipped)
	})
}

func TestBadFilesFailTheJob(t *testing.T) {
	onEachRunner(t, func(t *testing.T, runner string) {
		for want, pattern := range map[string]string{
			"no file matches":                   folderOf(t),
			"none of the 2 files has a value":   folderOf(t, nil, nil),
			"part-0: index 1: the value is NaN": folderOf(t, npy(t, []float64{1, math.NaN()})),
			`part-0: line 9001: "oops" is not`:  folderOf(t, append(lines("", "%v\n", normal(9000, 1)), "oops"...)),
			"part-1: is a table, and the first": folderOf(t, []byte("1 2"), []byte("a,b\nx,1\ny,2\n")),
		} {
			_, err := runFit(t, runner, fitOfFiles(pattern, files.SplitSettings{}, 1))
			require.ErrorContains(t, err, want)
		}
	})
}

// streamed is a file system over local files, which cannot seek. It counts the times that a file's
// size is asked for, which is once for each time that it is opened.
type streamed struct{ filesystem.Interface }

var (
	opened atomic.Int64
	// From this opening on, unless it is 0, every 7 in a file reads as 8.
	changesFrom atomic.Int64
)

const streamedScheme = "streamed://"

func init() {
	filesystem.Register("streamed", func(ctx context.Context) filesystem.Interface { return streamed{local.New(ctx)} })
}

func (s streamed) List(ctx context.Context, pattern string) ([]string, error) {
	paths, err := s.Interface.List(ctx, strings.TrimPrefix(pattern, streamedScheme))
	for i := range paths {
		paths[i] = streamedScheme + paths[i]
	}
	return paths, err
}

func (s streamed) Size(ctx context.Context, path string) (int64, error) {
	opened.Add(1)
	return s.Interface.Size(ctx, strings.TrimPrefix(path, streamedScheme))
}

func (streamed) OpenRead(_ context.Context, path string) (io.ReadCloser, error) {
	data, err := os.ReadFile(strings.TrimPrefix(path, streamedScheme))
	if changesFrom.Load() > 0 && opened.Load() >= changesFrom.Load() {
		data = bytes.ReplaceAll(data, []byte("7"), []byte("8"))
	}
	return io.NopCloser(bytes.NewBuffer(data)), err
}

func TestPassesReadTheFilesUntilTheFitIsExact(t *testing.T) {
	x := normal(20_000, 8)
	pattern := streamedScheme + folderOf(t, lines("", "%v\n", x))
	onEachRunner(t, func(t *testing.T, runner string) {
		openings := func(passes int) int64 {
			opened.Store(0)
			_, err := runFit(t, runner, fitOfFiles(pattern, files.SplitSettings{}, passes))
			require.NoError(t, err)
			return opened.Load()
		}
		one, two := openings(1), openings(2)
		require.Greater(t, two-one, int64(5), "the file is split")
		require.Equal(t, two, openings(5))

		opened.Store(0)
		changesFrom.Store(two) // the last part of the second pass
		defer changesFrom.Store(0)
		_, err := runFit(t, runner, fitOfFiles(pattern, files.SplitSettings{}, 3))
		require.ErrorContains(t, err, "data changed between passes: pass 2 saw other values")
	})
}
