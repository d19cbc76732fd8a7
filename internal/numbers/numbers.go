// Package numbers reads plain numbers from text as people save or type it.
// Where the text can be read in two ways, it names the line and the cause
// instead of guessing.
package numbers

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/condense-go/condense/internal/remedy"
	"github.com/condense-go/condense/internal/textio"
)

// Reader streams the numbers in a text, in bounded memory.
type Reader struct {
	// NoData may be set before the first Read. Its codes are read as NaN. NotFinite, unless it is
	// nil, is then the error for any other NaN, and for an infinity.
	NoData    NoData
	NotFinite error

	scanner
	headings       []Heading
	rows           rows
	commas, spaces joiner

	count    int64
	bareLine int64 // of the first number outside brackets, or 0
	err      error
}

// NewReader returns a Reader of r, which is UTF-8, or UTF-16 with a byte-order mark.
func NewReader(r io.Reader) *Reader {
	text := textio.Decode(r)
	reader := &Reader{
		scanner: scanner{text: bufio.NewReaderSize(text, 4*maxHeadingSize)},
		commas:  joiner{joint: &commaJoint},
		spaces:  joiner{joint: &spaceJoint},
	}
	reader.atLineStart = reader.skipHeading
	return reader
}

// NewLaterReader is NewReader for whole lines from further down a text, where none is a heading.
func NewLaterReader(r io.Reader, linesBefore int64) *Reader {
	reader := NewReader(r)
	reader.atLineStart, reader.line = nil, linesBefore+1
	return reader
}

// InList reports whether the last number stood in brackets.
func (r *Reader) InList() bool { return r.depth > 0 }

// Read fills dst unless the numbers end first, and returns 0 and io.EOF once
// they have. Some ambiguities show only at the end of the text, so the values
// are not to be relied on before io.EOF.
func (r *Reader) Read(dst []float64) (int, error) {
	if r.line == 0 {
		r.err = r.startLine()
	}
	n := 0
	for n < len(dst) && r.err == nil {
		dst[n], r.err = r.next()
		if r.err == nil {
			n++
		}
	}
	if n > 0 && r.err == io.EOF {
		return n, nil
	}
	return n, r.err
}

// Line returns the line, counted from 1, of the number that ended a full Read.
func (r *Reader) Line() int64 { return r.line }

// Headings returns the lines skipped above the first number, once that is read.
func (r *Reader) Headings() []Heading { return r.headings }

func (r *Reader) next() (float64, error) {
	if r.count > 0 {
		r.atLineStart = nil
	}
	if err := r.scan(); err != nil {
		return 0, err
	}
	if err := r.checkLayout(); err != nil {
		return 0, err
	}
	if len(r.word) == 0 {
		return 0, cmp.Or(r.checkEnd(), io.EOF)
	}
	value, err := r.parseWord()
	if err != nil {
		return 0, err
	}
	r.count++
	if r.count == 1 {
		r.rows.setHeadings(r.headings)
	}
	return value, nil
}

func (r *Reader) parseWord() (float64, error) {
	if !r.NoData.IsEmpty() && r.NoData.HasWord(string(r.word)) {
		return math.NaN(), nil
	}
	value, err := parseNumber(r.word)
	switch {
	case err != nil:
		return 0, r.wordError(err)
	case r.NoData.HasValue(value):
		return math.NaN(), nil
	case r.NotFinite != nil && value-value != 0:
		return 0, fmt.Errorf("line %d: %w", r.line, r.NotFinite)
	}
	return value, nil
}

// checkLayout looks at how the current word, or the end, follows the last word.
func (r *Reader) checkLayout() error {
	atEnd := len(r.word) == 0
	if !atEnd && r.count > 0 && r.isGroupMark() {
		return lineError(r.line, "%+q before %.40q may be a thousands separator; write one number like 1234.5",
			r.gap.first, r.word)
	}
	if err := cmp.Or(r.join(&r.commas), r.join(&r.spaces)); err != nil {
		return err
	}
	if atEnd || r.gap.has(lineEnd) {
		if err := r.rows.end(); err != nil {
			// Under a header of one name, decimal commas are likelier than columns.
			if names := r.rows.names; names[len(names)-1].cells == 1 {
				return cmp.Or(r.commas.verdict(r.rows.ragged), err)
			}
			return err
		}
	}
	if !atEnd && r.depth == 0 {
		r.rows.add(r.line, r.gap)
		r.bareLine = cmp.Or(r.bareLine, r.line)
	}
	if r.bareLine > 0 && r.bracketLine > 0 {
		return lineError(max(r.bareLine, r.bracketLine),
			"numbers stand both inside and outside [ ]; remove indices such as R's [1], or make one list")
	}
	return nil
}

// isGroupMark reports whether the gap is an apostrophe, as in 1'234, or a
// no-break or thin space before three digits.
func (r *Reader) isGroupMark() bool {
	if r.gap.classes == quote {
		return true
	}
	if r.gap.length != 1 || r.gap.classes != space || r.gap.first < utf8.RuneSelf {
		return false
	}
	digits := 0
	for digits < len(r.word) && '0' <= r.word[digits] && r.word[digits] <= '9' {
		digits++
	}
	return digits == 3
}

// join shows the current word to j. In a list, commas and spaces only separate,
// unless they are quoted.
func (r *Reader) join(j *joiner) error {
	if j.extend(r.word, r.gap) {
		return nil
	}
	if err := j.end(r.gap); err != nil {
		return err
	}
	if r.depth == 0 || r.gap.has(quote) {
		j.start(r.word, r.gap, r.line)
	}
	if j.isDue() {
		j.settled = true
		return j.verdict(r.rows.ragged)
	}
	return nil
}

func (r *Reader) checkEnd() error {
	switch {
	case r.depth > 0:
		return lineError(r.bracketLine, `"[" is never closed; the text may be truncated`)
	case r.count == 0 && len(r.headings) > 0:
		return r.noNumbersError()
	}
	// A text that is only "5 100 200" is a list: nobody quantizes one number.
	if !r.spaces.settled && r.count > int64(r.spaces.firstDoubtWords) {
		if err := r.spaces.verdict(false); err != nil {
			return err
		}
	}
	if r.commas.settled {
		return nil
	}
	return r.commas.verdict(r.rows.ragged)
}

// wordError adds the likely cause to an error in the first row.
func (r *Reader) wordError(err error) error {
	switch {
	case isMissingValue(string(r.word)):
		return remedy.NameNoData.With(strconv.Quote(string(r.word)), lineError(r.line, "%v", err))
	case r.rows.firstWidth > 0 || r.depth > 0:
	case len(r.headings) > 0 && countCells(r.headings[len(r.headings)-1].Text) > 1:
		return remedy.GiveOneColumn.Mark(lineError(r.line, "%v", err))
	default:
		return lineError(r.line, "%v (if the line is a heading, start it with #)", err)
	}
	return lineError(r.line, "%v", err)
}
