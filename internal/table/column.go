package table

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/condense-go/condense/internal/numbers"
	"github.com/condense-go/condense/internal/remedy"
)

// witness is a cell that a message may point to.
type witness struct {
	line int
	text string
}

// columnReader collects a column, and holds it to one decimal mark and one unit.
type columnReader struct {
	name    string
	options *Options
	noun    string // what a line is called

	current number
	isFound bool // whether the row has one
	affixes affixes
	values  []float64 // NaN in a row that has none

	mark     Mark
	markedBy witness // line 0 if the user gave the mark
	unit     string
	unitBy   witness

	// Until mark is known, doubts has for each value the mark that it is in doubt of.
	doubts     []Mark
	doubted    Mark
	firstDoubt witness

	// These are for notes.
	stripped, trailingMinus tally
}

// tally counts some cells, and has the first.
type tally struct {
	witness
	count int
}

func (t *tally) add(line int, cell string) {
	if t.count == 0 {
		t.witness = witness{line, cell}
	}
	t.count++
}

func newColumnReader(name string, options *Options, likelyRows int) *columnReader {
	return &columnReader{
		name: name, options: options, noun: "line", mark: options.Decimal, values: make([]float64, 0, likelyRows),
	}
}

// parse sets current to the row's number, if it has one.
func (c *columnReader) parse(cell string, line int) (found bool, err error) {
	if c.options.NoData.HasWord(cell) {
		return false, nil
	}
	c.current, found = parseShort(cell)
	if !found {
		found, err = c.parseAffixed(cell, line)
		if !found {
			return false, err
		}
	}
	switch n := c.current; {
	case !n.doubtful && c.options.NoData.HasValue(n.value):
		return false, nil
	case n.mark == c.mark || n.mark == Unknown || n.doubtful:
	case c.mark == Unknown:
		c.mark, c.markedBy = n.mark, witness{line, cell}
	case c.markedBy.line == 0:
		return false, c.errorAt(line, cell, remedy.RecheckDecimal.With(c.mark.String(), errNotNumber))
	default:
		return false, c.errorAt(line, cell, fmt.Errorf(
			"needs a decimal %s, but %.40q on line %d needs a decimal %s; write them alike",
			n.mark, c.markedBy.text, c.markedBy.line, c.mark))
	}
	return true, nil
}

func (c *columnReader) parseAffixed(cell string, line int) (found bool, err error) {
	plain := c.options.plain(cell)
	c.current, err = c.affixes.parse(plain)
	if err == nil && plain != cell {
		c.stripped.add(line, cell)
	}
	if err == nil && strings.Contains(c.affixes.after, "-") {
		c.trailingMinus.add(line, cell)
	}
	switch unit := c.affixes.unit; {
	case err == nil && (unit == "" || unit == c.unit):
	case err == nil && c.unit == "":
		c.unit, c.unitBy = unit, witness{line, cell}
	case err == nil:
		return false, c.errorAt(line, cell,
			fmt.Errorf("has another unit than %.40q on line %d", c.unitBy.text, c.unitBy.line))
	case numbers.IsMissingCell(plain), c.options.SkipInfinite && errors.Is(err, errInfinite):
		return false, nil
	case !utf8.ValidString(cell):
		return false, c.errorAt(line, cell, errNotUTF8)
	case errors.Is(err, errNotNumber):
		return false, c.errorAt(line, cell, c.explainText(cell))
	default:
		return false, c.errorAt(line, cell, err)
	}
	return true, nil
}

// explainText gives a cell that is no number the remedy that suits it.
func (c *columnReader) explainText(cell string) error {
	err := fmt.Errorf("%w; correct it, or leave the cell empty to skip the row", errNotNumber)
	if withoutMarks(cell) != cell {
		return remedy.StripMarks.Mark(err)
	}
	return remedy.NameNoData.With(strconv.Quote(strings.TrimSpace(cell)), err)
}

// skip adds a row without a value.
func (c *columnReader) skip() {
	if c.mark == Unknown {
		c.doubts = append(c.doubts, Unknown)
	}
	c.values = append(c.values, math.NaN())
}

// keep adds current to the column.
func (c *columnReader) keep(cell string, line int) {
	if c.mark == Unknown {
		c.keepDoubt(witness{line, cell})
	} else if c.current.doubtful && c.current.mark != c.mark {
		c.current.value = asThousands(c.current.value)
	}
	c.values = append(c.values, c.current.value)
}

func (c *columnReader) keepDoubt(cell witness) {
	if c.doubted == Unknown {
		c.firstDoubt = cell
	}
	c.doubted |= c.current.mark
	c.doubts = append(c.doubts, c.current.mark)
}

// finish returns the values, once mark is settled.
func (c *columnReader) finish() []float64 {
	for i, mark := range c.doubts {
		if mark != Unknown && mark != c.mark {
			c.values[i] = asThousands(c.values[i])
		}
	}
	if !c.options.NoData.IsEmpty() { // a doubtful cell has only now got its value
		for i, v := range c.values {
			if c.options.NoData.HasValue(v) {
				c.values[i] = math.NaN()
			}
		}
	}
	return c.values
}

// notes tell of the cells whose ends were dropped, or read as a sign.
func (c *columnReader) notes() (notes []error) {
	if t := c.stripped; t.count > 0 {
		notes = append(notes, c.errorAt(t.line, t.text, fmt.Errorf("was read without its marks%s", t.others())))
	}
	if t := c.trailingMinus; t.count > 0 {
		note := remedy.StripMarks.Mark(fmt.Errorf("was read as a negative number%s", t.others()))
		notes = append(notes, c.errorAt(t.line, t.text, note))
	}
	return notes
}

func (t tally) others() string {
	if t.count == 1 {
		return ""
	}
	return fmt.Sprintf(", as were %d more", t.count-1)
}

func (c *columnReader) errorAt(line int, cell string, cause error) error {
	return fmt.Errorf("%s %d: %.40q in column %.60q %w", c.noun, line, cell, c.name, cause)
}
