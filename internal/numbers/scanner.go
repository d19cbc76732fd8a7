package numbers

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxWordSize exceeds the 1,077 characters of the longest exact float64.
const maxWordSize = 2048

// class is a character's role. Classes are bits, so that a gap can hold a set.
type class uint8

const (
	wordPart class = 0
	space    class = 1 << iota
	lineEnd
	delimiter
	quote
	bracket
	comment
	control
)

var asciiClasses = func() (classes [utf8.RuneSelf]class) {
	for c := range ' ' {
		classes[c] = control
	}
	for characters, role := range map[string]class{
		" \v\f\x1a": space, // 0x1a ends a DOS text file
		"\r\n":      lineEnd,
		",;\t":      delimiter,
		"\"'`":      quote,
		"[]":        bracket,
		"#":         comment,
	} {
		for _, c := range characters {
			classes[c] = role
		}
	}
	return classes
}()

func classify(c rune) class {
	switch {
	case c < utf8.RuneSelf:
		return asciiClasses[c]
	case c == '\u0085' || c == '\u2028' || c == '\u2029':
		return lineEnd
	case unicode.IsSpace(c):
		return space
	case strings.ContainsRune("‘’“”", c):
		return quote
	}
	return wordPart
}

// plain maps typographic minus signs and full-width forms to ASCII, and
// characters without width, such as the byte-order mark of a second file, to -1.
func plain(c rune) rune {
	switch {
	case c < utf8.RuneSelf:
		return c
	case c == '−' || c == '–' || c == '‑':
		return '-'
	case '！' <= c && c <= '～':
		return c - '！' + '!'
	case unicode.Is(unicode.Cf, c) && c != '\u00ad': // a soft hyphen may be meant as a minus
		return -1
	}
	return c
}

// gap is what lies between two words.
type gap struct {
	classes     class
	length      int
	first, last rune
}

func (g *gap) add(c rune, role class) {
	if g.length == 0 {
		g.first = c
	}
	g.last = c
	g.length++
	g.classes |= role
}

func (g gap) has(roles class) bool { return g.classes&roles != 0 }

func (g gap) is(c rune) bool { return g.length == 1 && g.first == c }

// scanner splits text into words. It never holds more than one, so a line may
// have any length.
type scanner struct {
	text *bufio.Reader
	line int64

	word []byte // empty at the end of the text
	gap  gap    // before word

	depth       int64 // of open brackets
	bracketLine int64 // where the last outermost bracket opened, or 0

	// atLineStart, while it is set, may consume a line up to its end.
	atLineStart func() error
}

// scan moves to the next word.
func (s *scanner) scan() error {
	s.word, s.gap = s.word[:0], gap{}
	for {
		c, _, err := s.text.ReadRune()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		c = plain(c)
		if c < 0 {
			continue
		}
		switch role := classify(c); {
		case role == control:
			return lineError(s.line, "found byte %#02x, so this is not text: "+
				"it is a binary format other than .npy, .npz and .safetensors, or UTF-16 without a byte-order mark", c)
		case role == wordPart, role == comment && s.inWindowsInfinity():
			s.word = utf8.AppendRune(s.word, c)
			if len(s.word) > maxWordSize {
				return lineError(s.line, "%.20q... is too long for a number", s.word)
			}
		case len(s.word) > 0:
			return s.text.UnreadRune()
		default:
			s.gap.add(c, role)
			if err := s.pass(c, role); err != nil {
				return err
			}
		}
	}
}

// inWindowsInfinity reports whether a "#" here is that of 1.#INF or 1.#QNAN,
// which must not be read as 1 and a comment.
func (s *scanner) inWindowsInfinity() bool {
	return len(s.word) > 0 && s.word[len(s.word)-1] == '.'
}

// pass acts on a character between words.
func (s *scanner) pass(c rune, role class) error {
	switch {
	case role == lineEnd:
		if c == '\r' {
			if next, _ := s.text.Peek(1); string(next) == "\n" {
				return nil
			}
		}
		return s.startLine()
	case role == comment:
		return s.skipComment()
	case c == '[':
		s.depth++
		if s.depth == 1 {
			s.bracketLine = s.line
		}
	case c == ']':
		s.depth--
		if s.depth < 0 {
			return lineError(s.line, `"]" closes no list`)
		}
	}
	return nil
}

func (s *scanner) startLine() error {
	s.line++
	if s.atLineStart == nil {
		return nil
	}
	return s.atLineStart()
}

var spreadsheetErrors = []string{"N/A", "DIV/0!", "VALUE!", "NUM!", "REF!", "NAME?", "NULL!"}

func (s *scanner) skipComment() error {
	ahead, _ := s.text.Peek(len("DIV/0!"))
	for _, name := range spreadsheetErrors {
		if strings.HasPrefix(string(ahead), name) {
			return lineError(s.line, `"#%s" is a spreadsheet's error, not a number`, name)
		}
	}
	for {
		c, _, err := s.text.ReadRune()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if classify(c) == lineEnd {
			return s.text.UnreadRune()
		}
	}
}

func lineError(line int64, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", line, fmt.Sprintf(format, args...))
}
