package main

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/files"
	"github.com/condense-go/condense/internal/dtype"
	"github.com/condense-go/condense/internal/input"
	"github.com/condense-go/condense/internal/shareddata"
)

func bytesOf(t *testing.T, array *input.Array) []byte {
	r, err := array.OpenBytes()
	require.NoError(t, err)
	data, err := io.ReadAll(r)
	require.NoError(t, err)
	return data
}

// requireRestored packs and unpacks a model. All must come back as it was, but
// for packed values, which must have the reported error.
func requireRestored(t *testing.T, original, restored string) files.PackReport {
	t.Helper()
	report := parseJSON[files.PackReport](t, condense(t, "", "pack", original, "-o", "packed", "--json"))
	condense(t, "", "unpack", "packed", "-o", restored).succeeds(t)
	want, got := openInput(t, original), openInput(t, restored)
	require.Equal(t, want.Manifest(), got.Manifest())
	for i, array := range want.Arrays() {
		if report.Tensors[i].Copied != "" {
			require.Equal(t, bytesOf(t, array), bytesOf(t, got.Arrays()[i]), array.Name)
			continue
		}
		var miss, total float64
		y := valuesOf(t, restored, array.Name)
		for j, x := range valuesOf(t, original, array.Name) {
			miss, total = miss+(x-y[j])*(x-y[j]), total+x*x
		}
		require.InEpsilon(t, report.Tensors[i].Error, miss/total, 0.05, array.Name)
		require.Less(t, miss/total, 0.008)
	}
	return report
}

func TestSafetensorsAreRestored(t *testing.T) {
	inModelFolder(t)
	requireRestored(t, "in", "out")
	require.Equal(t, contentOf(t, "out"), condense(t, contentOf(t, "packed"), "unpack", "-", "-o", "-").succeeds(t))
	condense(t, contentOf(t, "in"), "pack", "-", "-o", "piped", "--threads", "1").succeeds(t)
	require.Equal(t, contentOf(t, "packed"), contentOf(t, "piped"))
}

func npyFile(descr, fortranOrder, shape string, data []byte) []byte {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': %s}\n", descr, fortranOrder, shape)
	return append(
		append(binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header))), header...), data...)
}

func saveNPZ(t *testing.T, path string, members map[string][]byte) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, data := range members {
		w, err := archive.Create(name + ".npy")
		require.NoError(t, err)
		_, err = w.Write(data)
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	require.NoError(t, os.WriteFile(path, out.Bytes(), 0o666))
}

func TestNumpyFilesAreRestored(t *testing.T) {
	t.Chdir(t.TempDir())
	swapped := floatTensor("", dtype.Float64, nil, 3000).data
	dtype.Float64.SwapBytes(swapped)
	members := map[string][]byte{
		"big/fortran": npyFile(">f8", "True", "(30, 100)", swapped),
		"half":        npyFile("<f2", "False", "(100, 30)", floatTensor("", dtype.Float16, nil, 3000).data),
		"ints":        npyFile(">i2", "True", "(2, 2)", []byte{0, 1, 0, 2, 0, 3, 0, 4}),
		"long ints": npyFile(">i8", "False", "(40000,)",
			bytes.Repeat([]byte("\x00\x00123456\x00\x00abcdef\x00\x00ABCDEF"), 14000)[:320000]),
		"text": npyFile("|S3", "False", "()", []byte("abc")),
	}
	saveNPZ(t, "in.npz", members)
	requireRestored(t, "in.npz", "out")
	require.Equal(t, []float64{1, 3, 2, 4}, valuesOf(t, "out", "ints"))
	condenseLine(t, "unpack packed -o out.safetensors").fails(t, `"|S3"`, "unpack to .npz")
	for _, data := range members {
		require.NoError(t, os.WriteFile("in.npy", data, 0o666))
		requireRestored(t, "in.npy", "out.npy")
	}

	delete(members, "text")
	saveNPZ(t, "in.npz", members)
	requireRestored(t, "in.npz", "out.npz")
	condenseLine(t, "unpack packed -o out.SafeTensors").succeeds(t)
	for name := range members {
		require.Equal(t, valuesOf(t, "out.npz", name), valuesOf(t, "out.SafeTensors", name))
	}
	saveNPZ(t, "in.npz", map[string][]byte{"__metadata__": members["half"]})
	condenseLine(t, "pack in.npz -o out").fails(t, "__metadata__", "rename it")
}

const shardIndex = "model.safetensors.index.json"

func saveShards(t *testing.T, second string) {
	saveModel(t, "model/one.safetensors", map[string]string{"format": "pt"},
		floatTensor("a", dtype.BFloat16, nil, 64, 64), floatTensor("b", dtype.Float32, nil, 3))
	saveModel(t, filepath.Join("model", second), nil, floatTensor("c", dtype.Float32, nil, 40, 70))
	index := fmt.Sprintf(`{"metadata": {"total_size": 19404}, "weight_map": `+
		`{"a": "one.safetensors", "b": "one.safetensors", "c": %q}}`, second)
	require.NoError(t, os.WriteFile(filepath.Join("model", shardIndex), []byte(index), 0o666))
}

