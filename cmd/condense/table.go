package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/rivo/uniseg"
)

// table lines up cells in columns. Control characters in them are escaped.
type table struct {
	right []bool
	rows  [][]string
}

// newTable starts a table. A heading that starts with ">" aligns its column to
// the right. With no headings it is a plain list of names and values.
func newTable(headings ...string) *table {
	t := &table{}
	var cells []any
	for _, heading := range headings {
		heading, right := strings.CutPrefix(heading, ">")
		t.right, cells = append(t.right, right), append(cells, heading)
	}
	if len(cells) > 0 {
		t.add(cells...)
	}
	return t
}

// add appends a row, each cell formatted with %v.
func (t *table) add(cells ...any) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = printable(fmt.Sprint(cell))
	}
	t.rows = append(t.rows, row)
}

func (c *console) printTable(t *table) {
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
		c.printf("%s\n", strings.TrimRight(line, " "))
	}
}

// formatCount writes 1234567 as 1,234,567.
func formatCount[N int | int64](n N) string {
	text := strconv.FormatInt(int64(n), 10)
	for at := len(text) - 3; at > 0 && text[at-1] != '-'; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

// formatBytes writes a size in decimal units, such as 12.3 MB.
func formatBytes(n int64) string {
	return withUnit(float64(n), "B", "kB", "MB", "GB", "TB")
}

func formatDuration(d time.Duration) string { return formatSeconds(d.Seconds()) }

func formatSeconds(seconds float64) string {
	return withUnit(seconds*1e9, "ns", "µs", "ms", "s")
}

// withUnit writes v to three digits, in the best of units that grow by 1000.
func withUnit(v float64, units ...string) string {
	for v >= 999.5 && len(units) > 1 {
		v, units = v/1000, units[1:]
	}
	if v >= 999.5 {
		return fmt.Sprintf("%.0f %s", v, units[0])
	}
	return fmt.Sprintf("%.3g %s", v, units[0])
}
