package sketch

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

const (
	// maxLevel leaves one cell for each sign and exponent.
	maxLevel = 2046 + mantissaBits
	// Past cachedCells, cells are fetched for warmBatch values at a time.
	cachedCells, warmBatch = 1 << 12, 128
)

// table holds the cells of a pass. They lie on an even grid, whose width doubles
// with each level, and are also cut at every power of two and around 0. Only cells
// with values exist, so a tail costs no more than its values do.
//
// The level rises until the cells fit the capacity. Where it stops depends on the
// set of values alone, and so not on the order of adding and merging.
type table struct {
	capacity, level int
	weighted        bool
	cells           []cell
	warmed          uint64  // keeps the reads of warm from being optimised away
	index           []int32 // by hash, 1 + a cell's place; a quarter full at most
}

func exponent(value uint64) int { return int(value >> mantissaBits & 0x7ff) }

// loose masks the bits in which the values of a cell may differ.
func loose(value uint64, level int) uint64 {
	return (1<<(uint(min(max(level-exponent(value), 0), mantissaBits))&63) - 1) & (-min(value, 1))
}

func sameCell(a, b uint64, level int) bool { return a|loose(a, level) == b|loose(b, level) }

// find returns the cell of a value, which is new and empty if it had none.
func (t *table) find(value uint64) *cell {
	if 4*len(t.cells) >= len(t.index) {
		t.reindex(t.level)
	}
	mask := loose(value, t.level)
	key, last := value|mask, uint64(len(t.index)-1)
	for slot := mix(key) & last; ; slot = (slot + 1) & last {
		at := t.index[slot]
		if at == 0 {
			t.cells = append(t.cells, cell{near: value, far: value})
			t.index[slot] = int32(len(t.cells))
			return &t.cells[len(t.cells)-1]
		}
		if c := &t.cells[at-1]; c.near|mask == key && (c.near != 0 || value == 0) {
			return c
		}
	}
}

// warm reads the cells that values are likely to need. In a loop this short their
// cache misses overlap, which those of add do not.
func (t *table) warm(values []uint64) {
	if len(t.cells) < cachedCells || len(t.index) == 0 {
		return
	}
	var places [warmBatch]int32
	index, cells, level, sum := t.index, t.cells, t.level, uint64(0)
	for i, value := range values {
		places[i] = index[mix(value|loose(value, level))&uint64(len(index)-1)]
	}
	for _, at := range places[:len(values)] {
		sum += cells[max(at-1, 0)].count
	}
	t.warmed = sum
}

func (t *table) add(value uint64, weight float64) {
	c := t.find(value)
	c.near, c.far = min(c.near, value), max(c.far, value)
	switch c.count++; {
	case !t.weighted:
		high, low := bits.Mul64(value&mantissa, value&mantissa)
		c.addSums(value&mantissa, 0, low, high, 0)
	case c.count == 1:
		c.sums[0], c.sums[2] = math.Float64bits(weight), value
	default:
		one := weighed{anchor: value}
		one.weight.High = weight
		c.setWeighed(c.weighed().join(one))
	}
	if len(t.cells) > t.capacity {
		t.coarsen()
	}
}

func (t *table) put(other cell) {
	if c := t.find(other.near); c.count == 0 {
		*c = other
	} else {
		c.join(&other, t.weighted)
	}
}

// merge takes in the cells of a table at the given level.
func (t *table) merge(level int, cells []cell) {
	if level > t.level {
		t.reindex(level)
	}
	for _, c := range cells {
		if t.put(c); len(t.cells) > t.capacity {
			t.coarsen()
		}
	}
}

// reindex moves to a level, in place, and joins the cells that meet there.
func (t *table) reindex(level int) {
	cells := t.cells
	if size := 4 << bits.Len(uint(len(cells))); size > len(t.index) {
		t.index = make([]int32, size)
	} else {
		clear(t.index)
	}
	t.level, t.cells = level, cells[:0]
	for _, c := range cells {
		t.put(c)
	}
}

// coarsen moves to the next level at which two cells meet, which is mostly the next.
func (t *table) coarsen() {
	if t.reindex(t.level + 1); len(t.cells) <= t.capacity {
		return
	}
	sortCells(t.cells)
	level := maxLevel
	for i := 1; i < len(t.cells); i++ {
		if a, b := t.cells[i-1].near, t.cells[i].near; a != 0 && a^b <= mantissa {
			level = min(level, exponent(a)+bits.Len64(a^b))
		}
	}
	t.reindex(level)
}

func sortCells(cells []cell) {
	slices.SortFunc(cells, func(a, b cell) int { return cmp.Compare(a.near, b.near) })
}

// sorted returns a copy of the cells in the order of their bits.
func (t *table) sorted() []cell {
	cells := slices.Clone(t.cells)
	sortCells(cells)
	return cells
}
