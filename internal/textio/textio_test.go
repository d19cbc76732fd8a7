package textio

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
)

func linesOf(r io.Reader) (lines []string) {
	for scanner := NewScanner(r, 1<<20); scanner.Scan(); {
		lines = append(lines, strings.TrimSuffix(scanner.Text(), "\r"))
	}
	return lines
}

func TestLines(t *testing.T) {
	for _, text := range []string{
		"a\nb\n", "a\r\nb", "a\rb\r", "a\r\r\nb\n", "\ufeffa\nb",
		"\xff\xfea\x00\n\x00b\x00", "\xfe\xff\x00a\x00\n\x00b",
	} {
		require.Equal(t, []string{"a", "b"}, linesOf(iotest.OneByteReader(strings.NewReader(text))), "%q", text)
	}
	require.Equal(t, []string{"a", "b\rc"}, linesOf(strings.NewReader("a\nb\rc\n")))
}

func TestLineEnd(t *testing.T) {
	for sample, want := range map[string]string{
		"": "\n", "a\r\n\"\n\n\n\"\r\n": "\r\n", "a\r\"\r\n\"\r": "\r", "12\" pipe\ra\r": "\r", "a\nb\rc\n": "\n",
	} {
		require.Equal(t, want, LineEnd(sample), "%q", sample)
	}
}

// How the bytes arrive must not change the lines.
func FuzzLines(f *testing.F) {
	f.Add("a\r\r\nb\rc\n\n")
	f.Fuzz(func(t *testing.T, text string) {
		require.Equal(t, linesOf(strings.NewReader(text)), linesOf(iotest.OneByteReader(strings.NewReader(text))))
	})
}
