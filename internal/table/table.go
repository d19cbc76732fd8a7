// Package table reads columns of numbers from CSV and TSV files as people and
// spreadsheets save them, and writes such a file back with more columns.
// It also reads and writes whole rows of text.
package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/condense-go/condense/internal/numbers"
	"github.com/condense-go/condense/internal/remedy"
)

const (
	maxListedNames = 20
	// maxReservedRows bounds the cost of a wrong estimate.
	maxReservedRows = 1 << 25
	// NoHeader is the HeaderLine of a table whose columns have no names.
	NoHeader = -1
)

// ErrNoHeader means that no row near the top names the columns.
var ErrNoHeader = errors.New("found no header; add a first line that names the columns")

var errNotUTF8 = remedy.GiveEncoding.Mark(errors.New("is not UTF-8; save the table as CSV UTF-8"))

// Options settle what a file leaves open. The zero Options work.
type Options struct {
	Separator rune   // 0 to detect it
	Decimal   Mark   // Unknown lets each column decide
	Column    string // a name that the header is likely to have
	// HeaderLine is 0 to find it, or NoHeader. Skip rows under it are left out.
	HeaderLine, Skip int
	// ByPosition says that columns are chosen by number, so that no header is needed.
	ByPosition bool
	// IsGrid says that the text was made from a sheet's cells, so that none can be out of place.
	IsGrid bool

	NoData numbers.NoData
	// StripMarks drops what follows a number, such as a footnote's letter.
	StripMarks bool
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
	Header
	// Titles are the rows above the header that are not blank.
	Titles     []Title
	Likelihood Likelihood
	// Marks, where they are known, are the decimal marks that an earlier part had in the columns that are read.
	Marks []Mark

	open      func() io.Reader
	options   Options
	style     style
	separator rune
	lenient   bool // of quotes inside cells
	// firstLine is that of the header or, without one, of the first row. What is above is not parsed with the rest.
	firstLine  int
	columns    []profile
	doubts     []error // about the header, to be told if the first rows are read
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
	sample, style, err := readSample(open, max(options.HeaderLine-1, 0))
	if err != nil {
		return nil, err
	}
	if strings.Count(sample.text, "\x00") > len(sample.text)/4 {
		return nil, fmt.Errorf("has no byte-order mark of UTF-16, and %w", errNotUTF8)
	}
	found, err := chooseLayout(sample, &options)
	if err != nil {
		return nil, err
	}
	t := &Table{
		Likelihood: found.likelihood(),
		open:       open, options: options, style: style,
		columns:    found.profiles(),
		doubts:     found.doubts(),
		likelyRows: estimateRows(sample.text, style, options),
		hasRows:    len(found.body()) > 0 || options.Size > sampleSize/2,
	}
	t.setHeader(found.rows[found.header], found.separator)
	t.Names = found.names()
	if found.isHeadless {
		t.HeaderLine = 0
	}
	for _, column := range t.columns {
		t.Numeric = append(t.Numeric, column.isNumeric())
	}
	for _, title := range found.rows[:found.header] {
		t.Titles = append(t.Titles, Title{title.line, title.text(found.separator)})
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

func isBlank(cells []string) bool {
	for _, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			return false
		}
	}
	return true
}
