package modelfile

import (
	"math"
	"math/bits"
	"slices"
)

// How a table's weights are stored.
const (
	asCodes = iota
	asFloat32
)

// codeBits is the size of a code: a sign and the index of a level.
func (t *Table) codeBits() int { return 1 + bits.Len(uint(max(len(t.levels), 1)-1)) }

func (t *Table) write(w *writer) {
	w.count(t.columns)
	if t.dense {
		w.number(asFloat32)
	} else {
		w.number(asCodes)
		w.floats(t.levels)
	}
	w.number(t.space)
	w.number(t.seed)
	k := t.riceBits()
	w.count(k)
	w.count(len(t.stored))

	var least uint64
	for row, key := range t.stored {
		w.rice(key-least, k)
		least = key + 1
		if t.columns > 1 {
			w.gamma(len(t.Row(row)))
		}
		column := -1
		for _, e := range t.Row(row) {
			if len(t.Row(row)) < t.columns {
				w.gamma(e.Column - column)
			}
			column = e.Column
			t.writeWeight(w, e.Weight)
		}
	}
}

// riceBits picks the parameter that suits the mean gap between keys. Whatever
// the gaps, their unary parts then take at most three bits a row.
func (t *Table) riceBits() int {
	if len(t.stored) == 0 {
		return 0
	}
	mean := t.stored[len(t.stored)-1] / uint64(len(t.stored))
	return max(bits.Len64(mean)-1, 0)
}

func (t *Table) writeWeight(w *writer, weight float64) {
	if t.dense {
		w.bits(uint64(math.Float32bits(float32(weight))), 32)
		return
	}
	level, _ := slices.BinarySearch(t.levels, math.Abs(weight))
	w.bits(uint64(level)<<1|math.Float64bits(weight)>>63, t.codeBits())
}

func readTable(r *reader) *Table {
	t := &Table{columns: int(r.number(maxColumns)), start: []uint32{0}}
	r.check(t.columns > 0, "it has no columns")
	t.dense = r.number(asFloat32) == asFloat32
	if !t.dense {
		t.levels = r.floats()
		r.check(len(t.levels) <= maxLevels, "it has too many levels")
	}
	below := 0.0
	for _, level := range t.levels {
		r.check(level > below, "the levels do not ascend")
		below = level
	}
	t.space, t.seed = r.number(math.MaxUint64), r.number(math.MaxUint64)
	k := int(r.number(63))
	rows := r.count(uint64(k) + 2)

	var least uint64
	for row := 0; row < rows && r.err == nil; row++ {
		key := least + r.rice(k)
		r.check((row == 0 || key > t.stored[row-1]) && (t.space == 0 || key < t.space), "a key is out of range")
		least = key + 1
		t.readRow(r)
		r.check(uint64(len(t.entries)) <= math.MaxUint32, "it has too many weights")
		t.stored, t.start = append(t.stored, key), append(t.start, uint32(len(t.entries)))
	}
	if r.used > 0 {
		r.check(r.bits(8-r.used) == 0, "the padding is not zero")
	}
	if r.err == nil {
		t.index()
	}
	return t
}

func (t *Table) readRow(r *reader) {
	size := 1
	if t.columns > 1 {
		size = r.gamma()
	}
	for column, left := -1, size; left > 0 && r.err == nil; left-- {
		column++
		if size < t.columns {
			column += r.gamma() - 1
		}
		r.check(column < t.columns, "a column is out of range")
		t.entries = append(t.entries, Entry{Column: column, Weight: t.readWeight(r)})
	}
}

func (t *Table) readWeight(r *reader) float64 {
	if t.dense {
		weight := float64(math.Float32frombits(uint32(r.bits(32))))
		r.check(weight != 0 && math.Abs(weight) <= math.MaxFloat32, "a weight is zero or not finite")
		return weight
	}
	code := r.bits(t.codeBits())
	if !r.check(code>>1 < uint64(len(t.levels)), "a code has no level") {
		return 0
	}
	return t.levels[code>>1] * (1 - 2*float64(code&1))
}
