package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/condense-go/condense/internal/numbers"
	"github.com/condense-go/condense/internal/remedy"
)

// findHeader looks for the first row that reaches as far as the rows of numbers do, and passes over it
// if it is more like a title than a later one is. If that is data, the row above may be a name short.
func (l *layout) findHeader() bool {
	// Once so many rows have had numbers, the header has been passed, however few were full.
	const mostNumeric = 50
	width, span := l.commonest(func(r row) int { return len(r.cells) }), l.commonest(row.spanned)
	if width < 2 {
		return false
	}
	l.header = -1
	data, numeric := 0, 0 // full rows with numbers, in a run; and any with numbers under the header
	for i, r := range l.rows[:len(l.rows)-1] {
		isNote := l.header < 0 || r.isComment() && l.rows[l.header].isComment()
		if r.numbers > 0 && !isNote {
			numeric++
		}
		switch {
		case r.span < span || len(r.cells) < 2:
			data = 0
		case l.header < 0 || l.replacesHeader(r):
			l.header, data = i, 0
		case r.numbers > 0 && !isNote:
			data++
		}
		if data == 2 || numeric == mostNumeric {
			break
		}
	}
	if l.header < 0 || !l.namesColumns() {
		l.header = slices.IndexFunc(l.rows, func(r row) bool { return r.span >= span && !r.isComment() }) - 1
		l.lacksName = l.header >= 0 && l.lacksFirstName(l.header, span)
		if !l.lacksName {
			return false
		}
	}
	l.measureFit()
	return true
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
	return r.afterBlank || isFuller || header.isComment() || header.isProse() && !r.isProse()
}

// lacksFirstName reports whether a row is a header over row names, as R's write.table makes it. Between
// commas, a cell too many is as likely half a number, so there it needs R's quotes, as a single name does.
func (l *layout) lacksFirstName(at, span int) bool {
	header, body := l.rows[at], l.rows[at+1:]
	needsQuotes := l.separator == ',' || header.span == 1
	if len(header.cells) != span-1 || header.isComment() || l.options.IsGrid || needsQuotes && !header.isQuoted {
		return false
	}
	seen := map[string]bool{}
	for _, r := range body {
		if len(r.cells) != span || seen[r.cells[0]] || needsQuotes && !r.isQuoted {
			return false
		}
		seen[r.cells[0]] = true
	}
	return len(body) > 0 && (header.isText() || header.isQuoted)
}

// namesColumns tells a header from a first row of data. Over a column of numbers it has a word. Or it
// has numbers there, and they are years, or something else shows that they are names.
func (l *layout) namesColumns() bool {
	header, years := l.rows[l.header], 0
	for i, column := range l.profiles() {
		name := header.plain[i]
		if column.isNumeric() && !looksNumeric(name) && !numbers.IsMissingCell(name) {
			return true
		}
		if isYear(name) {
			years++
		}
	}
	areYears := years == header.numbers && years < header.filled && (years > 1 || header.named || header.isText())
	return areYears || l.hasUnnamedIndex() || l.isNamedByRisingNumbers()
}

// hasUnnamedIndex reports whether only the header's first cell is empty, as pandas writes it: over words or
// whole numbers that differ, or beside a count.
func (l *layout) hasUnnamedIndex() bool {
	header := l.rows[l.header]
	if l.lacksName || strings.TrimSpace(header.cells[0]) != "" || header.filled != len(header.cells)-1 {
		return false
	}
	wholeNumbers := map[string]bool{}
	for _, r := range l.body() {
		if r.cells[0] == "" {
			return false
		}
		if allDigits(r.cells[0]) {
			wholeNumbers[r.cells[0]] = true
		}
	}
	return l.profiles()[0].words > 0 || len(wholeNumbers) == len(l.body()) || isCount(header.cells[1:])
}

// isCount reports whether cells count up from 0.
func isCount(cells []string) bool {
	for i, cell := range cells {
		if strings.TrimSpace(cell) != strconv.Itoa(i) {
			return false
		}
	}
	return len(cells) > 0
}

// isNamedByRisingNumbers reports whether the header has several whole numbers that rise, such as ages, and
// one was asked for by name. Unasked, they must count from 0 over numbers that are not whole.
func (l *layout) isNamedByRisingNumbers() bool {
	header := l.rows[l.header]
	var names []int
	for _, cell := range header.plain {
		name, err := strconv.Atoi(strings.TrimSpace(cell))
		if err == nil && (len(names) == 0 || name > names[len(names)-1]) {
			names = append(names, name)
		}
	}
	if len(names) < 2 || len(names) != header.numbers {
		return false
	}
	hasWholeNumber := func(r row) bool {
		return slices.ContainsFunc(r.cells, func(cell string) bool { return cell != "" && allDigits(cell) })
	}
	return header.named || isCount(header.cells) && !slices.ContainsFunc(l.body(), hasWholeNumber)
}

// guessHeader takes the row of text that has the wanted name, or else the last
// before the first number, or else the first.
func (l *layout) guessHeader() bool {
	top := l.rows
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

// doubts returns a note if the header may be data, or the first row of data a part of the header.
func (l *layout) doubts() []error {
	header, body := l.rows[l.header], l.body()
	switch {
	case l.isHeadless || len(body) < 2:
		return nil
	case l.options.HeaderLine == 0 && header.numbers == header.filled && !l.hasUnnamedIndex():
		return []error{remedy.GiveHeaderLine.Mark(fmt.Errorf("read line %d, %.60q, as names and not as values",
			header.line, header.text(l.separator)))}
	case l.isLikeHeader(body[0], body[1:]):
		note := fmt.Errorf("read line %d, %.60q, as values, though it is unlike the rows under it",
			body[0].line, body[0].text(l.separator))
		return []error{remedy.SkipRows.With(strconv.Itoa(l.options.Skip+1), note)}
	}
	return nil
}

// isLikeHeader reports whether a row with numbers alone has no label, or alone has years.
func (l *layout) isLikeHeader(first row, rest []row) bool {
	columns, years := profiles(rest, len(first.cells)), 0
	for i, cell := range first.plain {
		if isYear(cell) && columns[i].years == 0 {
			years++
		}
	}
	lacksLabel := strings.TrimSpace(first.cells[0]) == "" && columns[0].words == len(rest)
	return first.numbers > 0 && (lacksLabel || years == first.numbers)
}
