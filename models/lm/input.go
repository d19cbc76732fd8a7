package lm

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/condense-go/condense/internal/textio"
	"github.com/condense-go/condense/models/corpus"
)

// The words that every model has.
const (
	startText   = "<s>"
	endText     = "</s>"
	unknownText = "<unk>"
)

// headSize is how much of a file is searched for the start of an ARPA model.
const headSize = 64 << 10

// openText returns the text of a file that may be gzipped.
func openText(ctx context.Context, r io.Reader) (*bufio.Reader, error) {
	if r == nil {
		return nil, errors.New("the reader is nil")
	}
	return bufio.NewReaderSize(textio.Decode(textio.Cancellable(ctx, textio.Gunzip(r))), headSize), nil
}

// peek returns the next n bytes, or all that are left.
func peek(r *bufio.Reader, n int) ([]byte, error) {
	head, err := r.Peek(n)
	if err == io.EOF {
		err = nil
	}
	return head, err
}

var errNotText = errors.New("it holds a zero byte, so the file is neither text nor gzipped text")

// eachLine calls f with each line that is not blank, less the spaces around it, and names the line in f's error.
// It returns the number of the last line.
func eachLine(r io.Reader, f func(number int, line string) error) (last int, err error) {
	err = corpus.EachLine(r, func(number int, line string) error {
		last = number
		line = strings.Trim(strings.TrimPrefix(line, "\ufeff"), spaces) // joined files keep their marks
		if line == "" {
			return nil
		}
		if strings.Contains(line, "\x00") {
			return atLine(number, errNotText)
		}
		return atLine(number, f(number, line))
	})
	if errors.Is(err, textio.ErrGzip) {
		err = atLine(last, err)
	}
	return last, err
}

func atLine(number int, err error) error {
	_, isNumbered := errors.AsType[*corpus.LineError](err)
	if err == nil || isNumbered {
		return err
	}
	return &corpus.LineError{Line: max(number, 1), Err: err}
}

// spaces part the words of a line, as they do for KenLM. Other white space belongs to a word.
const spaces = " \t\r\n"

func isSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\t' || c == '\r' || c == '\n') }

// cutWord returns the first word of a line that starts with one, and what follows the spaces after it.
func cutWord(line string) (word, rest string) {
	end := 0
	for end < len(line) && !isSpace(line[end]) {
		end++
	}
	next := end
	for next < len(line) && isSpace(line[next]) {
		next++
	}
	return line[:end], line[next:]
}

// withoutMarkers drops the spaces around a sentence, and an <s> and </s> around it.
func withoutMarkers(line string) string {
	line = strings.Trim(line, spaces)
	if first, rest := cutWord(line); first == startText {
		line = rest
	}
	rest, found := strings.CutSuffix(line, endText)
	if found && (rest == "" || isSpace(rest[len(rest)-1])) {
		line = strings.TrimRight(rest, spaces)
	}
	return line
}
