package flags

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestByteSize(t *testing.T) {
	for text, want := range map[string]ByteSize{
		"100": 100, "256MB": 256e6, "256 mb": 256e6, "1.5GiB": 3 << 29, "2G": 2e9, "1e6": 1e6,
	} {
		var size ByteSize
		require.NoError(t, size.UnmarshalText([]byte(text)))
		require.Equal(t, want, size, text)
	}
	for _, text := range []string{"", "0", "-1MB", "MB", "1,5GB", "1.2.3", "1e30", "nan"} {
		require.Error(t, new(ByteSize).UnmarshalText([]byte(text)), text)
	}
}

func TestValueCount(t *testing.T) {
	for text, want := range map[string]ValueCount{"7": 7, "10M": 1e7, "1e7": 1e7, "1.1k": 1100, "4Ki": 4096} {
		var count ValueCount
		require.NoError(t, count.UnmarshalText([]byte(text)))
		require.Equal(t, want, count, text)
	}
	for _, text := range []string{"", "0", "1.5", "1T", "ten"} {
		require.Error(t, new(ValueCount).UnmarshalText([]byte(text)), text)
	}
}

func FuzzSizeFlags(f *testing.F) {
	f.Add("1.5GiB")
	f.Add("1e7")
	f.Fuzz(func(t *testing.T, text string) {
		var size ByteSize
		var count ValueCount
		require.Equal(t, size.UnmarshalText([]byte(text)) == nil, size > 0)
		require.Equal(t, count.UnmarshalText([]byte(text)) == nil, count > 0)
	})
}
