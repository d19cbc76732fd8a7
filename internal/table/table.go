// Package table reads columns of numbers from CSV and TSV files as people and
// spreadsheets save them, and writes such a file back with one more column.
// It also reads and writes whole rows of text.
package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/condense-go/condense/internal/remedy"
)

const (
	maxListedNames = 20
	// maxReservedRows bounds the cost of a wrong estimate.
	maxReservedRows = 1 << 25
	saveAsUTF8      = "save the table as CSV UTF-8"
)

// ErrNoHeader means that no row near the top names the columns.
var ErrNoHeader = errors.New("found no header; add a first line that names the columns")

// Options settle what a file leaves open. The zero Options work.
type Options struct {
	Separator rune   // 0 to detect it
	Decimal   Mark   // Unknown lets each column decide
	Column    string // a name that the header is likely to have
	// SkipInfinite reads an infinity as a missing value.
	SkipInfinite bool
	// MaxRows, unless it is 0, is the most rows that Read keeps.
	MaxRows int64
	// Size, the bytes in the file, spares Read the copies of a growing slice.
	Size int64
}

// IsSeparator reports whether text is one character that can part cells.
func IsSeparator(text string) bool {
	return utf8.RuneCountInString(text) == 1 && !strings.ContainsAny(text, "\"\r\n\x00\ufffd")
}

// Table is a file whose header has been found.
type Table struct {
	Names      []string
	HeaderLine int
	// Titles are the rows above the header that are not blank.
	Titles     []Title
	Likelihood Likelihood
	// Marks, where they are known, are the decimal marks of the values and the weights in an earlier part.
	Marks [2]Mark

	open       func() io.Reader
	options    Options
	style      style
	separator  rune
	lenient    bool // of quotes inside cells
	columns    []profile
	likelyRows int
	hasRows    bool
	part       part
}

// Likelihood says how sure it is that a text is a table, and not a list of plain
// numbers under a heading.
type Likelihood int

const (
	// Unlikely text has no column of numbers, or one that may be several.
	Unlikely Likelihood = iota
	// Possible text has a single column, uneven rows, or a comment for a header.
	Possible
	// Evident text has a header that names the several columns of its rows.
	Evident
)

// Title is a row above the header.
type Title struct {
	Line int
	Text string
}

// Open finds the separator and header of the text that open returns. Each pass
// over the table calls open again.
func Open(open func() io.Reader, options Options) (*Table, error) {
	sample, style, err := readSample(open())
	if err != nil {
		return nil, err
	}
	found, ok := findLayout(sample, options)
	switch {
	case strings.Count(sample, "\x00") > len(sample)/4:
		return nil, errors.New("is not text in UTF-8, or in UTF-16 with a byte-order mark; " + saveAsUTF8)
	case !ok:
		return nil, ErrNoHeader
	}
	header := found.rows[found.header]
	t := &Table{
		Likelihood: found.likelihood(),
		open:       open, options: options, style: style,
		columns:    profiles(found.rows[found.header+1:], len(header.cells)),
		likelyRows: estimateRows(sample, style, options),
		hasRows:    found.header+1 < len(found.rows) || options.Size > int64(sampleSize/2),
	}
	t.setHeader(header, found.separator)
	for _, title := range found.rows[:found.header] {
		t.Titles = append(t.Titles, Title{title.line, strings.Join(title.cells[:title.span], string(found.separator))})
	}
	return t, nil
}

// estimateRows extrapolates the sample's lines, with a margin.
func estimateRows(sample string, s style, options Options) int {
	rows := 1.05 * float64(options.Size) * float64(strings.Count(sample, "\n")) / float64(len(sample))
	if s.mark == markLittle || s.mark == markBig {
		rows /= 2
	}
	return int(min(rows, maxReservedRows, float64(cmp.Or(options.MaxRows, maxReservedRows))))
}

// Find returns the index of the column with this name, or else of the one whose
// name differs from it only in case and spacing.
func (t *Table) Find(name string) (int, error) {
	found := t.indices(func(i int) bool { return t.Names[i] == name })
	if len(found) == 0 {
		found = t.indices(func(i int) bool { return fold(t.Names[i]) == fold(name) })
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return 0, fmt.Errorf("line %d: columns %d and %d are both called %.60q; rename one",
			t.HeaderLine, found[0]+1, found[1]+1, name)
	}
	named := t.indices(func(i int) bool { return t.Names[i] != "" })
	err := fmt.Errorf("has no column %.60q; the header on line %d has %s", name, t.HeaderLine, t.list(named))
	if !utf8.ValidString(strings.Join(t.Names, " ")) {
		err = fmt.Errorf("%w, and is not UTF-8; %s", err, saveAsUTF8)
	}
	return 0, err
}

// OnlyNumeric returns the one named column, other than except, that is mostly
// numbers in the first rows.
func (t *Table) OnlyNumeric(except int) (int, error) {
	found := t.indices(func(i int) bool { return i != except && t.Names[i] != "" && t.columns[i].isNumeric() })
	switch len(found) {
	case 0:
		named := t.indices(func(i int) bool { return t.Names[i] != "" })
		err := fmt.Errorf("found no column of numbers under the header on line %d", t.HeaderLine)
		return 0, remedy.ChooseColumn.With(t.list(named), err)
	case 1:
		return found[0], nil
	}
	return 0, remedy.ChooseColumn.With(t.list(found), fmt.Errorf("has %d columns of numbers", len(found)))
}

func (t *Table) indices(keep func(int) bool) (kept []int) {
	for i := range t.Names {
		if keep(i) {
			kept = append(kept, i)
		}
	}
	return kept
}

func (t *Table) list(columns []int) string {
	var names []string
	for _, i := range columns[:min(len(columns), maxListedNames)] {
		names = append(names, fmt.Sprintf("%.60q", t.Names[i]))
	}
	if extra := len(columns) - len(names); extra > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), extra)
	}
	return strings.Join(names, ", ")
}

// unusedName returns name, with a number if a column has it already.
func (t *Table) unusedName(name string) string {
	taken := map[string]bool{}
	for _, name := range t.Names {
		taken[fold(name)] = true
	}
	unused := name
	for n := 2; taken[fold(unused)]; n++ {
		unused = fmt.Sprintf("%s_%d", name, n)
	}
	return unused
}

// fold removes the differences of case, spacing and Unicode form.
func fold(name string) string {
	return strings.Join(strings.Fields(cases.Fold().String(norm.NFKC.String(name))), " ")
}

func isBlank(cells []string) bool {
	for _, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			return false
		}
	}
	return true
}
