package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"strings"
)

var errChanged = errors.New("the table changed while it was read")

// Write copies the table that data was read from, in its own encoding, separator
// and line ends, with a last column that has cell(i) in the row of data.Values[i].
func (t *Table) Write(w io.Writer, data *Data, name string, cell func(i int) string) error {
	out, err := t.newWriter(w, data.decimal)
	if err != nil {
		return err
	}
	rows, kept, skipped := 0, 0, data.Skipped
	err = t.eachRow(func(cells []string, line int) error {
		var added string
		switch {
		case line < t.HeaderLine || isBlank(cells):
			return out.write(cells, line)
		case line == t.HeaderLine:
			added, rows = t.unusedName(name), -1
		case len(skipped) > 0 && skipped[0] == rows:
			skipped = skipped[1:]
		case kept == len(data.Values):
			return errChanged
		default:
			added, kept = cell(kept), kept+1
		}
		rows++
		for len(cells) < len(t.Names) {
			cells = append(cells, "")
		}
		return out.write(append(cells[:len(t.Names)], added), line)
	})
	if err != nil {
		return err
	}
	if kept < len(data.Values) || len(skipped) > 0 {
		return errChanged
	}
	return out.close()
}

// writer writes rows on the lines that they came from.
type writer struct {
	csv  *csv.Writer
	text io.WriteCloser
	next int // line
}

func (t *Table) newWriter(w io.Writer, decimal Mark) (*writer, error) {
	out := &writer{text: t.style.encode(w), next: 1}
	if out.csv = csv.NewWriter(out.text); t.style.lineEnd == "\r" {
		out.csv = csv.NewWriter(loneCRWriter{out.text})
	}
	out.csv.Comma, out.csv.UseCRLF = t.separator, t.style.lineEnd == "\r\n"
	// A single column had no separator, so it gets the one that suits its numbers.
	if len(t.Names) == 1 && t.options.Separator == 0 && decimal == Point {
		out.csv.Comma = ','
	}
	if t.style.mark != markUTF8 {
		return out, nil
	}
	_, err := io.WriteString(w, markUTF8)
	return out, err
}

func (w *writer) write(cells []string, line int) error {
	for ; w.next < line; w.next++ {
		if err := w.csv.Write(nil); err != nil {
			return err
		}
	}
	w.next += lineCount(cells)
	for i, cell := range cells {
		if isFormula(cell) {
			cells[i] = "'" + cell
		}
	}
	return w.csv.Write(cells)
}

func (w *writer) close() error {
	w.csv.Flush()
	return errors.Join(w.csv.Error(), w.text.Close())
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

type loneCRWriter struct{ io.Writer }

func (w loneCRWriter) Write(p []byte) (int, error) {
	return w.Writer.Write(bytes.ReplaceAll(p, []byte("\n"), []byte("\r")))
}
