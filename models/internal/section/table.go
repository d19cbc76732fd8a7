package section

import (
	"fmt"
	"iter"
	"math/bits"
	"slices"

	"github.com/condense-go/condense/models/internal/hashing"
	"github.com/condense-go/condense/models/internal/keysort"
)

const (
	maxColumns = 1 << 12
	maxOdds    = 1 << 32
)

// Table maps 64-bit keys to rows of numbers, which it reads where they lie. Beside its bytes it
// takes at most one bit a row.
//
// Rows are in the order of their stored keys. With whole keys, a row's number can be part of
// another table's keys, which makes a trie: see [Table.Search].
type Table struct {
	stored
	space   uint64 // of the hashes, or 0 for whole keys
	keys    keys
	columns []column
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
	lowBits := lowBitsOf(sorted)
	rowBits := uint64(lowBits)
	data := appendKeys(appendWords(nil, t.space), sorted, lowBits)
	data = appendWords(data, uint64(len(columns)))
	for i, c := range columns {
		if err := c.validate(len(keys)); err != nil {
			return nil, fmt.Errorf("column %d: %w", i, err)
		}
		data = c.appendHeader(data)
		rowBits += uint64(c.bits())
	}
	start := len(data)
	data = append(data, make([]byte, fieldsSize(uint64(len(sorted))*rowBits))...)
	rows, offset := fields(data[start:]), uint64(lowBits)
	for i, key := range sorted {
		rows.put(uint64(i)*rowBits, key&(1<<lowBits-1))
	}
	for _, c := range columns {
		c.put(rows, offset, rowBits, order)
		offset += uint64(c.bits())
	}
	return parseTable(data)
}

// arrange returns the distinct stored keys in order, and for each the first key that gave it.
func (t *Table) arrange(keys []uint64) (sorted []uint64, order []int32) {
	if t.space != 0 {
		keys = slices.Clone(keys)
		for i, key := range keys {
			keys[i] = t.storedKey(key)
		}
	}
	sorted, order = keysort.Sort(keys)
	rows := 0
	for i, key := range sorted {
		if i == 0 || key != sorted[rows-1] {
			sorted[rows], order[rows] = key, order[i]
			rows++
		}
	}
	return sorted[:rows], order[:rows]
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
	rowBits := uint64(t.keys.lowBits)
	for count := c.upTo(maxColumns); len(t.columns) < count && c.err == nil; {
		col := readColumn(c)
		col.offset = rowBits
		rowBits += uint64(col.bits)
		t.columns = append(t.columns, col)
	}
	t.keys.rows, t.keys.rowBits = c.take(fieldsSize(uint64(t.keys.n)*rowBits)), rowBits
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
func (t *Table) Key(row int) uint64 { return t.keys.at(uint(row)) }

// Keys yields each row and its Key, far more quickly than a call for each.
func (t *Table) Keys() iter.Seq2[int, uint64] { return t.keys.all }

// Value returns a number of a row.
func (t *Table) Value(row, column int) float64 {
	c := &t.columns[column]
	return c.decode(t.keys.rows.get(uint64(row)*t.keys.rowBits+c.offset, c.bits))
}

// FalseMatch is the chance that Search finds a key that was not stored.
func (t *Table) FalseMatch() float64 {
	if t.space == 0 {
		return 0
	}
	return float64(t.Rows()) / float64(t.space)
}
