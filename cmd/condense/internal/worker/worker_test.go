package worker

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/quant"
)

// The Python package's tests try every call. These try what that package never sends.

func list(parts ...[]byte) (all []byte) {
	for _, part := range parts {
		frame := make([]byte, alignment+padded(len(part)))
		binary.LittleEndian.PutUint64(frame, uint64(len(part)))
		copy(frame[alignment:], part)
		all = append(all, frame...)
	}
	return all
}

func floats(values ...float64) []byte {
	data, _ := binary.Append(nil, binary.NativeEndian, values)
	return data
}

func recordOf(book *quant.Codebook, breaks []float64) []byte {
	record := make([]byte, 8*recordWords(book, breaks))
	writeRecord(record, book, breaks)
	return record
}

// lastWord keeps the last announcement that is no pulse.
type lastWord struct{ atomic.Uint64 }

func (w *lastWord) Write(p []byte) (int, error) {
	if end := binary.LittleEndian.Uint64(p); end != 0 {
		w.Store(end)
	}
	return len(p), nil
}

// exchange serves one request, announced as ending at end, and returns the parts of the reply.
func exchange(t *testing.T, request []byte, end int) ([][]byte, error) {
	path := filepath.Join(t.TempDir(), "memory")
	require.NoError(t, os.WriteFile(path, request, 0o600))
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	require.NoError(t, err)
	s := newServer(nil, file)
	defer func() {
		for _, mapping := range append(s.memory.outgrown, s.memory.data) {
			_ = mapping.Unmap() // it may be nil
		}
		require.NoError(t, file.Close())
	}()
	var announced lastWord
	err = s.serve(t.Context(), bytes.NewReader(binary.LittleEndian.AppendUint64(nil, uint64(end))), &announced)
	if err != nil {
		return nil, err
	}
	return split(bytes.Clone(s.memory.data[end:announced.Load()]))
}

func ask(t *testing.T, parts ...[]byte) (arrays [][]byte, r reply) {
	request := list(parts...)
	got, err := exchange(t, request, len(request))
	require.NoError(t, err)
	if text := got[len(got)-1]; len(text) > 0 {
		require.NoError(t, json.Unmarshal(text, &r))
	}
	return got[:len(got)-1], r
}

func TestFitGrowsTheMemoryForItsReply(t *testing.T) {
	x := []float64{2, 3, 7, 8, 19}
	want, err := quant.Fit(x, 2)
	require.NoError(t, err)
	arrays, r := ask(t, []byte(`{"call":"fit","type":"F64","k":2}`), floats(x...))
	require.Zero(t, r)
	got, err := readRecord(arrays[0])
	require.NoError(t, err)
	require.Equal(t, &quant.Classes{Codebook: *want}, got)
}

func TestAFailedCallRepliesWithItsErrorAlone(t *testing.T) {
	record := recordOf(&quant.Codebook{Levels: []float64{1}}, nil)
	for want, parts := range map[string][][]byte{
		"another release": {[]byte(`{"call":"sing"}`)},
		"unexpected end":  {[]byte(`{"call"`)},
		"no type":         {[]byte(`{"call":"fit","type":"I8"}`)},
		"damaged":         {[]byte(`{"call":"round_breaks"}`), record[:len(record)-8]},
		"index 1: code 7": {[]byte(`{"call":"decode","type":"F32","codes_type":"U8"}`), {0, 7}, record},
	} {
		arrays, r := ask(t, parts...)
		require.Empty(t, arrays)
		require.Contains(t, r.Error, want)
	}
}

func TestABrokenListEndsTheWorker(t *testing.T) {
	request := list([]byte("{}"), make([]byte, 100))
	for want, end := range map[string]int{
		"beyond": len(request) + alignment, "cut short": len(request) - alignment, "no list": len(request) - 1,
	} {
		_, err := exchange(t, request, end)
		require.ErrorContains(t, err, want)
	}
}

func TestJoinedReadsAsOneFile(t *testing.T) {
	var j joined
	for _, piece := range []string{"", "ab", "", "", "c", "def", ""} {
		j.add([]byte(piece))
	}
	require.NoError(t, iotest.TestReader(io.NewSectionReader(&j, 0, j.size), []byte("abcdef")))
	n, err := j.ReadAt(make([]byte, 3), 4)
	require.Equal(t, 2, n)
	require.Equal(t, io.EOF, err)
}

func FuzzList(f *testing.F) {
	f.Add(list([]byte("{}"), nil, floats(1, 2)))
	f.Fuzz(func(t *testing.T, data []byte) {
		if parts, err := split(data); err == nil {
			require.Len(t, list(parts...), len(data))
		}
	})
}

func FuzzCall(f *testing.F) {
	book, err := quant.Fit([]float64{1, 2, 9}, 2)
	require.NoError(f, err)
	record := recordOf(book, []float64{5})
	calls := strings.Fields("fit fit_rows curve encode decode describe explained round_breaks to_json")
	for _, name := range calls {
		f.Add(`{"call":"`+name+`","type":"F32","codes_type":"U8","k":2,"columns":2,"group":1}`, floats(0, 0), record)
		f.Add(`{"call":"`+name+`","type":"F16"}`, record, record)
	}
	f.Fuzz(func(t *testing.T, text string, first, second []byte) {
		var parsed request
		if json.Unmarshal([]byte(text), &parsed) == nil && !slices.Contains(calls, parsed.Call) {
			t.Skip("it may read or write any path")
		}
		arrays, r := ask(t, []byte(text), first, second)
		require.NotEqual(t, len(arrays) == 0, r.Error == "")
	})
}
