package show

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// EscapeRunes spells out, as Go would, each rune that is chosen and each byte that is not UTF-8.
func EscapeRunes(text string, chosen func(rune) bool) string {
	var b strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&b, `\x%02x`, text[0])
		case !chosen(r):
			b.WriteRune(r)
		case r == '\x7f':
			b.WriteString(`\u007f`) // JSON leaves it bare, and knows no \x
		default:
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
		text = text[size:]
	}
	return b.String()
}

// Printable makes one line of a user's text that a terminal only shows.
func Printable(text string) string {
	return EscapeRunes(text, func(r rune) bool { return !unicode.IsGraphic(r) })
}

// isObeyed reports whether a terminal acts on r, and does not show it.
func isObeyed(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }

// PlainLabel returns a model's label for text output: as training spelt it, in whatever
// encoding, unless it holds what a terminal would obey.
func PlainLabel(label string) string {
	if strings.ContainsFunc(label, isObeyed) {
		return Printable(label)
	}
	return label
}

// terminalWriter escapes what a terminal would obey, but for tabs and line ends.
type terminalWriter struct {
	terminal io.Writer
	held     []byte // the start of a rune, or a CR that may begin a line end
}

// IsTerminal reports whether a stream is a terminal.
func IsTerminal(stream any) bool {
	file, ok := stream.(interface{ Fd() uintptr })
	return ok && term.IsTerminal(int(file.Fd()))
}

// Harmless returns w, or a terminalWriter if it is a terminal.
func Harmless(w io.Writer) io.Writer {
	if !IsTerminal(w) {
		return w
	}
	return &terminalWriter{terminal: w}
}

func (w *terminalWriter) Write(p []byte) (int, error) {
	text := slices.Concat(w.held, p)
	end := len(text)
	for start := max(end-utf8.UTFMax, 0); start < end; start++ {
		if rest := text[start:]; !utf8.FullRune(rest) || string(rest) == "\r" {
			end = start
		}
	}
	w.held = text[end:]
	lines := strings.ReplaceAll(string(text[:end]), "\r\n", "\n")
	escaped := EscapeRunes(lines, func(r rune) bool { return isObeyed(r) && r != '\n' && r != '\t' })
	_, err := io.WriteString(w.terminal, escaped)
	return len(p), err
}

// JSONText spells out the bytes that are not UTF-8, all of which JSON would turn into U+FFFD.
func JSONText(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	return EscapeRunes(text, func(rune) bool { return false })
}

// JSONNames gives each name its JSONText. One that would then read as another gains backslashes.
func JSONNames(names []string) map[string]string {
	spelling, taken := map[string]string{}, map[string]bool{}
	for _, name := range names {
		taken[name] = true
	}
	for _, name := range slices.Sorted(slices.Values(names)) {
		text := JSONText(name)
		for text != name && taken[text] {
			text += `\`
		}
		spelling[name], taken[text] = text, true
	}
	return spelling
}