func TestShardsAreRestored(t *testing.T) {
	t.Chdir(t.TempDir())
	saveShards(t, "sub/two.safetensors")
	requireRestored(t, "model", "new/folder")
	requireRestored(t, "model/"+shardIndex, "new/folder/"+shardIndex)
	require.Equal(t, []string{shardIndex, "one.safetensors", "sub"}, namesIn(t, "new/folder"))

	condenseLine(t, "unpack packed -o merged.safetensors").succeeds(t)
	require.Equal(t, valuesOf(t, "new/folder", "c"), valuesOf(t, "merged.safetensors", "c"))
	condenseLine(t, "pack model -o model/sub/two.safetensors").fails(t, "would overwrite")
	condenseLine(t, "pack model -o model/"+shardIndex).fails(t, "would overwrite")
	require.NoError(t, os.Link("packed", "new/one.safetensors"))
	condenseLine(t, "unpack packed -o new").fails(t, "would overwrite")
	require.NoError(t, os.WriteFile("file", nil, 0o666))
	condenseLine(t, "unpack packed -o file").fails(t, "needs a folder")
}

func TestShardsStayInTheirFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	saveShards(t, "../two.safetensors")
	condenseLine(t, "pack model -o packed").fails(t, "outside the index's folder")

	saveShards(t, "sub/two.safetensors")
	packLine(t, "model -o packed")
	require.NoError(t, os.Mkdir("out", 0o777))
	require.NoError(t, os.Mkdir("elsewhere", 0o777))
	if os.Symlink("../elsewhere", "out/sub") != nil {
		t.Skip("needs symbolic links")
	}
	condenseLine(t, "unpack packed -o out").fails(t, "cannot be written inside out")
	require.Empty(t, namesIn(t, "elsewhere"))
	require.Equal(t, []string{"sub"}, namesIn(t, "out"))
}

func TestDamageLeavesNoOutput(t *testing.T) {
	t.Chdir(t.TempDir())
	saveShards(t, "sub/two.safetensors")
	packLine(t, "model -o packed")
	sound := contentOf(t, "packed")
	container, err := openInput(t, "packed").Packed()
	require.NoError(t, err)
	flipped := func(at int64) string { return sound[:at] + string([]byte{sound[at] ^ 1}) + sound[at+1:] }
	require.NoError(t, os.WriteFile("old.safetensors", []byte("old"), 0o666))
	for want, damaged := range map[string]string{
		"truncated":                 sound[:len(sound)-1],
		`"a" does not match`:        flipped(container.Tensors[0].Offset + 100),
		`"b" does not match`:        flipped(container.Tensors[1].Offset),
		"header does not match":     strings.Replace(sound, "one.safe", "One.safe", 1),
		"version 7 of the packed f": strings.Replace(sound, `version":"2"`, `version":"7"`, 1),
	} {
		for _, line := range []string{
			"unpack - -o old.safetensors", "unpack - -o new/folder", "unpack - -o -", "inspect -",
		} {
			condense(t, damaged, strings.Fields(line)...).fails(t, "stdin: ", want)
		}
	}
	require.Equal(t, []string{"model", "old.safetensors", "packed"}, namesIn(t, "."))
	require.Equal(t, "old", contentOf(t, "old.safetensors"))
}

func TestVersionOneStillUnpacks(t *testing.T) {
	out := t.TempDir()
	condense(t, "", "unpack", "testdata/packed-v1-shards.safetensors", "-o", out).succeeds(t)
	require.Equal(t, []string{"a.safetensors", "b.safetensors", shardIndex}, namesIn(t, out))
	require.Equal(t, map[string]string{"format": "pt"}, openInput(t, out).Manifest().Parts[1].Metadata)
	require.Equal(t, []float64{1, 2, 3}, valuesOf(t, out, "bias"))
	require.Equal(t, []float64{-2, 0, 2, -2}, valuesOf(t, out, "weight")[:4])

	out = filepath.Join(out, "arrays")
	condense(t, "", "unpack", "testdata/packed-v1-npz.safetensors", "-o", out).succeeds(t)
	require.Equal(t, []float64{-2, 0, 2, -2}, valuesOf(t, out, "weight")[:4])
	require.Contains(t, contentOf(t, out), "'>f8'")
	require.Contains(t, contentOf(t, out), "'<U5'")
}

func TestFilesOfOtherWritersAreRestored(t *testing.T) {
	formats, silero := shareddata.Path(t, "formats"), shareddata.Path(t, "weights", "silero_vad_16k.safetensors")
	t.Chdir(t.TempDir())
	require.InDelta(t, 4.5, requireRestored(t, silero, "out").BitsPerWeight, 0.02)
	requireRestored(t, filepath.Join(formats, "safetensors", "sharded"), "shards")
	for _, format := range []string{"npy", "npz", "safetensors"} {
		paths, err := fs.Glob(os.DirFS(formats), format+"/*."+format)
		require.NoError(t, err)
		require.NotEmpty(t, paths)
		for _, path := range paths {
			requireRestored(t, filepath.Join(formats, path), "out")
		}
	}
}
