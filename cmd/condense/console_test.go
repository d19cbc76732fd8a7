package main

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestTableAlignsAndEscapes(t *testing.T) {
	var out strings.Builder
	c := newConsole(nil, &out, nil)
	rows := newTable("name", ">n")
	rows.add("重み", 100)
	rows.add("a\x1b\n", 2)
	c.printTable(rows)
	require.NoError(t, c.flush())
	require.Equal(t, "name       n\n重み     100\na\\x1b\\n    2\n", out.String())
}

func TestFormats(t *testing.T) {
	require.Equal(t, "999", formatCount(999))
	require.Equal(t, "-123,456", formatCount(-123456))
	require.Equal(t, "1,234,567", formatCount(1234567))
	require.Equal(t, "1 MB", formatBytes(999_999))
	require.Equal(t, "12.3 ms", formatDuration(12345*time.Microsecond))
	require.Equal(t, "3600 s", formatDuration(time.Hour))
}

func TestProgressOnlyOnATerminal(t *testing.T) {
	for _, terminal := range []bool{false, true} {
		var stderr strings.Builder
		c := newConsole(nil, nil, &stderr)
		c.showProgress = terminal
		bar := c.startProgress("", 4)
		bar.describe("reading")
		require.Empty(t, stderr.String())
		bar.start = bar.start.Add(-progressDelay)
		bar.add(2)
		bar.done()
		require.Equal(t, terminal, strings.Contains(stderr.String(), "reading"))
		require.Equal(t, terminal, strings.HasSuffix(stderr.String(), " \r"))
	}
}
