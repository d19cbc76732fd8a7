package attributes

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/condense-go/condense/internal/table"
)

// ownColumns start a table. A name has no underscore, so one that equals these can be told apart by a suffix.
var ownColumns = []string{"id", "category", "seller"}

// entry is one value in a row.
type entry struct{ column, value uint32 }

// WriteTable writes a row for each listing, in their order, as CSV or with another separator. After its id, category
// and seller comes a column for each attribute; those of one name in several categories share one. Several values in
// a cell are joined by semicolons. A cell that a spreadsheet would run as a formula gets a ' before it.
func (c *Catalog) WriteTable(ctx context.Context, w io.Writer, separator rune) error {
	if c.stock == nil || w == nil {
		return errors.New("a table needs a catalog from Find, and a writer")
	}
	header, names := c.columns()
	ends, entries := c.stock.byListing(names)
	out := table.NewRowWriter(w, separator)
	if err := out.Write(header); err != nil {
		return err
	}
	cells, texts := header, c.stock.texts
	for i, l := range c.stock.listings {
		if err := ctx.Err(); err != nil {
			return err
		}
		clear(cells)
		copy(cells, []string{texts.text(l.id), texts.text(l.category), texts.text(l.seller)})
		c.stock.fill(cells[len(ownColumns):], entries[ends[i]:ends[i+1]])
		if err := out.Write(cells); err != nil {
			return err
		}
	}
	return out.Flush()
}

// columns returns the header, and the names of each attribute's column.
func (c *Catalog) columns() (header []string, names [][]*name) {
	header = slices.Clone(ownColumns)
	columns := map[string]int{}
	for _, a := range c.Attributes {
		if _, known := columns[a.Name]; !known {
			columns[a.Name] = len(names)
			names = append(names, nil)
			header = append(header, a.Name)
		}
		column := columns[a.Name]
		names[column] = append(names[column], c.members[attributeKey{a.Category, a.Name}]...)
		if slices.Contains(ownColumns, a.Name) {
			header[len(ownColumns)+column] = a.Name + "_2"
		}
	}
	return header, names
}

// byListing sorts the uses of each column's names by listing. Listing i has entries[ends[i]:ends[i+1]].
func (s *stock) byListing(columns [][]*name) (ends []uint32, entries []entry) {
	ends = make([]uint32, len(s.listings)+2)
	for _, n := range slices.Concat(columns...) {
		for _, u := range n.uses {
			ends[u.listing+2]++
		}
	}
	for i := 1; i < len(ends); i++ {
		ends[i] += ends[i-1]
	}
	entries = make([]entry, ends[len(ends)-1])
	for column, names := range columns {
		for _, n := range names {
			for _, u := range n.uses {
				entries[ends[u.listing+1]] = entry{uint32(column), u.value}
				ends[u.listing+1]++
			}
		}
	}
	return ends, entries
}

// fill takes entries that ascend by column. Of values that differ only in case, it keeps the first.
func (s *stock) fill(cells []string, entries []entry) {
	for len(entries) > 0 {
		column, end := entries[0].column, 1
		for end < len(entries) && entries[end].column == column {
			end++
		}
		cells[column] = s.texts.text(entries[0].value)
		if end > 1 {
			cells[column] = s.join(entries[:end])
		}
		entries = entries[end:]
	}
}

func (s *stock) join(entries []entry) string {
	var values []string
	seen := map[string]bool{}
	for _, e := range entries {
		if text := s.texts.text(e.value); !seen[lower(text)] {
			seen[lower(text)] = true
			values = append(values, text)
		}
	}
	return strings.Join(values, "; ")
}
