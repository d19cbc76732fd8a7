package show

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

func throughTerminal(t *testing.T, text string, step int) string {
	var screen strings.Builder
	w := &terminalWriter{terminal: &screen}
	for ; text != ""; text = text[min(step, len(text)):] {
		_, err := w.Write([]byte(text[:min(step, len(text))]))
		require.NoError(t, err)
	}
	return screen.String()
}

func TestATerminalOnlyShowsText(t *testing.T) {
	const text = "é👍\ta\r\n\x1b[2J\rb\x7f\u009b\u202e\xe9\n"
	for step := 1; step <= len(text); step++ {
		require.Equal(t, "é👍\ta\n"+`\x1b[2J\rb\u007f\u009b\u202e\xe9`+"\n", throughTerminal(t, text, step))
	}
}

func FuzzTerminalWriter(f *testing.F) {
	f.Add("a\xc2\x9b\r\r\n\xf0\x9f", uint8(2))
	f.Fuzz(func(t *testing.T, text string, step uint8) {
		shown := throughTerminal(t, text+"\n", 1+int(step))
		require.Equal(t, throughTerminal(t, text+"\n", len(text)+1), shown)
		require.True(t, utf8.ValidString(shown))
		require.False(t, strings.ContainsAny(shown, "\x1b\r\a\b\u009b"))
	})
}
