package files_test

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/files"
	"github.com/condense-go/condense/quant"
)

const (
	model   = "testdata/model"
	weights = model + "/model-2.safetensors"
)

// closing returns a function that demands an open file, and closes it after the test.
func closing(t *testing.T) func(*files.File, error) *files.File {
	return func(file *files.File, err error) *files.File {
		t.Helper()
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, file.Close()) })
		return file
	}
}

func openText(t *testing.T, text string) *files.File {
	return closing(t)(files.OpenReader(t.Context(), "text", strings.NewReader(text)))
}

func read(t *testing.T, path string) []byte {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

// zipped returns the test's model in a compressed archive, whose files can only be read in order.
func zipped(t *testing.T) *zip.Reader {
	var data bytes.Buffer
	w := zip.NewWriter(&data)
	require.NoError(t, w.AddFS(os.DirFS("testdata")))
	require.NoError(t, w.Close())
	r, err := zip.NewReader(bytes.NewReader(data.Bytes()), int64(data.Len()))
	require.NoError(t, err)
	return r
}

func TestEveryWayToOpenGivesTheSameValues(t *testing.T) {
	ctx, open := t.Context(), closing(t)
	want, err := open(files.Open(ctx, weights)).ReadArray(ctx, "")
	require.NoError(t, err)
	require.Equal(t, []int64{32, 64}, want.Shape)
	require.Len(t, want.Values, 32*64)

	data := read(t, weights)
	for name, file := range map[string]*files.File{
		"folder":   open(files.Open(ctx, model)),
		"DirFS":    open(files.OpenFS(ctx, os.DirFS("testdata"), "model")),
		"zip":      open(files.OpenFS(ctx, zipped(t), "model")),
		"ReaderAt": open(files.OpenReaderAt(ctx, "bytes", bytes.NewReader(data), int64(len(data)))),
		"Reader":   open(files.OpenReader(ctx, "stream", io.MultiReader(bytes.NewReader(data)))),
	} {
		got, err := file.ReadArray(ctx, "weight")
		require.NoError(t, err, name)
		require.Equal(t, want, got, name)
	}
}

func TestAnIndexInMemoryReadsNoShardsFromDisk(t *testing.T) {
	t.Chdir(model)
	index := read(t, "model.safetensors.index.json")
	file, err := files.OpenReaderAt(t.Context(), "index", bytes.NewReader(index), int64(len(index)))
	if err == nil {
		_, err = closing(t)(file, nil).Inspect(t.Context())
	}
	require.ErrorContains(t, err, "index")
}

func TestPackAndUnpackAFolder(t *testing.T) {
	ctx, open := t.Context(), closing(t)
	packed, restored := filepath.Join(t.TempDir(), "packed"), filepath.Join(t.TempDir(), "restored")
	var last files.Progress
	report, err := files.Pack(ctx, model, packed, files.PackSettings{Progress: func(p files.Progress) { last = p }})
	require.NoError(t, err)
	require.Positive(t, last.Total)
	require.Equal(t, last.Total, last.Done)
	require.Len(t, read(t, packed), int(report.OutputBytes))

	contents, err := open(files.Open(ctx, packed)).Inspect(ctx)
	require.NoError(t, err)
	require.Equal(t, "sharded", contents.Original)
	require.Equal(t, 4, contents.Tensors[1].Bits)

	require.NoError(t, files.Unpack(ctx, packed, restored, files.UnpackSettings{}))
	require.Equal(t, read(t, model+"/model-1.safetensors"), read(t, restored+"/model-1.safetensors"))
	want, err := open(files.Open(ctx, model)).ReadArray(ctx, "weight")
	require.NoError(t, err)
	got, err := open(files.Open(ctx, restored)).ReadArray(ctx, "weight")
	require.NoError(t, err)
	var miss, total float64
	for i, x := range want.Values {
		miss += (x - got.Values[i]) * (x - got.Values[i])
		total += x * x
	}
	require.InEpsilon(t, report.Error, miss/total, 1e-3)

	fromZip, err := os.Create(filepath.Join(t.TempDir(), "packed"))
	require.NoError(t, err)
	_, err = open(files.OpenFS(ctx, zipped(t), "model")).Pack(ctx, fromZip, files.PackSettings{Threads: 1})
	require.NoError(t, err)
	require.NoError(t, fromZip.Close())
	require.Equal(t, read(t, packed), read(t, fromZip.Name()))
}

func TestAFailedJobLeavesEveryFileAsItWas(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, os.DirFS(model)))
	shard, output := filepath.Join(folder, "model-2.safetensors"), filepath.Join(folder, "out")
	_, err := files.Pack(t.Context(), folder, shard, files.PackSettings{})
	require.ErrorContains(t, err, "would overwrite the input model-2.safetensors")
	require.Equal(t, read(t, weights), read(t, shard))

	ctx, cancel := context.WithCancel(t.Context())
	_, err = files.Pack(ctx, folder, output, files.PackSettings{Progress: func(files.Progress) { cancel() }})
	require.ErrorIs(t, err, context.Canceled)
	require.ErrorIs(t, files.Unpack(t.Context(), shard, output, files.UnpackSettings{}), files.ErrNotPacked)
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	require.Len(t, entries, 3)
}

