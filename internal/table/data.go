package table

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"

	"github.com/condense-go/condense/internal/remedy"
)

// ErrTooManyRows means that a table is past Options.MaxRows.
var ErrTooManyRows = errors.New("too many rows")

// Data is the numbers of a [Selection], from a table in any format.
type Data struct {
	// Rows counts those under the header that are not blank, chosen or not.
	Rows int
	// Columns has the values and then the weights, with a number for each row. It is NaN in a row that
	// was not chosen, that lacks it or a weight, or that was skipped as a total.
	Columns [][]float64
	// Totals counts the last kind, for each column of values, unless it is nil.
	Totals []int
	// Groups has each row's place in GroupNames, or LeftOut. It is nil if all rows are chosen and not grouped.
	Groups     []int32
	GroupNames []string
	// Marks are the decimal marks of the columns of a text, where any cell has one.
	Marks []Mark
	// Notes tell of what was assumed or looks wrong.
	Notes []error

	// jumps has each row whose line is not the next after that of the row before. It is empty without lines.
	jumps    []jump
	nextLine int
}

type jump struct{ row, line int }

func (d *Data) addLine(line int) {
	if line != d.nextLine {
		d.jumps = append(d.jumps, jump{d.Rows, line})
	}
	d.nextLine = line + 1
	d.Rows++
}

// LineNoun says what [Data.Line] counts.
func (d *Data) LineNoun() string {
	if len(d.jumps) == 0 {
		return "row"
	}
	return "line"
}

// Line returns the line of a row or, in a format without lines, its number from 1.
func (d *Data) Line(row int) int {
	if len(d.jumps) == 0 {
		return row + 1
	}
	last := d.jumps[sort.Search(len(d.jumps), func(i int) bool { return d.jumps[i].row > row })-1]
	return last.line + row - last.row
}

// Group returns that of a row.
func (d *Data) Group(row int) int32 {
	if d.Groups == nil {
		return 0
	}
	return d.Groups[row]
}

func negativeWeight(text string) error {
	return remedy.NameNoData.With(strconv.Quote(text), errors.New("is a negative weight"))
}

// NegativeWeight is the error for such a number in a row of a format without lines.
func NegativeWeight(row int, column string, weight float64) error {
	text := strconv.FormatFloat(weight, 'g', -1, 64)
	return fmt.Errorf("row %d: %s in column %.60q %w", row+1, text, column, negativeWeight(text))
}

// TakeGroups takes the groups from a chooser that has seen every row.
func (d *Data) TakeGroups(c *Chooser) error {
	if c.groups != nil {
		d.Groups = append(c.groups, make([]int32, d.Rows-len(c.groups))...)
	}
	d.GroupNames = c.names
	return c.checkEncoding()
}

// NoteWhole adds the notes that need all of a table's rows.
func (d *Data) NoteWhole(c *Chooser) {
	for _, m := range c.unmatched() {
		d.Notes = append(d.Notes, c.noRowHas(m))
	}
	spellings := map[string]string{}
	for _, name := range d.GroupNames {
		other, isSeen := spellings[fold(name)]
		if isSeen {
			note := fmt.Errorf("%+.60q and %+.60q are spelt differently, and so are two groups", other, name)
			d.Notes = append(d.Notes, note)
			break
		}
		spellings[fold(name)] = name
	}
	d.noteSums(c.header, slices.Concat(c.Values, c.Weights))
}

// noteSums notes each row that, in some column, is the sum of the other rows of its group.
func (d *Data) noteSums(h *Header, columns []int) {
	const mostNoted = 5
	noted := map[int]bool{}
	for i, values := range d.Columns {
		for _, row := range d.sumsIn(values) {
			if noted[row] {
				continue
			}
			noted[row] = true
			if len(noted) <= mostNoted {
				d.Notes = append(d.Notes, remedy.ExcludeRow.Mark(fmt.Errorf(
					"%s %d: %s in column %.60q is the sum of the other rows",
					d.LineNoun(), d.Line(row), strconv.FormatFloat(values[row], 'f', -1, 64), h.Name(columns[i]))))
			}
		}
	}
	if len(noted) > mostNoted {
		d.Notes = append(d.Notes, fmt.Errorf("%d more rows are such sums", len(noted)-mostNoted))
	}
}

// groupSum describes a group's values that are not 0.
type groupSum struct {
	count        int
	sum, largest float64 // the second in size
}

// isSumOfOthers allows for the rounding of published figures. Where signs differ the sum need not be the
// largest, and a chance match is likely among many rows, so it must then be exact, and they few.
func (g *groupSum) isSumOfOthers(v float64) bool {
	const leastRows, fewRows = 3, 100
	const rounded, exact = 1.001e-3, 1e-9
	apart := math.Abs(g.sum - 2*v)
	if apart > rounded*math.Abs(v) || g.count < leastRows || v == 0 {
		return false
	}
	return math.Abs(v) == g.largest || apart <= exact*math.Abs(v) && g.count <= fewRows
}

// add takes in the values of some rows, of which NaN is none.
func (g *groupSum) add(values []float64) {
	own := *g
	for _, v := range values {
		size := math.Abs(v)
		if size > 0 {
			own.count++
			own.sum += v
		}
		if size > own.largest {
			own.largest = size
		}
	}
	*g = own
}

// sumsIn returns the first row of each group whose value is the sum of the others.
func (d *Data) sumsIn(values []float64) (rows []int) {
	groups := make([]groupSum, max(len(d.GroupNames), 1))
	if len(groups) == 1 {
		groups[0].add(values)
		// No value of a long column of ordinary ones comes near half the sum.
		if math.Abs(groups[0].sum) > 3*groups[0].largest {
			return nil
		}
	}
	for row := 0; row < len(values) && len(groups) > 1; row++ {
		groups[max(d.Groups[row], 0)].add(values[row : row+1])
	}
	for row, v := range values {
		if !math.IsNaN(v) && groups[d.Group(row)].isSumOfOthers(v) {
			rows = append(rows, row)
			groups[d.Group(row)].count = 0
		}
	}
	return rows
}
