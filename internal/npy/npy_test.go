package npy

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/internal/dtype"
)

func file(major byte, header, data string) string {
	length := binary.LittleEndian.AppendUint32(nil, uint32(len(header)))
	if major == 1 {
		length = length[:2]
	}
	return Magic + string([]byte{major, 0}) + string(length) + header + data
}

func dict(descr, shape string) string {
	return fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': %s, }  \n", descr, shape)
}

func open(content string) (Array, error) {
	return Open(strings.NewReader(content), int64(len(content)))
}

func openArchive(content string) ([]Array, error) {
	return OpenArchive(strings.NewReader(content), int64(len(content)))
}

func data(t *testing.T, array Array) string {
	t.Helper()
	r, err := array.OpenData()
	require.NoError(t, err)
	content, err := io.ReadAll(r)
	require.NoError(t, err)
	return string(content)
}

type member struct {
	name, content string
	method        uint16
	extraClaim    uint64 // bytes claimed beyond the content
}

func archive(t testing.TB, members ...member) string {
	t.Helper()
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, m := range members {
		stored := []byte(m.content)
		if m.method == zip.Deflate {
			var deflated bytes.Buffer
			deflater, err := flate.NewWriter(&deflated, flate.BestSpeed)
			require.NoError(t, err)
			_, err = deflater.Write(stored)
			require.NoError(t, err)
			require.NoError(t, deflater.Close())
			stored = deflated.Bytes()
		}
		raw, err := w.CreateRaw(&zip.FileHeader{
			Name: m.name, Method: m.method, CRC32: crc32.ChecksumIEEE([]byte(m.content)),
			CompressedSize64: uint64(len(stored)), UncompressedSize64: uint64(len(m.content)) + m.extraClaim,
		})
		require.NoError(t, err)
		_, err = raw.Write(stored)
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return out.String()
}

var twoBytes = file(1, dict("'|u1'", "(2,)"), "ab")

func TestOpenEveryVersionAndSpelling(t *testing.T) {
	for major := byte(1); major <= 3; major++ {
		array, err := open(file(major, `{"shape":(1L,2L),u'descr':u'>i2',"fortran_order":True}`, "abcd"))
		require.NoError(t, err)
		assert.Equal(t, dtype.Int16, array.Type)
		assert.Equal(t, []int64{1, 2}, array.Shape)
		assert.True(t, array.BigEndian && array.FortranOrder)
		assert.Equal(t, "abcd", data(t, array))
	}
}

func TestOpenNamesTypesThatCannotBeDecoded(t *testing.T) {
	for descr, want := range map[string]dtype.Type{
		"'<f16'": dtype.LongDouble, "'<c8'": dtype.Complex, "'<U2'": dtype.Text, "'|O'": dtype.Object,
		"'<V2'": dtype.Opaque, "'<M8[ns]'": dtype.Time, "'<i3'": dtype.Unknown, "''": dtype.Unknown,
		`[('it\'s é', '<f4', (2,)), ('b', [('c', '|u1')])]`: dtype.Record,
	} {
		array, err := open(file(3, dict(descr, "()"), "anything"))
		require.NoError(t, err, descr)
		assert.Equal(t, want, array.Type, descr)
	}
}

func TestOpenRefuses(t *testing.T) {
	for want, content := range map[string]string{
		"not in the .npy format":   "something else",
		"version 4.0":              file(4, dict("'|u1'", "()"), "a"),
		"header claims 4294967307": Magic + "\x02\x00\xff\xff\xff\xff{",
		"the limit is 1048576":     file(2, strings.Repeat(" ", maxHeaderSize+1), ""),
		"take 8000000000000 bytes": file(1, dict("'<f8'", "(1000000, 1000000)"), "a"),
		"size overflows":           file(1, dict("'<f8'", "(4294967296, 4294967296)"), ""),
		"99 overflows":             file(1, dict("'<f8'", "(99999999999999999999,)"), ""),
		"negative":                 file(1, dict("'<f8'", "(-1,)"), ""),
		"nested too deeply":        file(1, dict(strings.Repeat("[", 60000), "()"), ""),
		"tuple of integers":        file(1, dict("'<f8'", "('a',)"), ""),
		"string or a list":         file(1, dict("3", "()"), ""),
		"occurs twice":             file(1, "{'descr': 1, 'descr': 2}", ""),
		"must be a dictionary":     file(1, "[]", ""),
		"not closed":               file(1, "{'descr", ""),
		"unexpected \"2)":          file(1, dict("'<f8'", "(1 2)"), ""),
		"use .npz":                 twoBytes + twoBytes,
	} {
		_, err := open(content)
		assert.ErrorContains(t, err, want)
	}
	for size := range len(twoBytes) {
		_, err := open(twoBytes[:size])
		assert.ErrorContains(t, err, "truncated", size)
	}
}

func TestOpenArchive(t *testing.T) {
	zeros := strings.Repeat("\x00", 50000)
	arrays, err := openArchive(archive(t,
		member{name: "a/b.npy", content: twoBytes},
		member{name: "notes.txt", content: "left out"},
		member{name: "__MACOSX/._zeros.npy", content: "left out"},
		member{name: "zeros.npy", content: file(1, dict("'|u1'", "(50000,)"), zeros), method: zip.Deflate},
	))
	require.NoError(t, err)
	require.Len(t, arrays, 2)
	assert.Equal(t, []string{"a/b", "zeros"}, []string{arrays[0].Name, arrays[1].Name})
	assert.Equal(t, "ab", data(t, arrays[0]))
	assert.Equal(t, zeros, data(t, arrays[1]))
}

func TestOpenArchiveRefuses(t *testing.T) {
	liar := func(method uint16, claim uint64) string {
		content := file(1, dict("'|u1'", fmt.Sprintf("(%d,)", claim)), "ab")
		return archive(t, member{"w.npy", content, method, claim - 2})
	}
	good := member{name: "w.npy", content: twoBytes}
	for _, c := range []struct{ content, want string }{
		{liar(zip.Store, 100), "cannot hold"},
		{liar(zip.Deflate, 1<<40), "cannot hold"},
		{liar(zip.Deflate, 10000), `tensor "w": does not inflate`},
		{archive(t, member{name: "w.npy", content: twoBytes[:len(twoBytes)-1]}), `tensor "w": truncated`},
		{archive(t, good)[:100], "truncated or damaged"},
		{archive(t, good, good), "occurs twice"},
		{archive(t, member{name: "w.npy", content: twoBytes, method: 12}), "method 12"},
		{archive(t, member{name: "model/data.pkl"}), "without .npy arrays"},
	} {
		_, err := openArchive(c.content)
		assert.ErrorContains(t, err, c.want)
	}
}

func FuzzOpen(f *testing.F) {
	f.Add(twoBytes)
	f.Add(file(3, dict("[('a', '<f4', (2,))]", "(0, 3)"), ""))
	f.Fuzz(func(t *testing.T, content string) {
		array, err := open(content)
		if err != nil || array.Type.Size() == 0 {
			return
		}
		size, err := dtype.Extent(array.Shape, int64(array.Type.Size()))
		require.NoError(t, err)
		require.Len(t, data(t, array), int(size))
	})
}

func FuzzOpenArchive(f *testing.F) {
	f.Add(archive(f, member{name: "a.npy", content: twoBytes},
		member{name: "b.npy", content: twoBytes, method: zip.Deflate}))
	f.Fuzz(func(t *testing.T, content string) {
		arrays, _ := openArchive(content)
		for _, array := range arrays {
			size, err := dtype.Extent(array.Shape, int64(array.Type.Size()))
			require.NoError(t, err)
			if size > (trustedRatio+1)*int64(len(content)) {
				require.Len(t, data(t, array), int(size))
			}
		}
	})
}