func TestAMemoryLimitStreamsToTheSameFit(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	for range 300_000 {
		fmt.Fprintf(&text, "%.3f\n", r.NormFloat64())
	}
	in := []*files.File{openText(t, text.String())}
	loaded, err := files.Fit(t.Context(), in, files.FitSettings{K: 4})
	require.NoError(t, err)
	require.Equal(t, 1, loaded.Passes)

	limited := files.FitSettings{K: 4, Quantizer: quant.Settings{MemoryLimit: 6 << 20}}
	streamed, err := files.Fit(t.Context(), in, limited)
	require.NoError(t, err)
	require.Zero(t, streamed.Loading)
	require.Equal(t, loaded.Classes.Codebook.Counts, streamed.Classes.Codebook.Counts)
	require.InEpsilon(t, loaded.Classes.Codebook.SSE, streamed.Classes.Codebook.SSE, 1e-9)

	limited.Quantizer.Objective = quant.Median
	_, err = files.Fit(t.Context(), in, limited)
	require.ErrorIs(t, err, quant.ErrMemoryLimit)
}

func TestATableIsReadAndWrittenBack(t *testing.T) {
	table := openText(t, "town\trate\tpeople\nA\t1\t2\nB\tn/a\t1\nC\t9\t3\n")
	columns := files.TableSettings{Column: "Rate", WeightsColumn: "people"}
	array, err := table.ReadColumn(t.Context(), columns, nil)
	require.NoError(t, err)
	want := &files.Array{Name: "rate", Shape: []int64{2}, Values: []float64{1, 9}, Weights: []float64{2, 3}}
	require.Equal(t, want, array)

	result, err := files.Fit(t.Context(), []*files.File{table},
		files.FitSettings{K: 2, Table: columns, WriteBack: true})
	require.NoError(t, err)
	var out strings.Builder
	require.NoError(t, result.WriteClassed(t.Context(), &out, files.WriteSettings{}))
	require.Equal(t, "town\trate\tpeople\tclass\nA\t1\t2\t1\nB\tn/a\t1\t\nC\t9\t3\t2\n", out.String())
}

func TestErrorsNameNoFlag(t *testing.T) {
	folder := closing(t)(files.Open(t.Context(), model))
	for want, file := range map[string]*files.File{
		"holds 2 tensors": folder,
		"text: line 2":    openText(t, "1\nnan\n"),
		"2 columns":       openText(t, "a,b\n1,2\n3,4\n"),
	} {
		_, err := files.Fit(t.Context(), []*files.File{file}, files.FitSettings{})
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "--")
	}
	var bad *files.SettingError
	require.ErrorAs(t, files.PackSettings{Block: 12}.Validate(), &bad)
	require.Equal(t, "Block", bad.Setting)
}

func TestSettingsSurviveJSON(t *testing.T) {
	fit := files.FitSettings{
		K: 9, MinK: 2, Explain: new(0.9), Tensors: []string{"w"}, Table: files.TableSettings{Decimal: "comma"},
		Quantizer: quant.Settings{Objective: quant.Median, Threads: 2},
	}
	require.Equal(t, fit, throughJSON(t, fit))
	pack := files.PackSettings{Budget: 3.5, RowTables: 2, Zero: true, Keep: []string{"*head*"}, Threads: 1}
	require.Equal(t, pack, throughJSON(t, pack))
}

func throughJSON[T any](t *testing.T, settings T) (back T) {
	data, err := json.Marshal(settings)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &back))
	return back
}
