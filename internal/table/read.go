package table

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/condense-go/condense/internal/remedy"
)

// ErrTooManyRows means that a table is past Options.MaxRows.
var ErrTooManyRows = errors.New("too many rows")

// Data is a column of values and, if one was chosen, their weights.
type Data struct {
	Values, Weights []float64
	// Skipped lists the rows that lack a value or a weight, and a last row of
	// totals. Rows count from 0 under the header, blank ones left out.
	Skipped []int
	Totals  int // how many of them are totals
	// Notes tell of what was assumed or looks wrong.
	Notes []error

	// Marks are the decimal marks of the values and the weights, if any cell has one.
	Marks [2]Mark
}

// Read reads a column, and a column of weights unless that index is negative.
func (t *Table) Read(column, weights int) (*Data, error) {
	data, err := t.read(column, weights)
	if errors.Is(err, csv.ErrBareQuote) { // as in: 12" pipe
		t.lenient = true
		return t.read(column, weights)
	}
	return data, err
}

func (t *Table) read(column, weights int) (*Data, error) {
	columns := []*columnReader{t.newColumnReader(column)}
	if weights >= 0 {
		columns = append(columns, t.newColumnReader(weights))
	}
	for i, c := range columns {
		c.mark = cmp.Or(c.mark, t.Marks[i])
		if !utf8.ValidString(c.name) {
			return nil, fmt.Errorf("line %d: the name %.60q is not UTF-8; %s", t.HeaderLine, c.name, saveAsUTF8)
		}
	}
	data, rows := &Data{}, 0
	var last picked // that was kept
	err := t.eachPicked(column, weights, func(row *picked) error {
		complete := true
		for i, c := range columns {
			found, err := c.parse(row.cells[i], row.line)
			if err != nil {
				return err
			}
			complete = complete && found
		}
		switch {
		case t.options.MaxRows > 0 && int64(rows) == t.options.MaxRows:
			return ErrTooManyRows
		case !complete:
			data.Skipped = append(data.Skipped, rows)
		case weights >= 0 && columns[1].current.value < 0:
			return columns[1].errorAt(row.line, row.cells[1], errors.New("is a negative weight"))
		default:
			for i, c := range columns {
				c.keep(row.cells[i], row.line)
			}
			last.label, last.line = row.label, row.line
		}
		rows++
		return nil
	})
	if err != nil {
		return nil, err
	}
	for i, into := range []*[]float64{&data.Values, &data.Weights}[:len(columns)] {
		if err := t.settleMark(columns[i], data); err != nil {
			return nil, err
		}
		*into = columns[i].finish()
		data.Marks[i] = columns[i].mark
	}
	if isTotal(last.label) && !t.part.hasLater {
		data.skipLast(rows)
		data.Totals = 1
		note := fmt.Errorf("skipped line %d, %q, as a sum of the other rows; rename it if it is not",
			last.line, last.label)
		data.Notes = append(data.Notes, note)
	}
	return data, nil
}

func isTotal(label string) bool {
	return slices.Contains([]string{"total", "totals", "grand total"}, strings.TrimSuffix(fold(label), ":"))
}

// skipLast drops the last value, given the number of rows.
func (d *Data) skipLast(rows int) {
	row, at := rows-1, len(d.Skipped)
	for at > 0 && d.Skipped[at-1] == row {
		row, at = row-1, at-1
	}
	d.Skipped = slices.Insert(d.Skipped, at, row)
	d.Values, d.Weights = d.Values[:len(d.Values)-1], d.Weights[:max(len(d.Weights)-1, 0)]
}

// settleMark decides for a column whose own cells do not, by the other columns
// and the separator, or else asks.
func (t *Table) settleMark(c *columnReader, data *Data) error {
	if c.mark != Unknown || c.doubted == Unknown {
		return nil
	}
	var others Mark
	for _, column := range t.columns {
		if column.isNumeric() {
			others |= column.marks
		}
	}
	usual := map[rune]Mark{',': Point, ';': Comma}[t.separator]
	switch {
	case c.doubted == Point|Comma, t.part.hasEarlier: // another part could be settled otherwise
	case others == c.doubted, others == c.doubted.other() && usual != c.doubted:
		c.mark = others
	case c.doubted == Point && t.separator == ',':
		c.mark = Point
	case c.doubted == Point && others == Unknown && (t.separator != ';' || len(t.Names) == 1):
		c.mark = Point
		note := fmt.Errorf("line %d: read %q with a decimal point", c.firstDoubt.line, c.firstDoubt.text)
		data.Notes = append(data.Notes, remedy.TryDecimalComma.Mark(note))
	}
	if c.mark == Unknown {
		return c.errorAt(c.firstDoubt.line, c.firstDoubt.text,
			remedy.GiveDecimal.Mark(errors.New("could have three decimals or a thousands separator")))
	}
	return nil
}
