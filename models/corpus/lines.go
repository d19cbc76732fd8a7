package corpus

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/condense-go/condense/internal/textio"
)

// maxLineSize bounds the memory that a file without line ends can take.
const maxLineSize = 64 << 20

// byteOrderMark can start any line, since joining files leaves their marks inside the result.
const byteOrderMark = "\ufeff"

// LineError is a fault in one line of a corpus.
type LineError struct {
	// Line counts from 1.
	Line int
	Err  error
}

// Error names the line and the fault.
func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }

// Unwrap returns the fault.
func (e *LineError) Unwrap() error { return e.Err }

// lines numbers the lines of a text.
type lines struct {
	scanner *bufio.Scanner
	number  int
}

var errNoInput = errors.New(
	"the reader has no input: make it with NewReader, NewColumnReader, NewTreeReader or NewPhraseReader")

// newLines returns nil if r is nil.
func newLines(r io.Reader) *lines {
	if r == nil {
		return nil
	}
	return &lines{scanner: textio.NewScanner(r, maxLineSize)}
}

// next returns a line that is valid until the next call, or io.EOF.
func (l *lines) next() ([]byte, error) {
	if l == nil {
		return nil, errNoInput
	}
	l.number++
	ok := l.scanner.Scan()
	err := l.scanner.Err()
	switch {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, l.fault(fmt.Errorf("the line is longer than %d MiB", maxLineSize>>20))
	case err != nil:
		return nil, err
	case !ok:
		return nil, io.EOF
	}
	return l.scanner.Bytes(), nil
}

func (l *lines) fault(err error) error { return &LineError{Line: l.number, Err: err} }

// isSpace reports whether a byte is ASCII white space.
func isSpace(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }

func skipSpace(line []byte) []byte {
	for len(line) > 0 && isSpace(line[0]) {
		line = line[1:]
	}
	return line
}

// cutField returns the bytes before the first space, and what follows the spaces there.
func cutField(line []byte) (field, rest []byte) {
	end := 0
	for end < len(line) && !isSpace(line[end]) {
		end++
	}
	return line[:end], skipSpace(line[end:])
}

// quote shows the start of a user's text in a message.
func quote(text []byte) string {
	const limit = 40 // bytes, so that the message fits a line or two
	if len(text) > limit {
		return fmt.Sprintf("%q…", text[:limit])
	}
	return fmt.Sprintf("%q", text)
}

// EachLine calls f with each line of a text, numbered from 1 and without its
// end, until f fails. It reads text as the other readers of this package do.
func EachLine(r io.Reader, f func(number int, text string) error) error {
	l := newLines(r)
	for {
		text, err := l.next()
		if err == io.EOF {
			return nil
		}
		if err == nil {
			err = f(l.number, string(text))
		}
		if err != nil {
			return err
		}
	}
}
