package table

import (
	"errors"
	"fmt"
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
	name         string
	skipInfinite bool

	current number
	affixes affixes
	values  []float64

	mark     Mark
	markedBy witness // line 0 if the user gave the mark
	unit     string
	unitBy   witness

	// Until mark is known, doubts has for each value the mark that it is in doubt of.
	doubts     []Mark
	doubted    Mark
	firstDoubt witness
}

func (t *Table) newColumnReader(index int) *columnReader {
	return &columnReader{
		name: t.Names[index], mark: t.options.Decimal, skipInfinite: t.options.SkipInfinite,
		values: make([]float64, 0, t.likelyRows),
	}
}

// parse sets current to the row's number, if it has one.
func (c *columnReader) parse(cell string, line int) (found bool, err error) {
	c.current, found = parseShort(cell)
	if !found {
		found, err = c.parseAffixed(cell, line)
		if !found {
			return false, err
		}
	}
	switch n := c.current; {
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
	c.current, err = c.affixes.parse(cell)
	switch unit := c.affixes.unit; {
	case err == nil && (unit == "" || unit == c.unit):
	case err == nil && c.unit == "":
		c.unit, c.unitBy = unit, witness{line, cell}
	case err == nil:
		return false, c.errorAt(line, cell,
			fmt.Errorf("has another unit than %.40q on line %d", c.unitBy.text, c.unitBy.line))
	case numbers.IsMissingCell(cell), c.skipInfinite && errors.Is(err, errInfinite):
		return false, nil
	case !utf8.ValidString(cell):
		return false, c.errorAt(line, cell, errors.New("is not UTF-8; "+saveAsUTF8))
	case errors.Is(err, errNotNumber):
		return false, c.errorAt(line, cell, fmt.Errorf("%w; correct it, or leave the cell empty to skip the row", err))
	default:
		return false, c.errorAt(line, cell, err)
	}
	return true, nil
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
	return c.values
}

func (c *columnReader) errorAt(line int, cell string, cause error) error {
	return fmt.Errorf("line %d: %.40q in column %.60q %w", line, cell, c.name, cause)
}
