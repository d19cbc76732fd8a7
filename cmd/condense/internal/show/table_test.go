package show

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestTableAlignsAndEscapes(t *testing.T) {
	rows := NewTable("name", ">n")
	rows.Add("重み", 100)
	rows.Add("a\x1b\n", 2)
	require.Equal(t, "name       n\n重み     100\na\\x1b\\n    2\n", rows.String())
}

func TestFormats(t *testing.T) {
	require.Equal(t, "999", Count(999))
	require.Equal(t, "-123,456", Count(-123456))
	require.Equal(t, "1,234,567", Count(1234567))
	require.Equal(t, "1 MB", Bytes(999_999))
	require.Equal(t, "12.3 ms", Duration(12345*time.Microsecond))
	require.Equal(t, "3600 s", Duration(time.Hour))
}
