package show

import (
	"fmt"
	"strings"

	"github.com/rivo/uniseg"
)

// Table lines up cells in columns. Control characters in them are escaped.
type Table struct {
	right []bool
	rows  [][]string
}

// NewTable starts a table. A heading that starts with ">" aligns its column to
// the right. With no headings it is a plain list of names and values.
func NewTable(headings ...string) *Table {
	t := &Table{}
	var cells []any
	for _, heading := range headings {
		heading, right := strings.CutPrefix(heading, ">")
		t.right, cells = append(t.right, right), append(cells, heading)
	}
	if len(cells) > 0 {
		t.Add(cells...)
	}
	return t
}

// Add appends a row, each cell formatted with %v.
func (t *Table) Add(cells ...any) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = Printable(fmt.Sprint(cell))
	}
	t.rows = append(t.rows, row)
}

// String returns the lines of the table.
func (t *Table) String() string {
	var text strings.Builder
	widths := map[int]int{}
	for _, row := range t.rows {
		for i, cell := range row {
			widths[i] = max(widths[i], uniseg.StringWidth(cell))
		}
	}
	for _, row := range t.rows {
		line := ""
		for i, cell := range row {
			padding := strings.Repeat(" ", widths[i]-uniseg.StringWidth(cell))
			if i < len(t.right) && t.right[i] {
				line += padding + cell + "  "
			} else {
				line += cell + padding + "  "
			}
		}
		text.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return text.String()
}
