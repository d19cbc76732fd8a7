package corpus

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxLineSize = 64 << 20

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

// lines splits text at LF or CRLF. A CR alone ends a line only if the first
// line ends so: elsewhere it is a stray inside a document.
type lines struct {
	scanner *bufio.Scanner
	number  int
	// decided is set once the first line has ended, and bareCR if in a CR alone.
	decided, bareCR bool
	// searched is how much of the unfinished line is known to hold no line end.
	searched int
}

var errNoInput = errors.New("the reader has no input: make it with NewReader, NewColumnReader or NewTreeReader")

// eagerDecoder is unicode.BOMOverride, but does not wait for three bytes if the first
// begins no mark. On a pipe, a short first line would otherwise get no answer.
type eagerDecoder struct {
	transform.Transformer
	started bool
}

func (d *eagerDecoder) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	if !d.started && len(src) > 0 {
		d.started = true
		atEOF = atEOF || src[0] < 0xef
	}
	return d.Transformer.Transform(dst, src, atEOF)
}

// newLines returns nil if r is nil.
func newLines(r io.Reader) *lines {
	if r == nil {
		return nil
	}
	text := transform.NewReader(r, &eagerDecoder{Transformer: unicode.BOMOverride(transform.Nop)})
	l := &lines{scanner: bufio.NewScanner(text)}
	l.scanner.Buffer(make([]byte, 64<<10), maxLineSize)
	l.scanner.Split(l.split)
	return l
}

// next returns a line that is valid until the next call, or io.EOF.
func (l *lines) next() ([]byte, error) {
	if l == nil {
		return nil, errNoInput
	}
	l.number++
	ok := l.scanner.Scan()
	switch err := l.scanner.Err(); {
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

func (l *lines) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	var end int
	if l.decided && !l.bareCR {
		end = bytes.IndexByte(data[l.searched:], '\n')
	} else {
		end = bytes.IndexAny(data[l.searched:], "\r\n")
	}
	if end < 0 {
		if l.searched = len(data); atEOF && len(data) > 0 {
			l.searched = 0
			return len(data), data, nil
		}
		return 0, nil, nil
	}
	end += l.searched
	// CR CR LF, from converting line ends twice, is one line end too.
	next := data[end:min(end+3, len(data))]
	rest := bytes.TrimLeft(next, "\r")
	if len(rest) == 0 && len(next) < 3 && !atEOF {
		l.searched = end
		return 0, nil, nil
	}
	advance = end + 1
	if len(rest) > 0 && rest[0] == '\n' {
		advance += len(next) - len(rest)
	} else {
		l.bareCR = true
	}
	l.decided, l.searched = true, 0
	return advance, data[:end], nil
}

func isSpace(c byte) bool { return c == ' ' || c-'\t' <= '\r'-'\t' }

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
	const limit = 40
	if len(text) > limit {
		return fmt.Sprintf("%q…", text[:limit])
	}
	return fmt.Sprintf("%q", text)
}

// EachLine calls f with each line of a text, numbered from 1 and without its
// end, until f fails. It reads text as the other readers of this package do.
func EachLine(r io.Reader, f func(number int, text string) error) error {
	for l := newLines(r); ; {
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
