package table

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/condense-go/condense/internal/numbers"
	"github.com/condense-go/condense/internal/remedy"
)

// marked matches a number and the marks after it. Marks have digits only in brackets, or as in " 1)", so no
// date or range loses its end.
var marked = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\D*\d(?:.*?\d)??[%)]?)(?:\D|\(\d+\)|\[\d+\]|\s\d+\))+$`)
})

// withoutMarks returns a cell's number without what follows it, or the cell if it is no number with marks.
func withoutMarks(cell string) string {
	const longest = 200 // bytes; more is prose
	if len(cell) > longest || looksNumeric(cell) && !strings.HasSuffix(strings.TrimSpace(cell), "-") {
		return cell
	}
	found := marked().FindStringSubmatch(cell)
	if found == nil || !looksNumeric(found[1]) {
		return cell
	}
	return found[1]
}

// plain returns a cell as the options have it read: without marks, and NA if it stands for no data.
func (o *Options) plain(cell string) string {
	if o.NoData.HasWord(cell) {
		return "NA"
	}
	if !o.StripMarks {
		return cell
	}
	word, _, _ := strings.Cut(strings.TrimSpace(cell), " ")
	if o.NoData.HasWord(word) || numbers.IsMissingCell(word) && !strings.ContainsAny(cell, "0123456789") {
		return "NA"
	}
	return withoutMarks(cell)
}

// NoteMarked returns a note if a column was not taken for one of numbers only because of marks, or else nil.
// It is for a caller who has taken the only numeric column.
func (t *Table) NoteMarked() error {
	for i, column := range t.columns {
		if !column.isNumeric() && column.numbers > 0 && column.marked == column.words {
			return remedy.StripMarks.Mark(fmt.Errorf("column %.60q was passed over, as most of it is not plain numbers",
				t.Name(i)))
		}
	}
	return nil
}
