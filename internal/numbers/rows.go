package numbers

import "strings"

// rows watches the lines of numbers for signs of a table whose columns have
// names. Such columns hold different things, and pooling them would be wrong.
type rows struct {
	line      int64 // of the current row
	width     int64 // its numbers so far, outside brackets
	delimited bool  // by commas, semicolons or tabs, not only by spaces

	firstWidth int64
	ragged     bool  // the rows differ in width
	wide       int64 // rows of several numbers

	names []columnNames
}

// columnNames is how many columns a heading would name.
type columnNames struct {
	Heading
	cells, words int64
}

func (r *rows) setHeadings(headings []Heading) {
	for _, heading := range headings {
		r.names = append(r.names, columnNames{heading, countCells(heading.Text), int64(len(splitWords(heading.Text)))})
	}
}

// countCells leaves out the empty cells with which spreadsheets pad a title.
func countCells(line string) int64 {
	cells := int64(1)
	for _, c := range strings.TrimRight(line, " \t,;") {
		if classify(c) == delimiter {
			cells++
		}
	}
	return cells
}

func (r *rows) add(line int64, before gap) {
	r.delimited = r.width > 0 && (r.delimited || before.has(delimiter))
	r.line = line
	r.width++
}

// end closes the current row, if there is one.
func (r *rows) end() error {
	width := r.width
	r.width = 0
	if width == 0 {
		return nil
	}
	if r.firstWidth == 0 {
		r.firstWidth = width
	}
	r.ragged = r.ragged || width != r.firstWidth
	if width == 1 {
		return nil
	}
	r.wide++
	for _, names := range r.names {
		if r.isNamedBy(names, width) {
			return lineError(r.line, "%d columns under the header %.60q on line %d; "+
				"give one column, or start that line with # to pool them all", width, names.Text, names.Line)
		}
	}
	return nil
}

// isNamedBy wants an exact match for a lone row. For several rows it also takes
// names of several words, and one name too few, as R writes above row numbers.
func (r *rows) isNamedBy(names columnNames, width int64) bool {
	count := names.words
	if r.delimited {
		count = names.cells
	}
	if r.wide == 1 {
		return count == width
	}
	return count >= width-1 || r.delimited && count > 1
}
