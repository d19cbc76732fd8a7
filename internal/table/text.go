package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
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

// sample is whole lines of a text, as UTF-8 with line feeds.
type sample struct {
	text        string
	linesBefore int
}

// readSample returns the first lines after those that it is to pass over.
func readSample(open func() io.Reader, linesBefore int) (sample, style, error) {
	raw, s := bufio.NewReader(open()), style{lineEnd: "\n"}
	head, err := raw.Peek(len(markUTF8))
	if err != nil && err != io.EOF {
		return sample{}, s, err
	}
	for _, mark := range []string{markUTF8, markLittle, markBig} {
		if bytes.HasPrefix(head, []byte(mark)) {
			s.mark = mark
		}
	}
	data, err := io.ReadAll(io.LimitReader(textio.Decode(raw), sampleSize))
	s.lineEnd = textio.LineEnd(string(data))
	rest := io.Reader(bytes.NewReader(data))
	if linesBefore > 0 {
		rest = textio.Decode(open())
	}
	if err != nil {
		return sample{}, s, err
	}
	text := bufio.NewReader(&feed{text: rest, loneCR: s.lineEnd == "\r", pending: math.MinInt})
	if err := copyLines(io.Discard, text, linesBefore); err != nil {
		return sample{}, s, err
	}
	data, err = io.ReadAll(io.LimitReader(text, sampleSize))
	if len(data) == sampleSize {
		data = data[:bytes.LastIndexByte(data, '\n')+1]
	}
	return sample{string(data), linesBefore}, s, err
}

// copyLines copies so many lines, or all if there are fewer.
func copyLines(w io.Writer, text *bufio.Reader, lines int) error {
	for lines > 0 {
		part, err := text.ReadSlice('\n')
		if _, err := w.Write(part); err != nil {
			return err
		}
		switch err {
		case nil:
			lines--
		case bufio.ErrBufferFull:
		case io.EOF:
			return nil
		default:
			return err
		}
	}
	return nil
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

// eachRow is one pass over the file. It shows visit every row from the header on that is not an
// empty line, in memory that the next row reuses.
func (t *Table) eachRow(visit func(cells []string, line int) error) error {
	return t.eachRowOf(t.openText(), nil, visit)
}

// openText starts a pass over the file as UTF-8.
func (t *Table) openText() io.Reader {
	if t.style.mark != "" {
		return textio.Decode(t.open())
	}
	return t.open()
}

// eachRowOf shows visitTitle, unless that is nil, the rows above the header. They are split apart
// from the others, so that their quotes do no harm.
func (t *Table) eachRowOf(text io.Reader, visitTitle, visit func(cells []string, line int) error) error {
	source := &feed{text: text, loneCR: t.style.lineEnd == "\r", pending: math.MinInt}
	buffered := bufio.NewReaderSize(source, bufferSize)
	linesBefore := t.part.linesBefore
	if !t.part.hasEarlier {
		linesBefore = t.firstLine - 1
		if err := t.passTitles(buffered, visitTitle); err != nil {
			return err
		}
	}
	source.pending = 0
	reader := newCSV(buffered, t.separator, t.lenient)
	reader.ReuseRecord, reader.TrimLeadingSpace = true, t.lenient && t.separator != '\t' || t.separator == ' '
	for line := 0; ; source.pending = 0 {
		cells, err := reader.Read()
		if err != nil {
			return explainRowError(err, line, linesBefore)
		}
		line, _ = reader.FieldPos(0)
		line += linesBefore
		if t.lenient && t.mayHideCells(cells) {
			return quoteError(line)
		}
		if err := visit(cells, line); err != nil {
			return err
		}
	}
}

func (t *Table) passTitles(text *bufio.Reader, visit func(cells []string, line int) error) error {
	if visit == nil {
		return copyLines(io.Discard, text, t.firstLine-1)
	}
	var titles strings.Builder
	if err := copyLines(&titles, text, t.firstLine-1); err != nil {
		return err
	}
	for line, cells := range records(sample{text: titles.String()}, t.separator) {
		if err := visit(cells, line); err != nil {
			return err
		}
	}
	return nil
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
