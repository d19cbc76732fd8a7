package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"strconv"
	"strings"
)

var errChanged = errors.New("the table changed while it was read")

// Added is a column of classes. A row whose class is 0 has none.
type Added struct {
	Name    string
	Classes []int32 // for each row of a Data
}

// Write copies the table that data was read from, in its own encoding, separator
// and line ends, with more columns at the end.
func (t *Table) Write(w io.Writer, data *Data, added []Added) error {
	out, err := t.newWriter(w, t.WrittenSeparator(data))
	if err != nil {
		return err
	}
	rows := 0
	writeRow := func(cells []string, line int) error {
		switch {
		case isBlank(cells):
			return out.write(cells, line)
		case line == t.HeaderLine:
			return out.write(append(cells, t.UnusedNames(added)...), line)
		case rows == data.Rows:
			return errChanged
		}
		for len(cells) < len(t.Names) {
			cells = append(cells, "")
		}
		cells = cells[:len(t.Names)]
		for _, column := range added {
			cells = append(cells, t.classText(column.Classes[rows]))
		}
		rows++
		return out.write(cells, line)
	}
	if err := t.eachRowOf(io.TeeReader(t.openText(), &out.breaks), out.write, writeRow); err != nil {
		return err
	}
	if rows < data.Rows {
		return errChanged
	}
	return out.text.Close()
}

func (t *Table) classText(class int32) string {
	switch {
	case class > 0:
		return strconv.Itoa(int(class))
	case t.separator == ' ': // where an empty cell would not show
		return "NA"
	}
	return ""
}

// WrittenSeparator returns the separator that Write uses. A single column had none, so it
// gets the one that suits its numbers.
func (t *Table) WrittenSeparator(data *Data) rune {
	if len(t.Names) == 1 && t.options.Separator == 0 && data.Marks[0] != Comma {
		return ','
	}
	return t.separator
}

// writer writes rows on the lines that they came from.
type writer struct {
	text    io.WriteCloser
	lineEnd string
	breaks  lineBreaks
	next    int // line

	// encoding/csv quotes one row at a time. Its UseCRLF would change the line breaks in cells.
	csv *csv.Writer
	row bytes.Buffer
}

func (t *Table) newWriter(w io.Writer, separator rune) (*writer, error) {
	out := &writer{text: t.style.encode(w), lineEnd: t.style.lineEnd, next: 1}
	out.breaks = lineBreaks{loneCR: t.style.lineEnd == "\r", first: 1}
	out.csv = csv.NewWriter(&out.row)
	out.csv.Comma = separator
	if t.style.mark != markUTF8 {
		return out, nil
	}
	_, err := io.WriteString(w, markUTF8)
	return out, err
}

func (w *writer) write(cells []string, line int) error {
	w.row.Reset()
	for ; w.next < line; w.next++ {
		w.row.WriteString(w.lineEnd)
	}
	w.next += lineCount(cells)
	w.breaks.restore(cells, line)
	disarmFormulas(cells)
	if err := w.csv.Write(cells); err != nil {
		return err
	}
	w.csv.Flush()
	w.row.Truncate(w.row.Len() - len("\n"))
	w.row.WriteString(w.lineEnd)
	_, err := w.text.Write(w.row.Bytes())
	return err
}

// lineBreaks remembers how each line of the text ended, since encoding/csv gives every
// break within a cell as LF.
type lineBreaks struct {
	loneCR  bool
	afterCR bool
	first   int      // the line that ends[0] ended
	ends    []string // of the lines that were read ahead
}

func (b *lineBreaks) Write(text []byte) (int, error) {
	for _, c := range text {
		switch {
		case c == '\r' && b.loneCR:
			b.ends = append(b.ends, "\r")
		case c == '\n' && b.afterCR && !b.loneCR:
			b.ends = append(b.ends, "\r\n")
		case c == '\n':
			b.ends = append(b.ends, "\n")
		}
		b.afterCR = c == '\r'
	}
	return len(text), nil
}

// restore gives the cells of a row, which starts on a line, the breaks that they had.
func (b *lineBreaks) restore(cells []string, line int) {
	b.ends, b.first = b.ends[line-b.first:], line
	ends := b.ends
	for i, cell := range cells {
		if !strings.Contains(cell, "\n") {
			continue
		}
		lines := strings.Split(cell, "\n")
		for j := range len(lines) - 1 {
			lines[j] += ends[0]
			ends = ends[1:]
		}
		cells[i] = strings.Join(lines, "")
	}
}

// isFormula reports whether a spreadsheet might evaluate cell.
func isFormula(cell string) bool {
	text := strings.TrimSpace(cell)
	for _, start := range []string{"=", "@", "+", "-", "＝", "＠", "＋", "－"} {
		if strings.HasPrefix(text, start) {
			_, err := parseCell(text)
			return err != nil && !errors.Is(err, errRange) && strings.Trim(text, "-") != ""
		}
	}
	return false
}

// RowWriter writes a new table in UTF-8, with no cell that a spreadsheet would run as a formula.
type RowWriter struct{ csv *csv.Writer }

// NewRowWriter returns a writer that must be flushed.
func NewRowWriter(w io.Writer, separator rune) RowWriter {
	out := csv.NewWriter(w)
	out.Comma = separator
	return RowWriter{out}
}

// Write may change the cells.
func (w RowWriter) Write(cells []string) error {
	disarmFormulas(cells)
	return w.csv.Write(cells)
}

// Flush ends the table.
func (w RowWriter) Flush() error {
	w.csv.Flush()
	return w.csv.Error()
}

func disarmFormulas(cells []string) {
	for i, cell := range cells {
		if cell != "" && isFormula(cell) {
			cells[i] = "'" + cell
		}
	}
}
