package table

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/condense-go/condense/internal/remedy"
)

// OpenText is [Open] for a table that may have no numbers. Its header is the row near the top that has most of some
// names. A separator of 0 is detected. It reads the whole text once, to see how that is quoted.
func OpenText(open func() io.Reader, separator rune, names ...string) (*Table, error) {
	sample, style, err := readSample(open, 0)
	if err != nil {
		return nil, err
	}
	const nearTop = 50 // rows; a text table has no numbers to show where its titles end
	t, best := &Table{open: open, style: style}, 0
	for _, candidate := range separatorsToTry(separator) {
		for _, r := range splitSample(sample, candidate, &Options{}, nearTop) {
			// A single column gets the first separator, the tab, so its commas need no quotes.
			if named := countNamed(r.cells, names); named > best {
				best = named
				t.setHeader(r, candidate)
			}
		}
	}
	if best == 0 {
		return nil, ErrNoHeader
	}
	t.lenient = errors.Is(t.eachRow(func([]string, int) error { return nil }), csv.ErrBareQuote)
	return t, nil
}

func countNamed(cells, names []string) (named int) {
	const longestName = 500 // so that no description is folded
	for _, name := range names {
		isName := func(cell string) bool { return len(cell) < longestName && fold(cell) == fold(name) }
		if name != "" && slices.ContainsFunc(cells, isName) {
			named++
		}
	}
	return named
}

func (t *Table) setHeader(header row, separator rune) {
	t.HeaderLine, t.separator = header.line, separator
	t.firstLine = header.line
	t.Names = nil
	for _, name := range header.cells {
		t.Names = append(t.Names, strings.TrimSpace(name))
	}
}

// EachRow visits the rows under the header that are not blank. Each has a cell for every name, in a slice that the next
// row reuses. A row with too many cells comes with its fault.
func (t *Table) EachRow(visit func(cells []string, line int, fault error) error) error {
	return t.eachRow(func(cells []string, line int) error {
		if line <= t.HeaderLine || isBlank(cells) {
			return nil
		}
		for len(cells) < len(t.Names) {
			cells = append(cells, "")
		}
		return visit(cells, line, t.checkWidth(cells, line))
	})
}

func (t *Table) checkWidth(cells []string, line int) error {
	if len(cells) <= len(t.Names) || t.options.IsGrid || isBlank(cells[len(t.Names):]) {
		return nil
	}
	return remedy.GiveSeparator.Mark(fmt.Errorf(
		"line %d: %d cells, but %s has %d; put quotes around a cell that holds %q",
		line, len(cells), t.place(), len(t.Names), t.separator))
}
