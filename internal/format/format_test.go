package format

import (
	"bytes"
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/internal/dtype"
)

// A new row is held to this too.
func TestWhatIsWrittenIsSniffedAndRead(t *testing.T) {
	data, tried := []byte{1, 0, 2, 0, 3, 0}, 0
	tensor := Tensor{Name: "a", DType: "I16", Shape: []int64{3, 1}, Size: 6}
	tensor.WriteData = func(w io.Writer, _ bool) error {
		_, err := w.Write(data)
		return err
	}
	for _, f := range table {
		if f.Write == nil {
			continue
		}
		tried++
		var file bytes.Buffer
		require.NoError(t, f.Write(&file, []Tensor{tensor}, map[string]string{"k": "v"}))
		require.Same(t, f, Sniff(file.String()[:min(file.Len(), HeadSize)]))
		require.Same(t, f, OfArrays(f.Name))
		require.Same(t, f, AskedBy("a."+f.Extensions[0]))

		contents, err := f.Read(bytes.NewReader(file.Bytes()), int64(file.Len()))
		require.NoError(t, err)
		require.Equal(t, f.HasMetadata, contents.Metadata["k"] == "v")
		array := contents.Arrays[0]
		require.Equal(t, f.Named, array.Name == "a")
		require.Equal(t, dtype.Int16, array.Type)
		require.Equal(t, tensor.Shape, array.Shape)
		stored, err := array.OpenData()
		require.NoError(t, err)
		got, err := io.ReadAll(stored)
		require.NoError(t, err)
		require.Equal(t, data, got)
	}
	require.GreaterOrEqual(t, tried, 3)
}

func TestNamesOfOtherFormats(t *testing.T) {
	require.Nil(t, AskedBy("a.zip"))
	require.Nil(t, OfArrays("text"))
	for path, want := range map[string]bool{
		"a.CSV": false, "a.txt": false, "a.bin": false, "a.tsv": true, "a.gz": true,
	} {
		require.Equal(t, want, CSV.IsMisnamed(path), path)
	}
}
