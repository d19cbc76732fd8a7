package table

import (
	"encoding/csv"
	"io"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/condense-go/condense/internal/numbers"
)

const (
	// sampleRows of numbers are enough to see a column's type, and few enough to split by every separator.
	sampleRows = 1000
	// The header is looked for in mostRows, and in sampleSize bytes.
	mostRows = 10_000
)

// row is a row of the sample that is not blank.
type row struct {
	cells []string
	// plain is the cells as the options have them read: without marks, and NA for no data.
	plain           []string
	line            int
	afterBlank      bool
	isQuoted        bool // its line starts with a quote
	hadHash         bool // a first cell of only # was dropped
	span            int  // the cells up to the last that is not empty
	filled, numbers int
	missing         int  // cells such as NA
	named           bool // it has the wanted column's name
}

func (r row) text(separator rune) string { return strings.Join(r.cells[:r.span], string(separator)) }

func (r row) spanned() int { return r.span }

func (r row) isComment() bool {
	return r.hadHash || strings.HasPrefix(strings.TrimSpace(r.cells[0]), "#")
}

func (r row) isText() bool { return r.numbers == 0 && r.missing == 0 }

// isProse reports whether a space follows a separator, as in "Sales, by region".
func (r row) isProse() bool {
	return slices.ContainsFunc(r.cells[1:], func(cell string) bool { return strings.HasPrefix(cell, " ") })
}

// records yields each row of a sample with its line. A row whose quotes are not as they should be is
// read leniently, and ends with its line.
func records(s sample, separator rune) iter.Seq2[int, []string] {
	trims := separator == ' ' || separator != '\t' && strings.Contains(s.text, string(separator)+` "`)
	start := func(text string, lenient bool) *csv.Reader {
		reader := newCSV(strings.NewReader(text), separator, lenient)
		reader.TrimLeadingSpace = trims
		return reader
	}
	return func(yield func(int, []string) bool) {
		text, linesBefore := s.text, s.linesBefore
		for reader := start(text, false); ; {
			offset := int(reader.InputOffset())
			cells, err := reader.Read()
			if err == io.EOF {
				return
			}
			var line int
			if err == nil {
				line, _ = reader.FieldPos(0)
				line += linesBefore
			} else {
				rest := strings.TrimLeft(text[offset:], "\r\n")
				line = linesBefore + strings.Count(text[:len(text)-len(rest)], "\n") + 1
				own, after, _ := strings.Cut(rest, "\n")
				cells, _ = start(own, true).Read() // a lenient reader refuses no line
				text, linesBefore = after, line
				reader = start(text, false)
			}
			if !yield(line, cells) {
				return
			}
		}
	}
}

// splitSample returns up to the most rows, and stops once enough of them have numbers.
func splitSample(s sample, separator rune, options *Options, most int) (rows []row) {
	lines := strings.Split(s.text, "\n")
	next, withNumbers := s.linesBefore+1, 0
	for line, cells := range records(s, separator) {
		r := newRow(cells, options)
		if r.filled == 0 {
			continue
		}
		r.line, r.afterBlank = line, line > next
		r.isQuoted = strings.HasPrefix(lines[line-s.linesBefore-1], `"`)
		next = line + lineCount(cells)
		rows = append(rows, r)
		if r.numbers > 0 && !r.isComment() {
			withNumbers++
		}
		if len(rows) == most || withNumbers == sampleRows {
			break
		}
	}
	return rows
}

func newRow(cells []string, options *Options) row {
	r := row{cells: cells, plain: slices.Clone(cells)}
	for i, cell := range cells {
		if strings.TrimSpace(cell) == "" {
			continue
		}
		r.span, r.filled = i+1, r.filled+1
		r.plain[i] = options.plain(cell)
		if looksNumeric(r.plain[i]) {
			r.numbers++
		} else if numbers.IsMissingCell(r.plain[i]) {
			r.missing++
		}
		r.named = r.named || isCalled(cell, options.Column) || i == 0 && isCalled(uncommented(cell), options.Column)
	}
	return r
}

// isCalled reports whether a cell is the wanted name. Its first letter spares most cells the cost of folding.
func isCalled(cell, wanted string) bool {
	cell, wanted = strings.TrimSpace(cell), strings.TrimSpace(wanted)
	if cell == "" || wanted == "" {
		return false
	}
	if max(cell[0], wanted[0]) < utf8.RuneSelf && !strings.EqualFold(cell[:1], wanted[:1]) {
		return false
	}
	return fold(cell) == fold(wanted)
}

func lineCount(cells []string) int {
	lines := 1
	for _, cell := range cells {
		lines += strings.Count(cell, "\n")
	}
	return lines
}

// profile is what the sample shows of a column.
type profile struct {
	numbers, words int
	years, marked  int  // numbers that could be years, and words that are numbers with marks
	marks          Mark // the decimal marks that its cells prove
}

func (p profile) isNumeric() bool { return p.numbers > 0 && p.numbers >= p.words }

func profiles(rows []row, width int) []profile {
	columns := make([]profile, width)
	for _, r := range rows {
		for i, cell := range r.plain[:min(len(r.plain), width)] {
			if isYear(cell) {
				columns[i].years++
			}
			switch n, err := parseCell(cell); {
			case err == nil && !n.doubtful:
				columns[i].marks |= n.mark
				fallthrough
			case looksNumeric(cell):
				columns[i].numbers++
			case !numbers.IsMissingCell(cell):
				columns[i].words++
				if withoutMarks(cell) != cell {
					columns[i].marked++
				}
			}
		}
	}
	return columns
}

func isYear(cell string) bool {
	cell = strings.TrimSpace(cell)
	return len(cell) == 4 && cell >= "1800" && cell < "2200" && allDigits(cell)
}
