package safetensors

import (
	"encoding/binary"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/internal/dtype"
)

func file(header string, dataSize int) string {
	return string(binary.LittleEndian.AppendUint64(nil, uint64(len(header)))) + header + strings.Repeat("x", dataSize)
}

func entry(name, typ, shape string, begin, end int64) string {
	return fmt.Sprintf(`%q:{"dtype":%q,"shape":[%s],"data_offsets":[%d,%d]}`, name, typ, shape, begin, end)
}

func object(entries ...string) string { return "{" + strings.Join(entries, ",") + "}" }

func readHeader(content string) (Header, error) {
	return ReadHeader(strings.NewReader(content), int64(len(content)))
}

func readIndex(content string) (Index, error) {
	return ReadIndex(strings.NewReader(content), int64(len(content)))
}

var mixed = object(
	entry("fp8", "F8_E4M3", "2", 12, 14),
	`"__metadata__":{"format":"pt"}`,
	entry("w", "BF16", "2,3", 0, 12),
	entry("empty", "F32", "0,3", 12, 12),
	entry("fp4", "F4", "2", 14, 15),
	entry("future", "Q3", "", 15, 20),
) + "   "

func TestReadHeader(t *testing.T) {
	header, err := readHeader(file(mixed, 20))
	require.NoError(t, err)
	start := int64(8 + len(mixed))
	assert.Equal(t, Header{
		Metadata: map[string]string{"format": "pt"},
		Tensors: []Tensor{
			{"w", dtype.BFloat16, "BF16", []int64{2, 3}, start, 12},
			{"empty", dtype.Float32, "F32", []int64{0, 3}, start + 12, 0},
			{"fp8", dtype.Float8, "F8_E4M3", []int64{2}, start + 12, 2},
			{"fp4", dtype.Float4, "F4", []int64{2}, start + 14, 1},
			{"future", dtype.Unknown, "Q3", []int64{}, start + 15, 5},
		},
	}, header)
}

func TestReadHeaderRefuses(t *testing.T) {
	a := entry("a", "F32", "1", 0, 4)
	for want, content := range map[string]string{
		"claims 18446744073709551615": strings.Repeat("\xff", 8) + "{}",
		"takes 4000000000000 bytes":   file(object(entry("a", "F32", "1000000000000", 0, 4e12)), 4),
		"overflows":                   file(object(entry("a", "F32", "4294967296,4294967296", 0, 0)), 0),
		"negative":                    file(object(entry("a", "F32", "-1,-1", 0, 4)), 4),
		"do not take the 4 bytes":     file(object(entry("a", "F32", "2", 0, 4)), 4),
		"not a range":                 file(object(entry("a", "F32", "1", 4, 0)), 4),
		"starts at byte 2":            file(object(a, entry("b", "F32", "1", 2, 6)), 6),
		"starts at byte 8":            file(object(a, entry("b", "F32", "1", 8, 12)), 12),
		"3 bytes follow":              file(object(a), 7),
		"occurs twice":                file(object(a, a), 4),
		"needs a dtype":               file(`{"a":{}}`, 0),
		"JSON number 1.5 in shape":    file(object(entry("a", "F32", "1.5", 0, 4)), 4),
		"__metadata__: unexpected":    file(`{"__metadata__":{"a":1}}`, 0),
		"max depth":                   file(`{"a":`+strings.Repeat("[", 20000), 0),
		"not a JSON object":           file("[]", 0),
		"not closed":                  file("{"+a, 4),
		"more than spaces":            file("{}{}", 0),
	} {
		_, err := readHeader(content)
		assert.ErrorContains(t, err, want)
	}
	whole := file(object(a), 4)
	for size := range len(whole) {
		_, err := readHeader(whole[:size])
		assert.ErrorContains(t, err, "truncated", size)
	}
	_, err := ReadHeader(strings.NewReader("\x00\x00\x00\x40\x00\x00\x00\x00"), 1<<40)
	assert.ErrorContains(t, err, "the limit is")
}

func TestReadIndex(t *testing.T) {
	index, err := readIndex(`{"metadata":{"total_size":1},"weight_map":{"a":"two","b":"one","c":"two"}}`)
	require.NoError(t, err)
	assert.Equal(t, []string{"one", "two"}, index.Shards())

	for _, shard := range []string{"../x", "a/../../x", "/x", ""} {
		_, err := readIndex(fmt.Sprintf(`{"weight_map":{"a":%q}}`, shard))
		assert.ErrorContains(t, err, "leads outside", shard)
	}
	_, err = readIndex(`{"values":[1]}`)
	assert.ErrorContains(t, err, `without "weight_map"`)
}

func FuzzReadHeader(f *testing.F) {
	f.Add(mixed, uint8(20))
	f.Fuzz(func(t *testing.T, text string, dataSize uint8) {
		_, _ = readHeader(text)
		header, err := readHeader(file(text, int(dataSize)))
		if err != nil {
			return
		}
		next := int64(8 + len(text))
		for _, tensor := range header.Tensors {
			require.Equal(t, next, tensor.Offset)
			next += tensor.Size
		}
		require.Equal(t, int64(8+len(text)+int(dataSize)), next)
	})
}

func FuzzReadIndex(f *testing.F) {
	f.Add(`{"weight_map":{"a":"b/../c"}}`)
	f.Fuzz(func(t *testing.T, text string) {
		index, _ := readIndex(text)
		for _, shard := range index {
			require.True(t, strings.HasPrefix(filepath.Join("folder", shard), "folder"))
		}
	})
}
