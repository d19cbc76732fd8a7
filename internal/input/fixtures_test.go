package input

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func encode(t testing.TB, order binary.ByteOrder, values any) string {
	t.Helper()
	data, err := binary.Append(nil, order, values)
	require.NoError(t, err)
	return string(data)
}

func npyFile(t testing.TB, descr, fortranOrder, shape string, values any) string {
	t.Helper()
	var order binary.ByteOrder = binary.LittleEndian
	if descr[0] == '>' {
		order = binary.BigEndian
	}
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s)}\n", descr, fortranOrder, shape)
	return "\x93NUMPY\x01\x00" + encode(t, binary.LittleEndian, uint16(len(header))) + header + encode(t, order, values)
}

func npzFile(t testing.TB, name, content string) string {
	t.Helper()
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	member, err := w.CreateHeader(&zip.FileHeader{Name: name + ".npy", Method: zip.Store})
	require.NoError(t, err)
	_, err = io.WriteString(member, content)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return out.String()
}

type tensor struct {
	name, dtype, shape string
	values             any
}

func safetensorsFile(t testing.TB, tensors ...tensor) string {
	t.Helper()
	var entries []string
	data := ""
	for _, x := range tensors {
		begin := len(data)
		data += encode(t, binary.LittleEndian, x.values)
		entries = append(entries, fmt.Sprintf(`%q:{"dtype":%q,"shape":[%s],"data_offsets":[%d,%d]}`,
			x.name, x.dtype, x.shape, begin, len(data)))
	}
	header := "{" + strings.Join(entries, ",") + "}"
	return encode(t, binary.LittleEndian, uint64(len(header))) + header + data
}

func writeFile(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

func open(t *testing.T, path string, stdin io.Reader) *File {
	t.Helper()
	f, err := Open(path, stdin)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, f.Close()) })
	return f
}

func openContent(t *testing.T, content string) *File {
	t.Helper()
	return open(t, "-", strings.NewReader(content))
}

func choose(t *testing.T, f *File, name string) *Array {
	t.Helper()
	a, err := f.Select(name)
	require.NoError(t, err)
	return a
}

func start(t *testing.T, a *Array) *Reader {
	t.Helper()
	r, err := a.Open()
	require.NoError(t, err)
	return r
}

func readAll[E any](read func([]E) (int, error), chunkLen int) ([]E, error) {
	values, chunk := []E{}, make([]E, chunkLen)
	for {
		n, err := read(chunk)
		values = append(values, chunk[:n]...)
		if errors.Is(err, io.EOF) {
			return values, nil
		}
		if err != nil {
			return values, err
		}
	}
}

func values(t *testing.T, a *Array) []float64 {
	t.Helper()
	got, err := readAll(start(t, a).ReadFloat64, 5)
	require.NoError(t, err)
	return got
}
