package packfile

import (
	"bytes"
	"hash/crc32"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/internal/format"
	"github.com/condense-go/condense/internal/safetensors"
)

type memory []byte

func (m *memory) WriteAt(p []byte, offset int64) (int, error) {
	*m = append(*m, make([]byte, max(0, int(offset)+len(p)-len(*m)))...)
	return copy((*m)[offset:], p), nil
}

func TestRoundTripIsAligned(t *testing.T) {
	manifest := &Manifest{Format: format.NPZ.Name, Tensors: []Tensor{
		{Name: "text", Form: Member, DType: "<U1", Shape: []int64{1}},
		{Name: "half", Form: Plain, DType: "F16", Shape: []int64{3}, BigEndian: true},
		{Name: "matrix", Form: Plain, DType: "F32", Shape: []int64{1 << 20, 1 << 20}},
		{Name: "scalar", Form: Plain, DType: "I64"},
	}}
	forms, contents := []Form{Member, Plain, Packed, Plain}, []string{"odd", "123456", "12345678", "abcdefgh"}
	var out memory
	w, err := NewWriter(&out, manifest)
	require.NoError(t, err)
	require.Equal(t, []int{3, 2, 1, 0}, w.Order())
	for _, i := range w.Order() {
		require.NoError(t, w.Put(forms[i], strings.NewReader(contents[i])))
	}
	size, err := w.Finish()
	require.NoError(t, err)
	require.Len(t, out, int(size))

	file, err := Open(bytes.NewReader(out), size)
	require.NoError(t, err)
	require.Equal(t, *manifest, file.Manifest)
	for i := range file.Tensors {
		tensor := &file.Tensors[i]
		require.Zero(t, tensor.Offset%int64(max(1, tensor.Type().Size())))
		data, err := io.ReadAll(file.Reader(tensor))
		require.NoError(t, err)
		require.Equal(t, contents[i], string(data))

		out[tensor.Offset]++
		_, err = io.ReadAll(file.Reader(tensor))
		require.ErrorContains(t, err, "checksum")
		_, err = file.Bytes(tensor)
		require.ErrorContains(t, err, "checksum")
	}
}

// openWith opens a container of one U8 tensor, "a", whose checksum vouches for any manifest.
func openWith(t testing.TB, manifest string) (*File, error) {
	data, err := safetensors.Header{
		Metadata: map[string]string{checksumKey: noChecksum, manifestKey: manifest, versionKey: "1"},
		Tensors:  []safetensors.Tensor{{Name: "a", DType: "U8", Shape: []int64{8}, Size: 8}},
	}.Encode(0)
	require.NoError(t, err)
	copy(checksumDigits(data), spellChecksum(crc32.ChecksumIEEE(data)))
	return Open(bytes.NewReader(append(data, make([]byte, 8)...)), int64(len(data))+8)
}

const sound = `{"format":"sharded","parts":[{"name":"one"}],` +
	`"index":{"name":"i.json","text":"{\"weight_map\":{\"a\":\"./one\"}}"},` +
	`"tensors":[{"name":"a","form":"packed","dtype":"F32","shape":[2,2]}]}`

func TestFalseManifestsAreRefused(t *testing.T) {
	_, err := openWith(t, sound)
	require.NoError(t, err)
	for _, c := range []struct{ from, to, want string }{
		{`"name":"one"`, `"name":"../one"`, "outside the index's folder"},
		{`"name":"one"`, `"name":"/one"`, "outside the index's folder"},
		{`./one`, `../one`, "outside the index's folder"},
		{`./one`, `two`, "unknown shard"},
		{`i.json`, `../i.json`, "index's name"},
		{`i.json`, `one`, "another shard or of the index"},
		{`"index"`, `"other"`, "no index"},
		{`sharded`, `npy`, "cannot have 1 parts"},
		{`"form"`, `"part":1,"form"`, "no part 1"},
		{`F32`, `I32`, "cannot have the form"},
		{`packed`, `npy`, "cannot have the form"},
		{`packed`, `plain`, "as it is listed"},
		{`"name":"a"`, `"name":"b"`, "as it is listed"},
		{`[2,2]`, `[2,-2]`, "negative"},
		{`"form"`, `"same_as":0,"form"`, "does not come before"},
		{`2]}`, `2]},{"name":"a","form":"packed","dtype":"F32","shape":[2,2],"same_as":0}`, "twice"},
		{`2]}`, `2]},{"name":"b","form":"packed","dtype":"F32","shape":[4],"same_as":0}`, "another type or shape"},
		{`"tensors"`, `"other"`, "lists 0 tensors"},
	} {
		_, err := openWith(t, strings.Replace(sound, c.from, c.to, 1))
		require.ErrorContains(t, err, c.want, c.to)
	}
}

func FuzzManifest(f *testing.F) {
	f.Add(sound)
	f.Add(`{"format":"npy","tensors":[{"name":"a","form":"plain","dtype":"U8","shape":[8]}]}`)
	f.Fuzz(func(t *testing.T, manifest string) {
		file, err := openWith(t, manifest)
		if err != nil {
			return
		}
		require.Equal(t, int64(8), file.Tensors[0].Size)
		for _, part := range file.Parts {
			require.True(t, file.Format != format.Sharded.Name || filepath.IsLocal(part.Name))
		}
	})
}
