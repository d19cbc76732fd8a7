package table

import (
	"bytes"
	"io"

	"github.com/condense-go/condense/internal/textio"
)

// Cuts returns where to cut the table's text into parts of about step bytes, each of whole rows.
// It judges by the quotes that follow a cut. If that misleads it, the part before ends within a
// quoted cell, and cannot be read: a wrong cut never goes unnoticed.
func (t *Table) Cuts(text *io.SectionReader, step int64) ([]int64, error) {
	if t.style.lineEnd == "\r" {
		return nil, nil
	}
	return textio.Cuts(text, step, t.firstLine+lineCount(t.Names)+t.options.Skip, t.startsRow)
}

// startsRow reports whether the quotes in the first half of some text are those of whole rows.
func (t *Table) startsRow(text []byte) bool {
	reader := newCSV(bytes.NewReader(text), t.separator, false)
	reader.ReuseRecord = true
	for reader.InputOffset() <= int64(len(text)/2) {
		_, err := reader.Read()
		if err != nil {
			return err == io.EOF
		}
	}
	return true
}

// part is what a table must know if its text is only some of a file's rows.
type part struct {
	linesBefore int
	hasLater    bool // rows, so that its last is no total
	hasEarlier  bool
}

// Part returns the table with the text from one cut to the next in place of its own. For
// messages, it takes the number of lines before that.
func (t *Table) Part(open func() io.Reader, isFirst, isLast bool, linesBefore int) *Table {
	p := *t
	p.open, p.likelyRows = open, 0
	p.part = part{linesBefore: linesBefore, hasLater: !isLast, hasEarlier: !isFirst}
	if !isFirst {
		p.Titles, p.doubts = nil, nil
	}
	return &p
}

// HasRows reports whether anything follows the header.
func (t *Table) HasRows() bool { return t.hasRows }
