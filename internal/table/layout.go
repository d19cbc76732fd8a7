package table

import (
	"slices"
	"strings"

	"github.com/condense-go/condense/internal/numbers"
)

const (
	// sampleRows are enough to see a column's type, and few enough to split by every separator.
	sampleRows = 1000
	// maxTitles is the most rows that may stand above the header.
	maxTitles = 50
)

// separators are in the order that breaks ties: a comma is the likeliest to be
// part of a cell.
var separators = []rune{'\t', ';', '|', ','}

// separatorsToTry takes 0 if none is given.
func separatorsToTry(given rune) []rune {
	if given != 0 {
		return []rune{given}
	}
	return separators
}

// row is a row of the sample that is not blank.
type row struct {
	cells           []string
	line            int
	afterBlank      bool
	span            int // the cells up to the last that is not empty
	filled, numbers int
	missing         int  // cells such as NA
	named           bool // it has the wanted column's name
}

func (r row) isComment() bool { return strings.HasPrefix(strings.TrimSpace(r.cells[0]), "#") }

func (r row) isText() bool { return r.numbers == 0 && r.missing == 0 }

// isProse reports whether a space follows a separator, as in "Sales, by region".
func (r row) isProse() bool {
	return slices.ContainsFunc(r.cells[1:], func(cell string) bool { return strings.HasPrefix(cell, " ") })
}

// layout is one way to read the sample.
type layout struct {
	separator rune
	rows      []row
	header    int
	fit       float64 // the share of rows that are as wide as the header; 0 for a guess
}

// findLayout prefers the separator that gives a header and the most even rows.
// Failing that, it takes any header of several names, then one of a single name.
func findLayout(sample string, options Options) (best layout, ok bool) {
	var (
		single   layout
		headless bool // some separator gives rows of numbers, but no names
	)
	for _, separator := range separatorsToTry(options.Separator) {
		l := layout{separator: separator, rows: splitSample(sample, separator, options.Column)}
		if !l.findHeader() && !l.guessHeader() {
			headless = headless || l.commonest(func(r row) int { return r.span }) > 1
			continue
		}
		switch header := l.rows[l.header]; {
		case l.fit == 0 && header.span == 1:
			// In a single column, a comma can only be part of a number.
			if separator == ';' || options.Separator != 0 {
				single = l
			}
		case !ok || l.fit > best.fit:
			best, ok = l, true
		}
	}
	// "Sales, net" over one column is one name.
	if single.rows != nil && (!ok && !headless || best.fit == 0 && single.isNumeric()) {
		return single, true
	}
	return best, ok
}

func splitSample(sample string, separator rune, name string) (rows []row) {
	reader, wanted := newCSV(strings.NewReader(sample), separator, true), fold(name)
	reader.TrimLeadingSpace = separator != '\t' && strings.Contains(sample, string(separator)+` "`)
	for next := 1; len(rows) < sampleRows; {
		cells, err := reader.Read()
		if err != nil {
			break
		}
		r := row{cells: cells}
		for i, cell := range cells {
			if strings.TrimSpace(cell) == "" {
				continue
			}
			r.span, r.filled = i+1, r.filled+1
			if looksNumeric(cell) {
				r.numbers++
			} else if numbers.IsMissingCell(cell) {
				r.missing++
			}
			r.named = r.named || name != "" && len(rows) <= maxTitles && fold(cell) == wanted
		}
		if r.filled > 0 {
			r.line, _ = reader.FieldPos(0)
			r.afterBlank, next = r.line > next, r.line+lineCount(cells)
			rows = append(rows, r)
		}
	}
	return rows
}

func lineCount(cells []string) int {
	lines := 1
	for _, cell := range cells {
		lines += strings.Count(cell, "\n")
	}
	return lines
}

// findHeader looks for the first row that reaches as far as the rows of numbers
// do, and passes over it if it is more like a title than a later one is.
func (l *layout) findHeader() bool {
	width, span := l.commonest(func(r row) int { return len(r.cells) }), l.commonest(func(r row) int { return r.span })
	if width < 2 {
		return false
	}
	l.header = -1
	data := 0 // full rows with numbers, in a run
	for i, r := range l.rows[:min(len(l.rows)-1, maxTitles+1)] {
		switch {
		case r.span < span || len(r.cells) < 2:
			data = 0
		case l.header < 0 || l.replacesHeader(r):
			l.header, data = i, 0
		case r.numbers > 0:
			data++
		}
		if data == 2 {
			break
		}
	}
	if l.header < 0 || !l.namesColumns() {
		return false
	}
	header, body := l.rows[l.header], l.rows[l.header+1:]
	even := 0
	for _, r := range body {
		if len(r.cells) >= header.span && r.span <= len(header.cells) {
			even++
		}
	}
	l.fit = float64(even) / float64(len(body))
	return true
}

