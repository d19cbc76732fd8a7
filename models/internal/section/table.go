package section

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"

	"github.com/condense-go/condense/models/internal/hashing"
)

const (
	maxColumns = 1 << 12
	maxOdds    = 1 << 32
)

// Table maps 64-bit keys to rows of numbers, which it reads where they lie. Beside its bytes it
// takes at most half a bit a row.
//
// Rows are in the order of their stored keys. With whole keys, a row's number can be part of
// another table's keys, which makes a trie: see [Table.Search].
type Table struct {
	stored
	space   uint64 // of the hashes, or 0 for whole keys
	keys    keys
	columns []column
	rowBits uint64
	cells   fields
}

// NewTable stores a row for each key, with a value from each column. There may be no columns.
//
// With odds of 0, keys are stored whole and must differ. Otherwise they are hashed, so that one
// absent key in so many finds a row, and keys that collide share the row of the first.
func NewTable(keys []uint64, odds uint64, columns ...Column) (*Table, error) {
	if len(keys) > maxRows || len(columns) > maxColumns || odds > maxOdds {
		return nil, fmt.Errorf("cannot store %d rows of %d columns at odds of %d", len(keys), len(columns), odds)
	}
	t := &Table{space: uint64(len(keys)) * odds}
	sorted, order := t.arrange(keys)
	if odds == 0 && len(sorted) < len(keys) {
		return nil, fmt.Errorf("%d keys of a table occur twice", len(keys)-len(sorted))
	}
	data := appendKeys(appendWords(nil, t.space), sorted)
	data = appendWords(data, uint64(len(columns)))
	for i, c := range columns {
		if err := c.validate(len(keys)); err != nil {
			return nil, fmt.Errorf("column %d: %w", i, err)
		}
		data = c.appendHeader(data)
		t.rowBits += uint64(c.bits())
	}
	cells := make(fields, fieldsSize(uint64(len(order))*t.rowBits))
	var at uint64
	for _, i := range order {
		for _, c := range columns {
			cells.put(at, c.encode(c.Values[i]))
			at += uint64(c.bits())
		}
	}
	return parseTable(append(data, cells...))
}

// arrange returns the distinct stored keys in order, and for each the first key that gave it.
func (t *Table) arrange(keys []uint64) (sorted []uint64, order []int32) {
	order = make([]int32, len(keys))
	for i := range order {
		order[i] = int32(i)
	}
	compare := func(a, b int32) int { return cmp.Compare(t.storedKey(keys[a]), t.storedKey(keys[b])) }
	slices.SortFunc(order, func(a, b int32) int { return cmp.Or(compare(a, b), cmp.Compare(a, b)) })
	order = slices.CompactFunc(order, func(a, b int32) bool { return compare(a, b) == 0 })
	sorted = make([]uint64, len(order))
	for row, i := range order {
		sorted[row] = t.storedKey(keys[i])
	}
	return sorted, order
}

func (t *Table) storedKey(key uint64) uint64 {
	if t.space == 0 {
		return key
	}
	hash, _ := bits.Mul64(hashing.Mix(key), t.space)
	return hash
}

func parseTable(data []byte) (*Table, error) {
	c := &cursor{rest: data}
	t := &Table{stored: data, space: c.word()}
	t.keys = readKeys(c)
	for count := c.upTo(maxColumns); len(t.columns) < count && c.err == nil; {
		col := readColumn(c)
		col.offset = t.rowBits
		t.rowBits += uint64(col.bits)
		t.columns = append(t.columns, col)
	}
	t.cells = c.take(fieldsSize(uint64(t.keys.n) * t.rowBits))
	return t, c.end()
}

// Type is TableType.
func (*Table) Type() Type { return TableType }

// Shape is the rows and the columns.
func (t *Table) Shape() []int { return []int{t.Rows(), len(t.columns)} }

// Rows is the number of stored keys.
func (t *Table) Rows() int { return t.keys.n }

// Search returns a key's row or, if it has none, the row of the next greater stored key, or Rows.
// So two searches give the rows of a range of whole keys. It takes O(log rows) time at worst.
func (t *Table) Search(key uint64) (row int, found bool) { return t.keys.search(t.storedKey(key)) }

// Key returns a row's key, or its hash in a hashed table.
func (t *Table) Key(row int) uint64 { return t.keys.at(row) }

// Value returns a number of a row.
func (t *Table) Value(row, column int) float64 {
	c := &t.columns[column]
	return c.decode(t.cells.get(uint64(row)*t.rowBits+c.offset, c.bits))
}

// FalseMatch is the chance that Search finds a key that was not stored.
func (t *Table) FalseMatch() float64 {
	if t.space == 0 {
		return 0
	}
	return float64(t.Rows()) / float64(t.space)
}
