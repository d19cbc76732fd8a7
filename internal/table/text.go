package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/condense-go/condense/internal/textio"
)

const (
	sampleSize = 1 << 20
	bufferSize = 64 << 10
	// maxRowSize keeps an unclosed quote from loading the rest of the file.
	maxRowSize = 16 << 20
)

var errLongRow = errors.New("the next row is longer than 16 MiB; a quote may be left open")

// style is how a file's text is stored.
type style struct {
	mark    string // its byte-order mark
	lineEnd string
}

const markUTF8, markLittle, markBig = "\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"

// readSample returns the first whole lines as UTF-8.
func readSample(r io.Reader) (string, style, error) {
	raw, s := bufio.NewReader(r), style{lineEnd: "\n"}
	head, err := raw.Peek(len(markUTF8))
	if err != nil && err != io.EOF {
		return "", s, err
	}
	for _, mark := range []string{markUTF8, markLittle, markBig} {
		if bytes.HasPrefix(head, []byte(mark)) {
			s.mark = mark
		}
	}
	data, err := io.ReadAll(io.LimitReader(textio.Decode(raw), sampleSize))
	sample := string(data)
	s.lineEnd = textio.LineEnd(sample)
	if s.lineEnd == "\r" {
		sample = strings.ReplaceAll(sample, "\r", "\n")
	}
	if len(data) == sampleSize {
		sample = sample[:strings.LastIndexByte(sample, '\n')+1]
	}
	return sample, s, err
}

// encode returns a writer, to be closed, that stores text in this style.
func (s style) encode(w io.Writer) io.WriteCloser {
	switch s.mark {
	case markLittle:
		return transform.NewWriter(w, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder())
	case markBig:
		return transform.NewWriter(w, unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder())
	}
	return transform.NewWriter(w, transform.Nop)
}

// feed passes text to encoding/csv, which knows no lone CR and no limit.
type feed struct {
	text    io.Reader
	loneCR  bool
	pending int // bytes since the last row
}

func (f *feed) Read(p []byte) (int, error) {
	if f.pending > maxRowSize {
		return 0, errLongRow
	}
	n, err := f.text.Read(p)
	f.pending += n
	if f.loneCR {
		copy(p, bytes.ReplaceAll(p[:n], []byte("\r"), []byte("\n")))
	}
	return n, err
}

func newCSV(r io.Reader, separator rune, lenient bool) *csv.Reader {
	reader := csv.NewReader(r)
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.LazyQuotes = lenient
	return reader
}

// eachRow is one pass over the file. It shows visit every row that is not an
// empty line, in memory that the next row reuses.
func (t *Table) eachRow(visit func(cells []string, line int) error) error {
	return t.eachRowOf(t.openText(), visit)
}

// openText starts a pass over the file as UTF-8.
func (t *Table) openText() io.Reader {
	if t.style.mark != "" {
		return textio.Decode(t.open())
	}
	return t.open()
}

func (t *Table) eachRowOf(text io.Reader, visit func(cells []string, line int) error) error {
	source := &feed{text: text, loneCR: t.style.lineEnd == "\r"}
	reader := newCSV(bufio.NewReaderSize(source, bufferSize), t.separator, t.lenient)
	reader.ReuseRecord, reader.TrimLeadingSpace = true, t.lenient && t.separator != '\t' || t.separator == ' '
	for line := 0; ; source.pending = 0 {
		cells, err := reader.Read()
		if err != nil {
			return explainRowError(err, line, t.part.linesBefore)
		}
		line, _ = reader.FieldPos(0)
		line += t.part.linesBefore
		if t.lenient && t.mayHideCells(cells) {
			return quoteError(line)
		}
		if err := visit(cells, line); err != nil {
			return err
		}
	}
}

// mayHideCells reports whether a leniently read quote may have run on over
// other cells or rows.
func (t *Table) mayHideCells(cells []string) bool {
	for _, cell := range cells {
		hidesCells := len(cells) < len(t.Names) && strings.Contains(cell, `"`) &&
			strings.ContainsRune(cell, t.separator)
		if hidesCells || strings.Contains(cell, "\n") {
			return true
		}
	}
	return false
}

func explainRowError(err error, lastLine, linesBefore int) error {
	parseErr, isParse := errors.AsType[*csv.ParseError](err)
	switch {
	case err == io.EOF:
		return nil
	case errors.Is(err, errLongRow):
		return fmt.Errorf("line %d: %w", lastLine, err)
	case isParse && errors.Is(err, csv.ErrQuote):
		return quoteError(linesBefore + parseErr.StartLine)
	}
	return err
}

func quoteError(line int) error {
	return fmt.Errorf(`line %d: a quoted cell does not end where it should; close it, `+
		`and write a quote inside a cell as "" with quotes around the cell`, line)
}