// commonest returns the commonest measure of the rows that have numbers, and of
// several the greatest.
func (l *layout) commonest(measure func(row) int) (mode int) {
	counts := map[int]int{}
	for _, r := range l.rows {
		if r.numbers == 0 {
			continue
		}
		m := measure(r)
		counts[m]++
		if counts[m] > counts[mode] || counts[m] == counts[mode] && m > mode {
			mode = m
		}
	}
	return mode
}

// replacesHeader reports whether the header so far is a title above r. Where
// nothing shows it, r stays a row of data, and a bad cell in it is an error.
func (l *layout) replacesHeader(r row) bool {
	header := l.rows[l.header]
	switch {
	case header.named != r.named:
		return r.named
	case !r.isText():
		return false
	}
	isFuller := r.filled > header.filled || r.filled == header.filled && header.numbers > 0 && !header.named
	return r.afterBlank || isFuller || header.isComment() && !r.isComment() || header.isProse() && !r.isProse()
}

// namesColumns tells a header from a first row of data: over a column of numbers
// it has a word, or else its only numbers are years.
func (l *layout) namesColumns() bool {
	header, years := l.rows[l.header], 0
	for i, column := range profiles(l.rows[l.header+1:], len(header.cells)) {
		name := strings.TrimSpace(header.cells[i])
		if column.isNumeric() && !looksNumeric(name) && !numbers.IsMissingCell(name) {
			return true
		}
		if len(name) == 4 && name >= "1800" && name < "2200" && strings.Trim(name, "0123456789") == "" {
			years++
		}
	}
	return years == header.numbers && years < header.filled && (years > 1 || header.named || header.isText())
}

// guessHeader takes the row of text that has the wanted name, or else the last
// before the first number, or else the first.
func (l *layout) guessHeader() bool {
	top := l.rows[:min(len(l.rows), maxTitles+2)]
	end := slices.IndexFunc(top, func(r row) bool { return !r.isText() })
	if end >= 0 {
		top = top[:end]
	}
	for i, r := range slices.Backward(top) {
		if r.named {
			l.header = i
			return true
		}
	}
	l.header = max(end-1, 0)
	return len(top) > 0
}

func (l *layout) isNumeric() bool { return profiles(l.rows[l.header+1:], 1)[0].isNumeric() }

func (l *layout) likelihood() Likelihood {
	header, body := l.rows[l.header], l.rows[l.header+1:]
	// Under "a b", 1 234 is as likely two numbers as one.
	spaced := func(r row) bool { return strings.Contains(strings.TrimSpace(r.cells[0]), " ") }
	grouped := func(r row) bool { return spaced(r) && strings.Trim(r.cells[0], "0123456789 .-") == "" }
	switch {
	case l.fit > 0 && header.filled > 1 && !header.isComment():
		return Evident
	case !slices.ContainsFunc(profiles(body, len(header.cells)), profile.isNumeric):
		return Unlikely
	case header.filled == 1 && (header.isComment() || spaced(header) && slices.ContainsFunc(body, grouped)):
		return Unlikely
	case l.fit == 0 && len(header.cells) > 1 && header.filled == 1:
		return Unlikely
	}
	return Possible
}

// profile is what the sample shows of a column.
type profile struct {
	numbers, words int
	marks          Mark // the decimal marks that its cells prove
}

func (p profile) isNumeric() bool { return p.numbers > 0 && p.numbers >= p.words }

func profiles(rows []row, width int) []profile {
	columns := make([]profile, width)
	for _, r := range rows {
		for i, cell := range r.cells[:min(len(r.cells), width)] {
			switch n, err := parseCell(cell); {
			case err == nil && !n.doubtful:
				columns[i].marks |= n.mark
				fallthrough
			case looksNumeric(cell):
				columns[i].numbers++
			case !numbers.IsMissingCell(cell):
				columns[i].words++
			}
		}
	}
	return columns
}
