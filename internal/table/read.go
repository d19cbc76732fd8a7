package table

import (
	"encoding/csv"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/condense-go/condense/internal/remedy"
)

// Read reads the selected columns and rows.
func (t *Table) Read(s Selection) (*Data, error) {
	data, err := t.read(s)
	if errors.Is(err, csv.ErrBareQuote) { // as in: 12" pipe
		t.lenient = true
		return t.read(s)
	}
	return data, err
}

// reading is one pass that fills a Data.
type reading struct {
	*Table
	data     *Data
	chooser  *Chooser
	numbers  []*columnReader // the values, and then the weights
	values   int             // how many of them are values
	lastKept []keptRow       // for each column of values
	toSkip   int
}

// keptRow is a row that had a value.
type keptRow struct {
	index, line int
	label       string // its first cell
}

func (t *Table) read(s Selection) (*Data, error) {
	numeric := slices.Concat(s.Values, s.Weights)
	r := reading{
		Table: t, data: &Data{Notes: slices.Clone(t.doubts)}, chooser: NewChooser(&t.Header, s),
		values: len(s.Values), lastKept: make([]keptRow, len(s.Values)),
	}
	if !t.part.hasEarlier {
		r.toSkip = t.options.Skip
	}
	for i, column := range numeric {
		c := newColumnReader(t.Name(column), &t.options, t.likelyRows)
		if !utf8.ValidString(c.name) {
			return nil, fmt.Errorf("line %d: the name %.60q %w", t.HeaderLine, c.name, errNotUTF8)
		}
		if i < len(t.Marks) && t.Marks[i] != Unknown {
			c.mark = t.Marks[i]
		}
		r.numbers = append(r.numbers, c)
	}
	picked := slices.Concat(numeric, []int{0}, r.chooser.Columns())
	if err := t.eachPicked(picked, r.addRow); err != nil {
		return nil, err
	}
	for _, c := range r.numbers {
		if err := t.settleMark(c, r.data); err != nil {
			return nil, err
		}
		r.data.Columns = append(r.data.Columns, c.finish())
		r.data.Marks = append(r.data.Marks, c.mark)
		r.data.Notes = append(r.data.Notes, c.notes()...)
	}
	// Where the first column chooses rows, a row called Total was asked for.
	if !t.part.hasLater && !s.choosesBy(0) {
		r.skipTotals()
	}
	if err := r.data.TakeGroups(r.chooser); err != nil {
		return nil, err
	}
	if !t.part.hasEarlier && !t.part.hasLater {
		r.data.NoteWhole(r.chooser)
	}
	return r.data, nil
}

// addRow takes the cells with numbers, the first cell, and those that choose rows.
func (r *reading) addRow(cells []string, line int) error {
	if r.options.MaxRows > 0 && int64(r.data.Rows) == r.options.MaxRows {
		return ErrTooManyRows
	}
	index, label := r.data.Rows, cells[len(r.numbers)]
	r.data.addLine(line)
	isChosen := r.toSkip == 0
	if isChosen {
		isChosen = r.chooser.Add(cells[len(r.numbers)+1:])
	} else {
		r.chooser.Pass()
		r.toSkip--
		r.data.Notes = append(r.data.Notes, fmt.Errorf("skipped line %d, under the header: %.60q", line, cells[0]))
	}
	if !isChosen {
		for _, c := range r.numbers {
			c.skip()
		}
		return nil
	}
	return r.addNumbers(cells, keptRow{index, line, label})
}

// addNumbers keeps a row's values if it has all its weights, and those if it has any value.
func (r *reading) addNumbers(cells []string, row keptRow) (err error) {
	hasValue, hasWeights := false, true
	for i, c := range r.numbers {
		c.isFound, err = c.parse(cells[i], row.line)
		if err != nil {
			return r.explainCell(err, row.index)
		}
		if i < r.values {
			hasValue = hasValue || c.isFound
		} else {
			hasWeights = hasWeights && c.isFound
		}
	}
	for i, c := range r.numbers {
		switch {
		case !c.isFound || !hasValue || !hasWeights:
			c.skip()
			continue
		case i < r.values:
			r.lastKept[i] = row
		case c.current.value < 0:
			return c.errorAt(row.line, cells[i], negativeWeight(strings.TrimSpace(cells[i])))
		}
		c.keep(cells[i], row.line)
	}
	return nil
}

// explainCell adds, to the fault of a cell in the first row, that the row may belong to the header.
func (r *reading) explainCell(err error, index int) error {
	kind, cell := remedy.Of(err)
	if kind != remedy.NameNoData || index != r.options.Skip || r.part.hasEarlier {
		return err
	}
	return remedy.SkipRowOrNameNoData.With(strconv.Itoa(index+1)+" "+cell, err)
}

// skipTotals drops the last value of each column if its row is called a total. Results that
// were released depend on this list of words: add none, as a sum has a note of its own.
func (r *reading) skipTotals() {
	r.data.Totals = make([]int, r.values)
	noted := 0
	for i, row := range r.lastKept {
		if !slices.Contains([]string{"total", "totals", "grand total"}, strings.TrimSuffix(fold(row.label), ":")) {
			continue
		}
		r.data.Columns[i][row.index] = math.NaN()
		r.data.Totals[i] = 1
		for _, weights := range r.data.Columns[r.values:] {
			weights[row.index] = math.NaN()
		}
		if row.line != noted {
			note := fmt.Errorf("skipped line %d, %q, as a sum of the other rows; rename it if it is not",
				row.line, row.label)
			r.data.Notes, noted = append(r.data.Notes, note), row.line
		}
	}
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

// ReadCells reads a column of another format that holds numbers as text. Its rows count from 1.
func ReadCells(name string, cells iter.Seq[string], options Options, data *Data) ([]float64, error) {
	c := newColumnReader(name, &options, 0)
	c.noun = "row"
	for cell := range cells {
		row := len(c.values) + 1
		found, err := c.parse(cell, row)
		if err != nil {
			return nil, err
		}
		if found {
			c.keep(cell, row)
		} else {
			c.skip()
		}
	}
	if err := (&Table{separator: ','}).settleMark(c, data); err != nil {
		return nil, err
	}
	data.Notes = append(data.Notes, c.notes()...)
	return c.finish(), nil
}
